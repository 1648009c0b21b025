// How a rank numbers the indices that it meets: the ghosts below its own range, its own, and the
// ghosts above. That keeps their global order, so sorted rows stay sorted.
#ifndef OCL_NUMBERING_H
#define OCL_NUMBERING_H

#include "kernels/sparse/coo.h"

// The rank owns `own` indices from the global index `first` on. It has `ghosts` others, of which
// `below` lie under that range. The layout must match that in numbering.cl.
typedef struct {
  cl_long first;
  cl_uint own, below, ghosts, unused;
} ocl_ranges;

typedef struct {
  ocl_ranges ranges;
  ocl_buffer ghosts; // their global indices, ascending, in 8 bytes each
} ocl_numbering;

// Returns the number of local indices, own and ghosts together.
static inline size_t ocl_numbering_size(const ocl_numbering *numbering) {
  return (size_t)numbering->ranges.own + numbering->ranges.ghosts;
}

// Writes the global row and column of each of a matrix's entries into a list of 8-byte indices,
// from its place `at` on.
ocl_status ocl_list_entries(const ocl_csr *csr, const ocl_numbering *rows,
                            const ocl_numbering *columns, size_t at, const ocl_coo_list *list);

// Acquires `global` for the global indices of the local indices[places[k]], for k below `count`, in
// 8 bytes each.
ocl_status ocl_number_globally(const ocl_numbering *numbering, ocl_buffer indices,
                               ocl_buffer places, size_t count, ocl_buffer *global);

// Acquires `indices` for the local indices of `count` global ones of 8 bytes each. A negative index
// becomes the numbering's size.
ocl_status ocl_number_locally(const ocl_numbering *numbering, ocl_buffer global, size_t count,
                              ocl_buffer *indices);

// Translates `count` local indices from one numbering to another, which must hold every index of
// the first. It writes them into `renumbered` from its place `at` on. The two buffers may be the
// same.
ocl_status ocl_renumber(const ocl_numbering *from, const ocl_numbering *to, ocl_buffer indices,
                        size_t count, ocl_buffer renumbered, size_t at);

#endif
