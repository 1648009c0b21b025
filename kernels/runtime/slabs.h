// A slab is a buffer that the pool hands out in parts, as sub-buffers. A set-up's temporaries have
// sizes that seldom repeat, and freeing a buffer waits for the device, while a part costs a
// microsecond. Only pool.c uses this.
#ifndef OCL_SLABS_H
#define OCL_SLABS_H

#include "kernels/runtime/buffer.h"

// Returns whether the table of slabs can take another slab and another part.
bool ocl_slabs_can_grow(void);

// Returns whether a slab has free room for a part of that many bytes.
bool ocl_slabs_have_room(size_t bytes);

// Makes a slab of a buffer, which it takes over. A part must be carved from it next.
void ocl_slab_add(ocl_buffer whole);

// Makes a part in the smallest free room that fits, of which there must be one. If the driver
// refuses, `emptied` is as for ocl_slab_return().
ocl_status ocl_slab_carve(size_t bytes, ocl_buffer *part, ocl_buffer *emptied);

// Returns whether a buffer is a part of a slab.
bool ocl_is_part_of_slab(ocl_buffer buffer);

// Frees a part. If its slab has no other, that ends too, and its buffer is handed back as
// `emptied`, which is otherwise all zeros.
void ocl_slab_return(ocl_buffer part, ocl_buffer *emptied);

// Forgets all slabs, when the device is closed while parts are still in use. A slab lasts in the
// driver until its last part has been released.
void ocl_slabs_close(void);

#endif
