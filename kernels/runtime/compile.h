// From source text to a built program, by way of the disk cache.
#ifndef OCL_COMPILE_H
#define OCL_COMPILE_H

#include "kernels/runtime/queue.h"

// Builds a program from the concatenation of `count` texts, or loads it from the disk cache. The
// caller owns the program. `name` appears in the message if the build fails.
ocl_status ocl_compile(const char *name, const char **parts, cl_uint count, cl_program *program);

#endif
