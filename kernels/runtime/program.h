// Kernels are compiled on first use, and kept in memory and on disk.
#ifndef OCL_PROGRAM_H
#define OCL_PROGRAM_H

#include "kernels/runtime/queue.h"

// The program is the prelude, then `defines` and `source`. That and `name` must be static, as their
// addresses identify them.
typedef struct {
  const char *source; // an embedded .cl file: name.cl is `extern const char name_cl[]`
  const char *name;
  const char *defines; // lines of #define, or NULL
  int group;           // work-items in a group, GROUP in the source; 0 for ocl.can.group
} ocl_kernel;

// Declares a kernel with no defines, under its own name.
#define OCL_KERNEL(file, function)                                                                 \
  static const ocl_kernel function = {.source = (file), .name = #function}

static inline size_t ocl_group_of(const ocl_kernel *kernel) {
  return (size_t)(kernel->group ? kernel->group : ocl.can.group);
}

ocl_status ocl_kernel_handle(const ocl_kernel *kernel, cl_kernel *handle);
void ocl_programs_close(void);

#endif
