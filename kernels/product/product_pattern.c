// Expand-sort-compress: lists the row and column of every term, sorts the list and drops the
// repeats. That takes the same time for each term, whatever the rows look like.
#include "kernels/product/product_pattern.h"

#include "kernels/product/pieces.h"
#include "kernels/runtime/launch.h"
#include "kernels/runtime/scratch.h"
#include "kernels/runtime/transfer.h"
#include "kernels/sort/runs.h"
#include "kernels/sort/sort.h"

#include <stdlib.h>

extern const char product_pattern_cl[];

OCL_KERNEL(product_pattern_cl, count_terms);
OCL_KERNEL(product_pattern_cl, list_terms);
OCL_KERNEL(product_pattern_cl, keep_distinct);

typedef struct {
  ocl_buffer columns;
  size_t count;
} piece_result;

typedef struct {
  const ocl_csr *a, *b;
  cl_uint *terms; // of each row
  ocl_pieces pieces;
  ocl_buffer first_term; // of each row, in its piece
  piece_result *results;
  ocl_buffer row_start;
  size_t entries;
} builder;

static void builder_release(builder *self) {
  for (size_t i = 0; self->results && i < self->pieces.count; i++)
    ocl_buffer_release(&self->results[i].columns);
  free(self->results);
  free(self->terms);
  ocl_pieces_release(&self->pieces);
  ocl_buffer_release(&self->first_term);
  ocl_buffer_release(&self->row_start);
}

static ocl_status plan_pieces(builder *self) {
  const ocl_csr *a = self->a, *b = self->b;
  const size_t bytes = a->rows * sizeof(cl_uint);
  OCL_TRY(ocl_host_allocate(a->rows, sizeof *self->terms, &self->terms));
  OCL_TRY(ocl_buffer_acquire(bytes, &self->first_term));
  OCL_TRY(OCL_LAUNCH(count_terms, a->rows, OCL_PATTERN(a), ocl_mem(b->row_start),
                     ocl_mem(self->first_term)));
  OCL_TRY(ocl_download(OCL_CARGO_OTHER, self->terms, self->first_term, 0, bytes));
  OCL_TRY(
      ocl_cut_pieces(a->rows, self->terms, ocl_piece_size(a->entries + b->entries), &self->pieces));
  OCL_TRY(ocl_host_allocate(self->pieces.count, sizeof *self->results, &self->results));
  return ocl_upload(OCL_CARGO_OTHER, self->first_term, 0, self->terms, bytes);
}

static ocl_status build_piece(builder *self, ocl_piece piece, piece_result *result) {
  const size_t rows = piece.end_row - piece.first_row, lanes = ocl_lanes_for(self->b);
  const int shift = ocl_bits_for(self->b->columns);
  OCL_SCRATCH(keys);
  OCL_SCRATCH(distinct);
  OCL_SCRATCH(row_start);
  OCL_TRY(ocl_buffer_acquire(piece.count * sizeof(cl_ulong), &keys));
  OCL_TRY(OCL_LAUNCH(list_terms, rows * lanes, OCL_PATTERN(self->a), ocl_int(lanes),
                     ocl_int(piece.first_row), ocl_int(piece.end_row), ocl_mem(self->b->row_start),
                     ocl_mem(self->b->column), ocl_mem(self->first_term), ocl_int((size_t)shift),
                     ocl_mem(keys)));
  OCL_TRY(ocl_sort(&(ocl_sort_job){.count = piece.count,
                                   .keys = keys,
                                   .key_bytes = sizeof(cl_ulong),
                                   .end_bit = shift + ocl_bits_for(rows)}));
  ocl_sorted_keys sorted = {.keys = keys, .key_bytes = sizeof(cl_ulong), .count = piece.count};
  OCL_TRY(ocl_find_runs(sorted, &distinct, &result->count));
  OCL_TRY(ocl_csr_check_size(self->a->rows, self->b->columns, self->entries + result->count));
  sorted.chosen = distinct;
  sorted.count = result->count;
  OCL_TRY(ocl_find_numbered_runs(sorted, shift, rows, &row_start));
  OCL_TRY(ocl_buffer_acquire(result->count * sizeof(cl_uint), &result->columns));
  return OCL_LAUNCH(keep_distinct, result->count > rows ? result->count : rows + 1,
                    ocl_int(result->count), ocl_mem(keys), ocl_mem(distinct),
                    ocl_int((size_t)shift), ocl_mem(result->columns), ocl_int(piece.first_row),
                    ocl_int(rows), ocl_mem(row_start), ocl_int(self->entries),
                    ocl_mem(self->row_start));
}

static ocl_status join_pieces(builder *self, ocl_csr *c) {
  *c = (ocl_csr){.rows = self->a->rows, .columns = self->b->columns, .entries = self->entries};
  ocl_buffer_move(&self->row_start, &c->row_start);
  if (self->pieces.count == 1) {
    ocl_buffer_move(&self->results[0].columns, &c->column);
    return OCL_OK;
  }
  OCL_TRY(ocl_buffer_acquire(c->entries * sizeof(cl_uint), &c->column));
  for (size_t i = 0, at = 0; i < self->pieces.count; i++) {
    const size_t bytes = self->results[i].count * sizeof(cl_uint);
    OCL_TRY(ocl_buffer_copy(self->results[i].columns, c->column, at, bytes));
    at += bytes;
  }
  return OCL_OK;
}

static ocl_status build(builder *self, ocl_csr *c) {
  OCL_TRY(plan_pieces(self));
  OCL_TRY(ocl_buffer_acquire((self->a->rows + 1) * sizeof(cl_uint), &self->row_start));
  for (size_t i = 0; i < self->pieces.count; i++) {
    OCL_TRY(build_piece(self, self->pieces.list[i], &self->results[i]));
    self->entries += self->results[i].count;
  }
  return join_pieces(self, c);
}

ocl_status ocl_product_pattern(const ocl_csr *a, const ocl_csr *b, ocl_csr *c) {
  __attribute__((cleanup(builder_release))) builder self = {.a = a, .b = b};
  ocl_csr_release(c);
  return build(&self, c);
}
