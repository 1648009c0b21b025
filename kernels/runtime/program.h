// Kernels are compiled on first use or ahead of it, and kept in memory and on disk.
#ifndef OCL_PROGRAM_H
#define OCL_PROGRAM_H

#include "kernels/runtime/background.h"

// Describes a kernel. Its program is the prelude, then `defines`, then `source`. The strings
// `source` and `name` must be static, because their addresses identify the kernel.
typedef struct {
  const char *source; // an embedded .cl file: name.cl is `extern const char name_cl[]`
  const char *name;
  const char *defines; // lines of #define, or NULL
  int group;           // work-items in a group, FULL_GROUP in the source; 0 for ocl.can.group
} ocl_kernel;

// Declares a kernel with no defines, under its own name.
#define OCL_KERNEL(file, function)                                                                 \
  static const ocl_kernel function = {.source = (file), .name = #function}

typedef struct {
  cl_kernel handle;
  size_t group; // GROUP in its source
  size_t limit; // the most work-items that the driver allows in a group of this kernel
} ocl_built_kernel;

// Returns the number of work-items that the description asks for in each group. A driver may allow
// fewer; see group_limit.h.
static inline size_t ocl_group_of(const ocl_kernel *kernel) {
  return (size_t)(kernel->group ? kernel->group : ocl.can.group);
}

// Gives the kernel for groups of that size, which must divide its own, and builds it on first use.
// The runtime owns the result, which lasts until ocl_programs_close().
ocl_status ocl_kernel_build(const ocl_kernel *kernel, size_t group, const ocl_built_kernel **built);

// Has the kernel's program for groups of that size built in the background, unless that is done or
// under way. It gives the program's key, by which ocl_background_is_ready() tells when
// ocl_kernel_build() will not wait.
ocl_status ocl_kernel_prepare(const ocl_kernel *kernel, size_t group, ocl_demand demand,
                              uint64_t *key);

// Calls `visit` for each kernel that has been built, from the latest to the earliest.
void ocl_each_kernel(void (*visit)(const ocl_kernel *kernel, void *context), void *context);

// Ends the background's work, and releases every kernel and program. ocl_close() calls it.
void ocl_programs_close(void);

#endif
