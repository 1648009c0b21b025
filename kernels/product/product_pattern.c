#include "kernels/product/product_pattern.h"

#include "kernels/runtime/launch.h"
#include "kernels/runtime/transfer.h"
#include "kernels/sort/scan.h"

extern const char product_pattern_cl[];

OCL_KERNEL(product_pattern_cl, hash_rows);
OCL_KERNEL(product_pattern_cl, sort_rows);
OCL_KERNEL(product_pattern_cl, mark_rows);

enum {
  SLOTS_A_LANE = 16,       // at most, as in product_pattern.cl
  FEWEST_SLOTS_A_LANE = 4, // or lanes that insert together could fill a table
  LONGEST_HASHED = 384,    // since sorting a row takes the square of its length
  TERMS_A_LANE = 32,
  ENTRIES_OF_B_A_LANE = 3,
  SAMPLED_ROWS = 64,
  MOST_MARKING_GROUPS = 1024
};

// The rows of at most `room` columns, which wait unsorted in `keys`, each with that much room.
// `long_rows` holds the number of the others, and then those rows.
typedef struct {
  size_t group; // of hash_rows(), in which a row's lanes and its table must lie
  size_t room;
  ocl_buffer keys, long_rows;
} hashed_rows;

static void hashed_rows_release(hashed_rows *hashed) {
  ocl_buffer_release(&hashed->keys);
  ocl_buffer_release(&hashed->long_rows);
}

#define FACTORS(a, b)                                                                              \
  OCL_PATTERN(a), ocl_int((b)->columns), ocl_mem((b)->row_start), ocl_mem((b)->column)

static size_t power_of_two_from(size_t least) {
  return least ? (size_t)1 << ocl_bits_for(least - 1) : 1;
}

// How many lanes share a row of B, so that each has a few of its entries.
static size_t lanes_along(const ocl_csr *b, size_t most) {
  return ocl_min(power_of_two_from(b->entries / b->rows / ENTRIES_OF_B_A_LANE), most);
}

// Writes the lengths of the listed rows while `c` has no columns, and their columns once it has.
// Without a list, it writes the lengths of a sample of the rows, one after the other.
static ocl_status count_or_list_by_bitmap(const ocl_csr *a, const ocl_csr *b, ocl_buffer list,
                                          const ocl_csr *c) {
  const size_t groups = ocl_min(a->rows, list.mem ? MOST_MARKING_GROUPS : SAMPLED_ROWS);
  size_t group;
  OCL_TRY(ocl_actual_group(&mark_rows, &group));
  return OCL_LAUNCH_GROUPS(mark_rows, groups, FACTORS(a, b), ocl_int(lanes_along(b, group)),
                           ocl_mem(list), ocl_mem(c->row_start), ocl_mem(c->column));
}

// The number of terms far overstates the length of a Galerkin product's rows, so the room comes
// from a sample. It should hold nearly every row, without being many times the mean.
static ocl_status choose_room(const ocl_csr *a, const ocl_csr *b, hashed_rows *hashed) {
  enum { MOST_OVER_MEAN = 4, LEAST_ROOM = 6 };
  const size_t count = ocl_min(a->rows, SAMPLED_ROWS);
  size_t longest = 0, sum = 0;
  cl_uint lengths[SAMPLED_ROWS];
  OCL_SCRATCH_CSR(sample);
  OCL_TRY(ocl_buffer_acquire(count * sizeof *lengths, &sample.row_start));
  OCL_TRY(count_or_list_by_bitmap(a, b, (ocl_buffer){0}, &sample));
  OCL_TRY(ocl_download(OCL_CARGO_OTHER, lengths, sample.row_start, 0, count * sizeof *lengths));
  for (size_t i = 0; i < count; i++) {
    longest = ocl_max(longest, lengths[i]);
    sum += lengths[i];
  }
  const size_t wanted = ocl_min(longest + longest / 2, MOST_OVER_MEAN * sum / count);
  const size_t in_tables = hashed->group * SLOTS_A_LANE / 4 * 3;
  const size_t in_buffer = (size_t)ocl.device.largest_buffer / sizeof(cl_uint) / a->rows;
  hashed->room =
      ocl_min(ocl_min(ocl_max(wanted, LEAST_ROOM), LONGEST_HASHED), ocl_min(in_tables, in_buffer));
  return OCL_OK;
}

