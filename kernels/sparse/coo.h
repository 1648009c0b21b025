// From a list of coordinates in any order, with repeats, to one rank's compressed rows.
#ifndef OCL_COO_H
#define OCL_COO_H

#include "kernels/sort/runs.h"
#include "kernels/sparse/csr.h"

// Which part of a matrix a rank owns, and what becomes of entries outside it. A vector is a matrix
// with one column. The layout must match that of frame_t in coo.cl.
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

// Acquires the list's buffers and fills them from the host. The caller sets `count` and
// `index_bytes` first. `columns` is ignored unless the list `has_columns`.
ocl_status ocl_coo_upload(const void *rows, const void *columns, bool has_columns,
                          ocl_coo_list *list);

// Acquires the list's rows and columns, with undefined contents. The caller sets `count` and
// `index_bytes` first.
ocl_status ocl_coo_list_acquire(ocl_coo_list *list);

// Releases the list's buffers, and keeps its count.
void ocl_coo_list_release(ocl_coo_list *list);

// Declares a list that is released however its scope ends.
#define OCL_SCRATCH_LIST(name)                                                                     \
  __attribute__((cleanup(ocl_coo_list_release))) ocl_coo_list name = {0}

// Gives the place of the first entry that the frame does not allow, or the count if there is none.
// It waits.
ocl_status ocl_coo_find_fault(const ocl_coo_frame *frame, const ocl_coo_list *list, size_t *place);

// Acquires `foreign` for the entries in other ranks' rows, sorted by row and then by their order in
// the list, with indices of 8 bytes. It acquires `places` for where they are in the list, and waits
// for their number.
ocl_status ocl_coo_pick_foreign(const ocl_coo_frame *frame, const ocl_coo_list *list,
                                ocl_coo_list *foreign, ocl_buffer *places);

// The merged pattern of a matrix: the block of the rank's own columns, and the block of the others.
typedef struct {
  ocl_csr own;          // its row starts go on for the rows of the other block, if that can exist
  size_t other_entries; // which follow the own block's in the runs
  ocl_buffer other_column; // global, of `other_index_bytes` each
} ocl_coo_pattern;

// Sorts and merges the entries of a rank's own list and of the list that it received. It acquires
// `pattern` for the distinct entries, and `runs` for the given entries that add up to each.
// Negative indices and other ranks' rows are left out. It releases both lists early, to save
// memory.
ocl_status ocl_coo_merge_matrix(const ocl_coo_frame *frame, size_t other_index_bytes,
                                ocl_coo_list *const lists[2], ocl_runs *runs,
                                ocl_coo_pattern *pattern);

// Does for a vector what ocl_coo_merge_matrix() does for a matrix. There is a run, perhaps empty,
// for each of the rank's entries, so no pattern is needed.
ocl_status ocl_coo_merge_vector(const ocl_coo_frame *frame, ocl_coo_list *const lists[2],
                                ocl_runs *runs);

// Returns 2 if some columns are other ranks', so that there can be an off-diagonal block, and else
// 1.
static inline size_t ocl_coo_blocks(const ocl_coo_frame *frame) {
  return frame->own_columns < frame->columns ? 2 : 1;
}

// Releases the pattern's buffers.
void ocl_coo_pattern_release(ocl_coo_pattern *pattern);

// Declares a pattern that is released however its scope ends.
#define OCL_SCRATCH_PATTERN(name)                                                                  \
  __attribute__((cleanup(ocl_coo_pattern_release))) ocl_coo_pattern name = {0}

#endif
