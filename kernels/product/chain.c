#include "kernels/product/chain.h"

#include "kernels/product/product_pattern.h"
#include "kernels/product/product_values.h"
#include "kernels/sparse/survey.h"
#include "kernels/sparse/tiling.h"

// Each shape of tile is another kernel to build, which a small product does not repay.
enum { ENTRIES_WORTH_TILES = 1 << 12 };
enum { LARGEST_SIDE = 6 }; // a work-item keeps a tile's sums in registers

static bool is_tiled(const ocl_chain *chain) {
  return chain->sides[0] > 1;
}

static const ocl_csr *pattern_of(const ocl_chain *chain, ocl_factors factors, int i) {
  return is_tiled(chain) ? &chain->tiles[i] : factors.list[i];
}

// Finds the largest tiles on which neighbouring factors agree. It starts with the last factor,
// which in a Galerkin product is the cheapest one to show that there are none.
static ocl_status choose_sides(ocl_chain *chain, ocl_factors factors) {
  const unsigned small_sides = (2U << LARGEST_SIDE) - 1;
  unsigned heights_of_next = ~0U;
  bool tiles_pay = true;
  for (int i = factors.count - 1; i >= 0 && tiles_pay; i--) {
    ocl_tilings tilings;
    OCL_TRY(ocl_find_tilings(factors.list[i], &tilings));
    if (i == factors.count - 1) chain->last_is_sorted = tilings.is_sorted;
    chain->sides[i + 1] = (size_t)ocl_bits_for(tilings.widths & heights_of_next & small_sides) - 1;
    chain->sides[i] = (size_t)ocl_bits_for(tilings.heights & small_sides) - 1;
    heights_of_next = tilings.heights;
    tiles_pay = factors.list[i]->entries >= ENTRIES_WORTH_TILES && chain->sides[i] > 1 &&
                chain->sides[i + 1] > 1;
  }
  for (int i = 0; !tiles_pay && i <= factors.count; i++) chain->sides[i] = 1;
  return OCL_OK;
}

static size_t inner_area(const ocl_chain *chain) {
  return chain->sides[1] * chain->sides[3];
}

static ocl_status find_pattern(const ocl_csr *a, const ocl_csr *b, ocl_csr *c,
                               size_t *longest_row) {
  ocl_survey survey;
  OCL_TRY(ocl_product_pattern(a, b, c));
  OCL_TRY(ocl_survey_pattern(c, &survey));
  *longest_row = survey.longest_row;
  return OCL_OK;
}

static ocl_status find_inner(ocl_chain *chain, ocl_factors factors) {
  const size_t scalars = ocl_piece_size(factors.list[1]->entries + factors.list[2]->entries);
  OCL_TRY(find_pattern(pattern_of(chain, factors, 1), pattern_of(chain, factors, 2), &chain->inner,
                       &chain->longest_inner_row));
  return ocl_cut_pieces(&chain->inner, scalars / inner_area(chain), &chain->pieces);
}

ocl_status ocl_chain_analyse(ocl_chain *chain, ocl_factors factors, ocl_csr *result) {
  const size_t *sides = chain->sides;
  ocl_chain_release(chain);
  OCL_TRY(choose_sides(chain, factors));
  for (int i = 0; is_tiled(chain) && i < factors.count; i++)
    OCL_TRY(ocl_compress_pattern(
        factors.list[i], (ocl_tile){.height = sides[i], .width = sides[i + 1]}, &chain->tiles[i]));
  if (factors.count == OCL_LONGEST_CHAIN) OCL_TRY(find_inner(chain, factors));
  const ocl_csr *right = chain->pieces.count ? &chain->inner : pattern_of(chain, factors, 1);
  OCL_TRY(find_pattern(pattern_of(chain, factors, 0), right,
                       is_tiled(chain) ? &chain->result_tiles : result, &chain->longest_row));
  if (!is_tiled(chain)) return OCL_OK;
  return ocl_expand_pattern(&chain->result_tiles,
                            (ocl_tile){.height = sides[0], .width = sides[factors.count]}, result);
}

static ocl_factor factor_of(const ocl_chain *chain, ocl_factors factors, int i) {
  return ocl_whole_factor(pattern_of(chain, factors, i), factors.list[i]->value);
}

static ocl_status multiply_three(const ocl_chain *chain, ocl_factors factors, ocl_factor result) {
  const size_t *sides = chain->sides;
  size_t largest = 0;
  OCL_SCRATCH(values);
  for (size_t i = 0; i < chain->pieces.count; i++)
    largest = ocl_max(largest, chain->pieces.list[i].count);
  OCL_TRY(ocl_buffer_acquire(largest * inner_area(chain) * ocl.scalar_bytes, &values));
  for (size_t i = 0; i < chain->pieces.count; i++) {
    const ocl_factor inner = {
        .pattern = &chain->inner, .value = values, .piece = chain->pieces.list[i]};
    OCL_TRY(ocl_product_values(&(ocl_product_job){.a = factor_of(chain, factors, 1),
                                                  .b = factor_of(chain, factors, 2),
                                                  .c = inner,
                                                  .height = sides[1],
                                                  .depth = sides[2],
                                                  .width = sides[3],
                                                  .b_is_sorted = chain->last_is_sorted,
                                                  .longest_row = chain->longest_inner_row}));
    OCL_TRY(ocl_product_values(&(ocl_product_job){.a = factor_of(chain, factors, 0),
                                                  .b = inner,
                                                  .c = result,
                                                  .height = sides[0],
                                                  .depth = sides[1],
                                                  .width = sides[3],
                                                  .b_is_sorted = true,
                                                  .longest_row = chain->longest_row}));
  }
  return OCL_OK;
}

ocl_status ocl_chain_multiply(const ocl_chain *chain, ocl_factors factors, const ocl_csr *result) {
  const size_t *sides = chain->sides;
  const ocl_factor c =
      ocl_whole_factor(is_tiled(chain) ? &chain->result_tiles : result, result->value);
  if (factors.count == OCL_LONGEST_CHAIN) return multiply_three(chain, factors, c);
  return ocl_product_values(&(ocl_product_job){.a = factor_of(chain, factors, 0),
                                               .b = factor_of(chain, factors, 1),
                                               .c = c,
                                               .height = sides[0],
                                               .depth = sides[1],
                                               .width = sides[2],
                                               .b_is_sorted = chain->last_is_sorted,
                                               .longest_row = chain->longest_row});
}

void ocl_chain_release(ocl_chain *chain) {
  for (int i = 0; i < OCL_LONGEST_CHAIN; i++) ocl_csr_release(&chain->tiles[i]);
  ocl_csr_release(&chain->result_tiles);
  ocl_csr_release(&chain->inner);
  ocl_pieces_release(&chain->pieces);
  *chain = (ocl_chain){0};
}
