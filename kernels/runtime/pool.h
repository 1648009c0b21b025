// Device buffers. They come from a pool, as a new one costs as much as twenty launches.
#ifndef OCL_POOL_H
#define OCL_POOL_H

#include "kernels/runtime/buffer.h"

// Acquires a buffer of at least `bytes`, with undefined contents. Whatever `buffer` held before is
// released first. It may evict caches to make room; see ocl_allocate().
ocl_status ocl_buffer_acquire(size_t bytes, ocl_buffer *buffer);

// Replaces a part of a slab by a buffer of its own with the same contents. It leaves any other
// buffer as it is.
ocl_status ocl_buffer_make_whole(ocl_buffer *buffer);

// Returns a buffer to the pool and zeroes the struct. It accepts an empty buffer. It is safe while
// kernels still use the buffer, because the next user queues behind them.
void ocl_buffer_release(ocl_buffer *buffer);

// Declares a buffer that is released when it goes out of scope, on an early return too.
#define OCL_SCRATCH(name) __attribute__((cleanup(ocl_buffer_release))) ocl_buffer name = {0}

// Hands a buffer to a new owner, whose old buffer is released, and leaves `from` empty.
void ocl_buffer_move(ocl_buffer *from, ocl_buffer *to);

// Queues a copy of the first `bytes` of one buffer to the byte `to_offset` of another.
ocl_status ocl_buffer_copy(ocl_buffer from, ocl_buffer to, size_t to_offset, size_t bytes);

// Queues a fill that repeats a pattern of 1, 2, 4, 8 or 16 bytes `count` times from the start of
// the buffer.
ocl_status ocl_buffer_fill(ocl_buffer buffer, const void *pattern, size_t pattern_bytes,
                           size_t count);

// Acquires a buffer of `count` 32-bit numbers, all with one value.
ocl_status ocl_buffer_acquire_filled(size_t count, cl_uint value, ocl_buffer *buffer);

// Fills the buffer with NaN if the settings ask for checks.
ocl_status ocl_buffer_poison(ocl_buffer buffer);

// Allocates `bytes` from the driver into `result`, and returns the driver's code.
typedef cl_int ocl_creator(size_t bytes, void *result);

// Calls a function that allocates. If memory is short, it tries again with an empty pool, and once
// more after the evictor has released whatever can be rebuilt.
ocl_status ocl_allocate(ocl_creator *creator, size_t bytes, void *result);

// Releases the buffers whose contents can be rebuilt. It must allocate nothing.
typedef void ocl_evictor(void);

// Names the function that ocl_allocate() calls as its last resort, in place of any earlier one. A
// module that keeps caches registers itself here, so that the pool need not know it.
void ocl_pool_set_evictor(ocl_evictor *evictor);

// If `applies`, makes the rest of the block a set-up, which has many temporaries of sizes that
// seldom repeat. So that a new buffer does not raise the peak of memory, a set-up divides idle
// buffers if that is cheap (see slabs.h), and else frees them. It must not cover a solver's
// iterations, each of which could then allocate.
#define OCL_SET_UP_SCOPE(name, applies)                                                            \
  __attribute__((cleanup(ocl_pool_pop_set_up), unused)) const bool name =                          \
      ocl_pool_push_set_up(applies)

// These begin and end OCL_SET_UP_SCOPE(). The first returns its argument, for the second.
bool ocl_pool_push_set_up(bool applies);
void ocl_pool_pop_set_up(const bool *applies);

// Gives the idle buffers back to the driver.
void ocl_pool_drain(void);

#endif
