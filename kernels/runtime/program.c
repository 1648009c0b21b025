#include "kernels/runtime/program.h"

#include "kernels/runtime/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const char prelude_cl[];

typedef struct built_kernel {
  ocl_kernel kernel; // whose `defines` point into this entry
  cl_program program;
  cl_kernel handle;
  struct built_kernel *next;
  char defines[];
} built_kernel;

static built_kernel *built;

static const char *or_empty(const char *text) {
  return text ? text : "";
}

static bool same_program(const ocl_kernel *a, const ocl_kernel *b) {
  return a->source == b->source && ocl_group_of(a) == ocl_group_of(b) &&
         !strcmp(or_empty(a->defines), or_empty(b->defines));
}

// The caller must free() the text.
static ocl_status write_text(const ocl_kernel *kernel, char **text) {
  const ocl_precision precision = ocl.settings.precision;
  if (asprintf(text,
               "#define DOUBLE %d\n#define COMPLEX %d\n#define GROUP %zu\n"
               "#define TILE_ITEMS %d\n#define STREAMING_LOADS %d\n#define SUB_GROUP %d\n%s%s%s",
               precision.is_double, precision.is_complex, ocl_group_of(kernel), ocl.can.tile_items,
               ocl.can.streaming_loads, ocl.can.sub_group, prelude_cl, or_empty(kernel->defines),
               kernel->source) >= 0)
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

static ocl_status build_program(const ocl_kernel *kernel, cl_program *program) {
  OCL_SCRATCH_ARRAY(char, text);
  OCL_TRY(write_text(kernel, &text));
  return OCL_OBSERVED(OCL_ACTIVITY_BUILD, take_or_compile(kernel->name, text, program));
}

ocl_status ocl_kernel_prepare(const ocl_kernel *kernel, ocl_demand demand, uint64_t *key) {
  OCL_SCRATCH_ARRAY(char, text);
  OCL_TRY(write_text(kernel, &text));
  *key = ocl_cache_key(text);
  ocl_background_request(*key, text, demand);
  return OCL_OK;
}

static ocl_status retain_program(const ocl_kernel *kernel, cl_program *program) {
  for (const built_kernel *entry = built; entry; entry = entry->next) {
    if (!same_program(&entry->kernel, kernel)) continue;
    OCL_CALL(clRetainProgram, entry->program);
    *program = entry->program;
    return OCL_OK;
  }
  return build_program(kernel, program);
}

static void destroy(built_kernel *entry) {
  if (entry->handle) OCL_CLEAN_UP(clReleaseKernel, entry->handle);
  if (entry->program) OCL_CLEAN_UP(clReleaseProgram, entry->program);
  free(entry);
}

static ocl_status create_handle(built_kernel *entry) {
  cl_int code = CL_SUCCESS;
  OCL_TRY(retain_program(&entry->kernel, &entry->program));
  entry->handle = clCreateKernel(entry->program, entry->kernel.name, &code);
  return ocl_check(code, "clCreateKernel");
}

static ocl_status add(const ocl_kernel *kernel, cl_kernel *handle) {
  const size_t defines_size = strlen(or_empty(kernel->defines)) + 1;
  built_kernel *entry = calloc(1, sizeof *entry + defines_size);
  if (!entry) return OCL_OUT_OF_HOST_MEMORY();
  entry->kernel = *kernel;
  entry->kernel.defines = memcpy(entry->defines, or_empty(kernel->defines), defines_size);
  const ocl_status status = create_handle(entry);
  if (status != OCL_OK) {
    destroy(entry);
    return status;
  }
  entry->next = built;
  built = entry;
  *handle = entry->handle;
  return OCL_OK;
}

ocl_status ocl_kernel_handle(const ocl_kernel *kernel, cl_kernel *handle) {
  for (const built_kernel *entry = built; entry; entry = entry->next) {
    if (entry->kernel.name != kernel->name || !same_program(&entry->kernel, kernel)) continue;
    *handle = entry->handle;
    return OCL_OK;
  }
  return add(kernel, handle);
}

void ocl_each_kernel(void (*visit)(const ocl_kernel *kernel, void *context), void *context) {
  for (const built_kernel *entry = built; entry; entry = entry->next)
    visit(&entry->kernel, context);
}

void ocl_programs_close(void) {
  ocl_background_close();
  while (built) {
    built_kernel *next = built->next;
    destroy(built);
    built = next;
  }
}
