#include "kernels/dense/dense_arguments.cl"

KERNEL void number_rows(index_t rows, global index_t *order) {
  if (get_global_id(0) < rows) order[get_global_id(0)] = get_global_id(0);
}

// Each move takes a row (.x) to its position (.y), both counted from `first`. `lanes` work-items
// take a column, and the order is one more.
KERNEL void move_rows(index_t columns, DENSE(a), index_t first, index_t lanes, index_t count,
                      global const uint2 *moves, global index_t *order) {
  const index_t lane = get_global_id(0) % lanes, j = get_global_id(0) / lanes;
  const uint2 move = (lane < count ? moves[lane] : (uint2)(0)) + first;
  const bool moves_entry = move.x != move.y && j < columns,
             moves_order = move.x != move.y && j == columns;
  const scalar entry = moves_entry ? AT(a, move.x, j) : ZERO;
  const index_t row = moves_order ? order[move.x] : 0;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (moves_entry) AT(a, move.y, j) = entry;
  if (moves_order) order[move.y] = row;
}

// Either order may be absent.
KERNEL void copy_rows(index_t rows, index_t columns, DENSE(from), global const index_t *from_order,
                      DENSE(to), global const index_t *to_order) {
  const index_t i = get_global_id(0) % rows;
  const size_t j = get_global_id(0) / rows;
  if (j < columns)
    AT(to, to_order ? to_order[i] : i, j) = AT(from, from_order ? from_order[i] : i, j);
}