// A table may become three quarters full.
static ocl_status hash_short_rows(const ocl_csr *a, const ocl_csr *b, hashed_rows *hashed,
                                  ocl_buffer lengths) {
  const cl_uint none = 0;
  const size_t terms = ocl_ceil_div(a->entries, a->rows) * ocl_ceil_div(b->entries, b->rows);
  const size_t slots = power_of_two_from(ocl_ceil_div(4 * hashed->room, 3));
  const size_t for_speed = power_of_two_from(ocl.can.gpu_shaped ? terms / TERMS_A_LANE : 1);
  const size_t lanes = ocl_min(ocl_max(slots / SLOTS_A_LANE, for_speed), hashed->group);
  OCL_TRY(ocl_buffer_acquire(a->rows * hashed->room * sizeof(cl_uint), &hashed->keys));
  OCL_TRY(ocl_buffer_acquire((a->rows + 1) * sizeof(cl_uint), &hashed->long_rows));
  OCL_TRY(ocl_buffer_fill(hashed->long_rows, &none, sizeof none, 1));
  return OCL_LAUNCH(hash_rows, a->rows * lanes, FACTORS(a, b), ocl_int(lanes_along(b, lanes)),
                    ocl_int(lanes), ocl_int(ocl_max(slots, FEWEST_SLOTS_A_LANE * lanes)),
                    ocl_int(hashed->room), ocl_mem(hashed->keys), ocl_mem(hashed->long_rows),
                    ocl_mem(lengths));
}

static ocl_status find_rows(const ocl_csr *a, const ocl_csr *b, ocl_csr *c) {
  __attribute__((cleanup(hashed_rows_release))) hashed_rows hashed = {0};
  OCL_TRY(ocl_actual_group(&hash_rows, &hashed.group));
  OCL_TRY(choose_room(a, b, &hashed));
  OCL_TRY(ocl_buffer_acquire((a->rows + 1) * sizeof(cl_uint), &c->row_start));
  OCL_TRY(hash_short_rows(a, b, &hashed, c->row_start));
  OCL_TRY(count_or_list_by_bitmap(a, b, hashed.long_rows, c));
  OCL_TRY(ocl_scan_for_total(c->row_start, a->rows, &c->entries));
  OCL_TRY(ocl_csr_check_size(c->rows, c->columns, c->entries));
  OCL_TRY(ocl_buffer_acquire(c->entries * sizeof(cl_uint), &c->column));
  const size_t lanes = ocl_lanes_for(c);
  OCL_TRY(OCL_LAUNCH(sort_rows, c->rows * lanes, OCL_PATTERN(c), ocl_int(lanes),
                     ocl_int(hashed.room), ocl_mem(hashed.keys)));
  return count_or_list_by_bitmap(a, b, hashed.long_rows, c);
}

ocl_status ocl_product_pattern(const ocl_csr *a, const ocl_csr *b, ocl_csr *c) {
  OCL_SCRATCH_CSR(found);
  ocl_csr_release(c);
  found = (ocl_csr){.rows = a->rows, .columns = b->columns};
  if (a->rows && a->entries && b->entries) {
    OCL_TRY(find_rows(a, b, &found));
  } else {
    OCL_TRY(ocl_buffer_acquire_filled(a->rows + 1, 0, &found.row_start));
    OCL_TRY(ocl_buffer_acquire(0, &found.column));
  }
  *c = found;
  found = (ocl_csr){0};
  return OCL_OK;
}
