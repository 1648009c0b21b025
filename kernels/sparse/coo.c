// An entry's key is its line and then its global column. The lines are the rank's rows for the own
// block, the same rows again for the other block, and one last for what is left out. So one sort
// orders, merges and splits.
#include "kernels/sparse/coo.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/transfer.h"
#include "kernels/sort/scan.h"
#include "kernels/sort/sort.h"

extern const char coo_cl[];

OCL_KERNEL(coo_cl, find_fault);
OCL_KERNEL(coo_cl, mark_foreign);
OCL_KERNEL(coo_cl, pick_indices);
OCL_KERNEL(coo_cl, make_keys);
OCL_KERNEL(coo_cl, extract_columns);

#define FRAME(frame) ocl_bytes(frame, sizeof *(frame))
#define LIST(list)                                                                                 \
  ocl_int((list)->count), ocl_int((list)->index_bytes), ocl_mem((list)->rows),                     \
      ocl_mem((list)->columns)

static ocl_status check_count(size_t count) {
  if (count <= INT32_MAX) return OCL_OK;
  return OCL_FAIL(
      OCL_ERROR_LIMIT,
      "%zu COO entries on one rank exceed the limit of 2^31 - 1. Spread them over more ranks",
      count);
}

ocl_status ocl_coo_upload(const void *rows, const void *columns, bool has_columns,
                          ocl_coo_list *list) {
  const size_t bytes = list->count * list->index_bytes;
  OCL_TRY(check_count(list->count));
  OCL_TRY(ocl_upload_new(OCL_CARGO_PATTERN, &list->rows, rows, bytes));
  return has_columns ? ocl_upload_new(OCL_CARGO_PATTERN, &list->columns, columns, bytes) : OCL_OK;
}

ocl_status ocl_coo_list_acquire(ocl_coo_list *list) {
  OCL_TRY(check_count(list->count));
  OCL_TRY(ocl_buffer_acquire(list->count * list->index_bytes, &list->rows));
  return ocl_buffer_acquire(list->count * list->index_bytes, &list->columns);
}

void ocl_coo_list_release(ocl_coo_list *list) {
  ocl_buffer_release(&list->rows);
  ocl_buffer_release(&list->columns);
}

void ocl_coo_pattern_release(ocl_coo_pattern *pattern) {
  ocl_csr_release(&pattern->own);
  ocl_buffer_release(&pattern->other_column);
}

ocl_status ocl_coo_find_fault(const ocl_coo_frame *frame, const ocl_coo_list *list, size_t *place) {
  OCL_SCRATCH(on_device);
  OCL_TRY(ocl_buffer_acquire_filled(1, (cl_uint)list->count, &on_device));
  OCL_TRY(OCL_LAUNCH(find_fault, list->count, FRAME(frame), LIST(list), ocl_mem(on_device)));
  return ocl_read_index(on_device, 0, place);
}

static ocl_status pick(const ocl_coo_list *list, ocl_buffer indices, ocl_buffer places,
                       size_t count, ocl_buffer *picked) {
  OCL_TRY(ocl_buffer_acquire(count * sizeof(cl_long), picked));
  return OCL_LAUNCH(pick_indices, count, ocl_int(count), ocl_mem(places),
                    ocl_int(list->index_bytes), ocl_mem(indices), ocl_mem(*picked));
}

ocl_status ocl_coo_pick_foreign(const ocl_coo_frame *frame, const ocl_coo_list *list,
                                ocl_coo_list *foreign, ocl_buffer *places) {
  OCL_SCRATCH(marks);
  foreign->index_bytes = sizeof(cl_long);
  OCL_TRY(ocl_buffer_acquire((list->count + 1) * sizeof(cl_uint), &marks));
  OCL_TRY(OCL_LAUNCH(mark_foreign, list->count, FRAME(frame), LIST(list), ocl_mem(marks)));
  OCL_TRY(ocl_compact(marks, list->count, places, &foreign->count));
  OCL_TRY(pick(list, list->rows, *places, foreign->count, &foreign->rows));
  OCL_TRY(ocl_sort(&(ocl_sort_job){.count = foreign->count,
                                   .keys = foreign->rows,
                                   .values = *places,
                                   .key_bytes = sizeof(cl_long),
                                   .value_bytes = sizeof(cl_uint),
                                   .end_bit = ocl_bits_for((uint64_t)frame->rows)}));
  if (!list->columns.mem) return OCL_OK;
  return pick(list, list->columns, *places, foreign->count, &foreign->columns);
}

