// From source text to a built program, by way of the disk cache. These functions touch neither the
// queue nor the counters, so any thread may call them while there is a context. The caller owns the
// programs that they give.
#ifndef OCL_COMPILE_H
#define OCL_COMPILE_H

#include "kernels/runtime/queue.h"

typedef struct {
  cl_program program;
  bool was_compiled; // and not found in the disk cache
} ocl_build;

// Returns the key of a text in the disk cache. It depends on the device and its driver too.
uint64_t ocl_cache_key(const char *text);

// Loads a program from the disk cache, or compiles it and stores it there. Of the processes of a
// node that need it at the same time, one compiles it. `name` appears in the message of a failure.
ocl_status ocl_compile(const char *name, const char *text, ocl_build *build);

// Returns the program that the disk cache has under `key`, or NULL.
cl_program ocl_load_cached(uint64_t key);

// Returns the program of a binary, or NULL if the driver refuses it. `key` is that of its text.
cl_program ocl_load_binary(uint64_t key, const unsigned char *binary, size_t bytes);

// Returns the binary of a built program, which the caller must free(), and its size; or NULL.
unsigned char *ocl_binary_of(cl_program program, size_t *bytes);

#endif
