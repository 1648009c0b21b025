#include "kernels/runtime/program.h"

#include "kernels/runtime/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const char prelude_cl[];

typedef struct entry {
  ocl_kernel kernel; // whose `defines` point into this entry
  cl_program program;
  ocl_built_kernel built;
  struct entry *next;
  char defines[];
} entry;

static entry *entries;

static const char *or_empty(const char *text) {
  return text ? text : "";
}

static bool has_program_of(const entry *known, const ocl_kernel *kernel, size_t group) {
  return known->kernel.source == kernel->source && known->built.group == group &&
         ocl_group_of(&known->kernel) == ocl_group_of(kernel) &&
         !strcmp(known->defines, or_empty(kernel->defines));
}

// The caller must free() the text.
static ocl_status write_text(const ocl_kernel *kernel, size_t group, char **text) {
  const ocl_precision precision = ocl.settings.precision;
  if (asprintf(text,
               "#define DOUBLE %d\n#define COMPLEX %d\n#define GROUP %zu\n#define FULL_GROUP %zu\n"
               "#define TILE_ITEMS %d\n#define STREAMING_LOADS %d\n#define SUB_GROUP %d\n%s%s%s",
               precision.is_double, precision.is_complex, group, ocl_group_of(kernel),
               ocl.can.tile_items, ocl.can.streaming_loads, ocl.can.sub_group, prelude_cl,
               or_empty(kernel->defines), kernel->source) >= 0)
    return OCL_OK;
  *text = NULL;
  return OCL_OUT_OF_HOST_MEMORY();
}

// A program is counted when it is first used, so the counts do not depend on the background's pace.
static ocl_status take_or_compile(const char *name, const char *text, cl_program *program) {
  ocl_build build = ocl_background_take(ocl_cache_key(text));
  if (!build.program) OCL_TRY(ocl_compile(name, text, &build));
  ocl.counters.programs_compiled += build.was_compiled;
  ocl.counters.programs_cached += !build.was_compiled;
  *program = build.program;
  return OCL_OK;
}

static ocl_status build_program(const ocl_kernel *kernel, size_t group, cl_program *program) {
  OCL_SCRATCH_ARRAY(char, text);
  OCL_TRY(write_text(kernel, group, &text));
  return OCL_OBSERVED(OCL_ACTIVITY_BUILD, take_or_compile(kernel->name, text, program));
}

ocl_status ocl_kernel_prepare(const ocl_kernel *kernel, size_t group, ocl_demand demand,
                              uint64_t *key) {
  OCL_SCRATCH_ARRAY(char, text);
  OCL_TRY(write_text(kernel, group, &text));
  *key = ocl_cache_key(text);
  ocl_background_request(*key, text, demand);
  return OCL_OK;
}

static ocl_status retain_program(const ocl_kernel *kernel, size_t group, cl_program *program) {
  for (const entry *known = entries; known; known = known->next) {
    if (!has_program_of(known, kernel, group)) continue;
    OCL_CALL(clRetainProgram, known->program);
    *program = known->program;
    return OCL_OK;
  }
  return build_program(kernel, group, program);
}

static void destroy(entry *old) {
  if (old->built.handle) OCL_CLEAN_UP(clReleaseKernel, old->built.handle);
  if (old->program) OCL_CLEAN_UP(clReleaseProgram, old->program);
  free(old);
}

static ocl_status create_handle(entry *fresh) {
  ocl_built_kernel *built = &fresh->built;
  cl_int code = CL_SUCCESS;
  OCL_TRY(retain_program(&fresh->kernel, built->group, &fresh->program));
  built->handle = clCreateKernel(fresh->program, fresh->kernel.name, &code);
  OCL_TRY(ocl_check(code, "clCreateKernel"));
  OCL_CALL(clGetKernelWorkGroupInfo, built->handle, ocl.device.id, CL_KERNEL_WORK_GROUP_SIZE,
           sizeof built->limit, &built->limit, NULL);
  return OCL_OK;
}

static ocl_status add(const ocl_kernel *kernel, size_t group, const ocl_built_kernel **built) {
  const size_t defines_size = strlen(or_empty(kernel->defines)) + 1;
  entry *fresh = calloc(1, sizeof *fresh + defines_size);
  if (!fresh) return OCL_OUT_OF_HOST_MEMORY();
  fresh->kernel = *kernel;
  fresh->kernel.defines = memcpy(fresh->defines, or_empty(kernel->defines), defines_size);
  fresh->built.group = group;
  const ocl_status status = create_handle(fresh);
  if (status != OCL_OK) {
    destroy(fresh);
    return status;
  }
  ocl.counters.kernels_over_limit += fresh->built.limit < group;
  fresh->next = entries;
  entries = fresh;
  *built = &fresh->built;
  return OCL_OK;
}

ocl_status ocl_kernel_build(const ocl_kernel *kernel, size_t group,
                            const ocl_built_kernel **built) {
  for (const entry *known = entries; known; known = known->next) {
    if (known->kernel.name != kernel->name || !has_program_of(known, kernel, group)) continue;
    *built = &known->built;
    return OCL_OK;
  }
  return add(kernel, group, built);
}

void ocl_each_kernel(void (*visit)(const ocl_kernel *kernel, void *context), void *context) {
  for (const entry *known = entries; known; known = known->next) visit(&known->kernel, context);
}

void ocl_programs_close(void) {
  ocl_background_close();
  while (entries) {
    entry *next = entries->next;
    destroy(entries);
    entries = next;
  }
}