static size_t lines_of(const ocl_coo_frame *frame) {
  return ocl_coo_blocks(frame) * (size_t)frame->own_rows;
}

static int column_bits(const ocl_coo_frame *frame) {
  return frame->columns ? ocl_bits_for((uint64_t)frame->columns - 1) : 0;
}

static ocl_status sort_entries(const ocl_coo_frame *frame, ocl_coo_list *const lists[2],
                               ocl_buffer *keys, ocl_buffer *order, ocl_sorted_keys *sorted) {
  const size_t count = lists[0]->count + lists[1]->count;
  const int shift = column_bits(frame), bits = shift + ocl_bits_for(lines_of(frame));
  OCL_TRY(check_count(count));
  if (bits > 64 || frame->own_rows > INT32_MAX || frame->own_columns > INT32_MAX)
    return OCL_FAIL(
        OCL_ERROR_LIMIT,
        "%zu rows of %zu columns are too many for COO assembly on one rank. Spread them "
        "over more ranks",
        (size_t)frame->own_rows, (size_t)frame->columns);
  OCL_TRY(ocl_buffer_acquire(count * sizeof(cl_ulong), keys));
  for (int i = 0; i < 2; i++) {
    OCL_TRY(OCL_LAUNCH(make_keys, lists[i]->count, FRAME(frame), LIST(lists[i]),
                       ocl_int(lines_of(frame)), ocl_int((size_t)shift),
                       ocl_int(i ? lists[0]->count : 0), ocl_mem(*keys)));
    ocl_coo_list_release(lists[i]);
  }
  *sorted = (ocl_sorted_keys){.keys = *keys, .key_bytes = sizeof(cl_ulong), .count = count};
  return ocl_sort_for_order(*keys, sizeof(cl_ulong), count, bits, order);
}

ocl_status ocl_coo_merge_vector(const ocl_coo_frame *frame, ocl_coo_list *const lists[2],
                                ocl_runs *runs) {
  ocl_sorted_keys sorted;
  OCL_SCRATCH(keys);
  OCL_TRY(sort_entries(frame, lists, &keys, &runs->order, &sorted));
  return ocl_find_numbered_runs(sorted, 0, lines_of(frame), &runs->starts);
}

static ocl_status extract(const ocl_coo_frame *frame, ocl_sorted_keys merged, size_t first,
                          size_t count, bool is_own, size_t index_bytes, ocl_buffer *columns) {
  OCL_TRY(ocl_buffer_acquire(count * index_bytes, columns));
  return OCL_LAUNCH(extract_columns, count, FRAME(frame), ocl_int(first), ocl_int(count),
                    ocl_mem(merged.keys), ocl_mem(merged.chosen),
                    ocl_int((size_t)column_bits(frame)), ocl_int(is_own), ocl_int(index_bytes),
                    ocl_mem(*columns));
}

ocl_status ocl_coo_merge_matrix(const ocl_coo_frame *frame, size_t other_index_bytes,
                                ocl_coo_list *const lists[2], ocl_runs *runs,
                                ocl_coo_pattern *pattern) {
  ocl_csr *own = &pattern->own;
  ocl_sorted_keys sorted;
  size_t entries = 0, terms = 0;
  OCL_SCRATCH(keys);
  OCL_TRY(sort_entries(frame, lists, &keys, &runs->order, &sorted));
  ocl_sorted_keys merged = sorted;
  OCL_TRY(ocl_find_runs(sorted, &runs->starts, &merged.count));
  merged.chosen = runs->starts;
  OCL_TRY(ocl_find_numbered_runs(merged, column_bits(frame), lines_of(frame), &own->row_start));
  own->rows = (size_t)frame->own_rows;
  own->columns = (size_t)frame->own_columns;
  OCL_TRY(ocl_read_index(own->row_start, own->rows, &own->entries));
  OCL_TRY(ocl_read_index(own->row_start, lines_of(frame), &entries));
  OCL_TRY(ocl_read_index(runs->starts, entries, &terms));
  pattern->other_entries = entries - own->entries;
  OCL_TRY(extract(frame, merged, 0, own->entries, true, sizeof(cl_uint), &own->column));
  OCL_TRY(extract(frame, merged, own->entries, pattern->other_entries, false, other_index_bytes,
                  &pattern->other_column));
  if (terms == entries) ocl_buffer_release(&runs->starts);
  ocl_buffer_release(&keys); // so that the values may take its place
  return ocl_buffer_acquire(own->entries * ocl.scalar_bytes, &own->value);
}
