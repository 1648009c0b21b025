#include "kernels/sparse/csr_arguments.cl"

typedef struct {
  long first;
  uint own, below, ghosts, unused;
} ranges_t;

#define NUMBERING(n) ranges_t n, global const long *n##_ghosts
#define GLOBAL_INDEX(n, i) global_index(n, n##_ghosts, i)
#define LOCAL_INDEX(n, index) local_index(n, n##_ghosts, index)

FUNCTION long global_index(NUMBERING(n), index_t i) {
  if (i < n.below) return n_ghosts[i];
  return i - n.below < n.own ? n.first + (i - n.below) : n_ghosts[i - n.own];
}

FUNCTION index_t local_index(NUMBERING(n), long index) {
  if (index >= n.first && index - n.first < n.own) return n.below + (index - n.first);
  index_t low = 0, high = n.ghosts;
  while (low < high) {
    const index_t middle = (low + high) / 2;
    if (n_ghosts[middle] < index)
      low = middle + 1;
    else
      high = middle;
  }
  return low < n.below ? low : low + n.own;
}

KERNEL void list_entries(CSR_PATTERN, index_t entries, NUMBERING(of_rows), NUMBERING(of_columns),
                         index_t at, global long *listed_rows, global long *listed_columns) {
  const index_t k = get_global_id(0);
  if (k >= entries) return;
  listed_rows[at + k] = GLOBAL_INDEX(of_rows, row_of_entry(rows, row_start, k));
  listed_columns[at + k] = GLOBAL_INDEX(of_columns, column[k]);
}

KERNEL void number_globally(index_t count, NUMBERING(n), global const index_t *indices,
                            global const index_t *places, global long *result) {
  const index_t k = get_global_id(0);
  if (k < count) result[k] = GLOBAL_INDEX(n, indices[places[k]]);
}

KERNEL void number_locally(index_t count, NUMBERING(n), global const long *indices,
                           global index_t *result) {
  const index_t k = get_global_id(0);
  if (k < count) result[k] = indices[k] < 0 ? n.own + n.ghosts : LOCAL_INDEX(n, indices[k]);
}

KERNEL void renumber(index_t count, NUMBERING(from), NUMBERING(to), global const index_t *indices,
                     global index_t *result, index_t at) {
  const index_t k = get_global_id(0);
  if (k < count) result[at + k] = LOCAL_INDEX(to, GLOBAL_INDEX(from, indices[k]));
}
