// From a list of coordinates in any order, with repeats, to one rank's compressed rows.
#ifndef OCL_COO_H
#define OCL_COO_H

#include "kernels/sort/runs.h"
#include "kernels/sparse/csr.h"

// Which part of a matrix a rank owns, and what becomes of entries outside it. A vector is a matrix
// with one column. As in coo.cl.
typedef struct {
  cl_long rows, first_row, own_rows;
  cl_long columns, first_column, own_columns;
  cl_int refuses_negative, refuses_foreign_rows;
} ocl_coo_frame;

// Global indices, signed, of 4 or 8 bytes. A vector's list has no columns.
typedef struct {
  size_t count, index_bytes;
  ocl_buffer rows, columns;
} ocl_coo_list;

// `columns` is ignored unless the list `has_columns`.
ocl_status ocl_coo_upload(const void *rows, const void *columns, bool has_columns,
                          ocl_coo_list *list);
ocl_status ocl_coo_list_acquire(ocl_coo_list *list);
void ocl_coo_list_release(ocl_coo_list *list);

#define OCL_SCRATCH_LIST(name)                                                                     \
  __attribute__((cleanup(ocl_coo_list_release))) ocl_coo_list name = {0}

// The first entry that the frame does not allow, or the count if there is none.
ocl_status ocl_coo_find_fault(const ocl_coo_frame *frame, const ocl_coo_list *list, size_t *place);

// The entries of other ranks' rows, by row and then in their order, with indices of 8 bytes.
// Acquires `places` for where they are in the list.
ocl_status ocl_coo_pick_foreign(const ocl_coo_frame *frame, const ocl_coo_list *list,
                                ocl_coo_list *foreign, ocl_buffer *places);

// The merged pattern of a matrix: the block of the rank's own columns, and the block of the others.
typedef struct {
  ocl_csr own;          // its row starts go on for the rows of the other block, if that can exist
  size_t other_entries; // which follow the own block's in the runs
  ocl_buffer other_column; // global, of `other_index_bytes` each
} ocl_coo_pattern;

// Both take a rank's own list and the one it received, and release them early to save memory. They
// leave out negative indices and other ranks' rows. A vector has a run for each of its entries.
ocl_status ocl_coo_merge_matrix(const ocl_coo_frame *frame, size_t other_index_bytes,
                                ocl_coo_list *const lists[2], ocl_runs *runs,
                                ocl_coo_pattern *pattern);
ocl_status ocl_coo_merge_vector(const ocl_coo_frame *frame, ocl_coo_list *const lists[2],
                                ocl_runs *runs);

static inline size_t ocl_coo_blocks(const ocl_coo_frame *frame) {
  return frame->own_columns < frame->columns ? 2 : 1;
}

void ocl_coo_pattern_release(ocl_coo_pattern *pattern);

#define OCL_SCRATCH_PATTERN(name)                                                                  \
  __attribute__((cleanup(ocl_coo_pattern_release))) ocl_coo_pattern name = {0}

#endif
