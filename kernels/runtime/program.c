#include "kernels/runtime/program.h"

#include "kernels/runtime/compile.h"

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
  return a->source == b->source && a->group == b->group &&
         !strcmp(or_empty(a->defines), or_empty(b->defines));
}

static ocl_status build_program(const ocl_kernel *kernel, cl_program *program) {
  const ocl_precision precision = ocl.settings.precision;
  char settings[256];
  (void)snprintf(settings, sizeof settings,
                 "#define DOUBLE %d\n#define COMPLEX %d\n#define GROUP %zu\n"
                 "#define TILE_ITEMS %d\n#define STREAMING_LOADS %d\n",
                 precision.is_double, precision.is_complex, ocl_group_of(kernel),
                 ocl.can.tile_items, ocl.can.streaming_loads);
  const char *parts[] = {settings, prelude_cl, or_empty(kernel->defines), kernel->source};
  ocl_begin(OCL_ACTIVITY_BUILD);
  return ocl_end(OCL_ACTIVITY_BUILD,
                 ocl_compile(kernel->name, parts, sizeof parts / sizeof *parts, program));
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

void ocl_programs_close(void) {
  while (built) {
    built_kernel *next = built->next;
    destroy(built);
    built = next;
  }
}
