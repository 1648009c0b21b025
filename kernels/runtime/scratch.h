// Host memory that a function needs only while it runs, and that its error paths free too.
#ifndef OCL_SCRATCH_H
#define OCL_SCRATCH_H

#include "kernels/runtime/status.h"

// Allocates zeroed memory, which the caller owns, for `count` items. `variable` is the address of
// the pointer that receives it.
ocl_status ocl_host_allocate(size_t count, size_t item_bytes, void *variable);

// Frees the memory of the pointer whose address is `variable`, and sets that pointer to NULL.
void ocl_host_free(void *variable);

// Declares `type *name = NULL`, which is passed to free() however its scope ends. To hand the
// memory to another owner, set `name` to NULL.
#define OCL_SCRATCH_ARRAY(type, name) __attribute__((cleanup(ocl_host_free))) type *name = NULL

#endif
