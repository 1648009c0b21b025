// Narrowed kernels beside full ones. With the argument `limited`, the other tests of the kernels
// meet such limits too.
#include "tests/kernels/sparse.h"
#include "tests/support/fusion.h"

extern "C" {
#include "kernels/dense/dense_lu.h"
#include "kernels/spmv/spmv.h"
#include "kernels/vector/elementwise.h"
#include "kernels/vector/error_norm.h"
#include "kernels/vector/multi.h"
#include "kernels/vector/reduction.h"
}

namespace {

class GroupLimit : public testing::Test {
protected:
  void SetUp() override {
    if (ocl.can.tile_group < 128) GTEST_SKIP() << "the groups are small already";
  }
  void TearDown() override {
    if (!IsSkipped()) reopen_with(limit);
  }
  void reopen_with(size_t faked) {
    ok(ocl_close());
    faked_group_limit = faked;
    ok(ocl_open(&device, &settings));
  }
  template <typename Function> void expect_bits_of_full_groups(Function results) {
    reopen_with(0);
    const Numbers expected = results();
    reopen_with(48);
    EXPECT_TRUE(pack(results()) == pack(expected));
    EXPECT_GT(ocl.counters.kernels_over_limit, 0U);
  }
  const ocl_device device = ocl.device;
  const ocl_settings settings = ocl.settings;
  const size_t limit = faked_group_limit;
};

TEST_F(GroupLimit, GivesTheLargestPowerOfTwoWithinItOrAnErrorThatNamesIt) {
  static const ocl_kernel count = {
      "KERNEL void count(global uint *sizes) { sizes[get_global_id(0)] = get_local_size(0); }",
      "count", nullptr, 128};
  const auto sizes_after = [](ocl_extent extent) {
    const TestBuffer sizes(std::vector<cl_uint>(256));
    const ocl_arg argument = ocl_mem(sizes);
    ok(ocl_launch(&count, extent, &argument, 1));
    return sizes.read<cl_uint>(256);
  };
  std::vector<cl_uint> expected(256, 64);
  reopen_with(127);
  EXPECT_EQ(sizes_after({256, 0}), expected);
  std::fill(expected.begin() + 128, expected.end(), 0);
  EXPECT_EQ(sizes_after({0, 2}), expected);

  reopen_with(OCL_NARROWEST_GROUP - 1);
  EXPECT_THROW(sizes_after({1, 0}), std::runtime_error);
  EXPECT_NE(strstr(ocl_message(), "allows this kernel only 31"), nullptr) << ocl_message();
}

TEST_F(GroupLimit, ChangesNoBitOfAReduction) {
  expect_bits_of_full_groups([] {
    const ScopedFusion fusion(OCL_FUSION_ALWAYS);
    Numbers found;
    for (const size_t n : edge_lengths()) {
      const TestVector x(random_numbers(n, 1)), y(random_numbers(n, 2));
      const ocl_vector operands[] = {y, x, y}, many[] = {x, y, y, x, y};
      const ocl_scalar factors[OCL_ELEMENTWISE_SCALARS] = {{0.3, 0}};
      const ocl_error_request errors = {{x, y}, 0.1, 0.2, 0, false};
      ocl_scalar sums[2 + std::size(many) + 2 * size_t(OCL_ERROR_MEASURES)];
      ok(ocl_elementwise("a test", OCL_AXPY, operands, factors));
      ok(ocl_reduce(OCL_DOT_AND_SQUARES, x, y, sums));
      ok(ocl_multi_dot(x, std::size(many), many, true, sums + 2));
      ok(ocl_weighted_errors(&errors, sums + 2 + std::size(many)));
      for (const ocl_scalar sum : sums) found.push_back(to_number(sum));
    }
    EXPECT_GT(ocl.counters.fused_launches, 0U);
    return found;
  });
}

TEST_F(GroupLimit, ChangesNoBitOfASparseProductWithLongRows) {
  const size_t n = 3000;
  const Numbers values = random_numbers(n, 3);
  Rows rows(n);
  for (size_t i = 0; i < n; i++)
    for (size_t j = i % 7; j < n; j += i % 100 ? 500 : 1 + i / 100)
      rows[i][j] = values[(i + j) % n];
  expect_bits_of_full_groups([&] {
    Csr given(rows);
    ocl_matrix A{};
    const TestBuffer x(pack(values)), z(pack(values));
    const ocl_product product = {{x, 0}, {}, {z, 0}, false, nullptr};
    ocl_matrix_take_pattern(&A, &given.csr, OCL_SPMV_BALANCED);
    ok(ocl_matrix_launch(&A, &product));
    EXPECT_EQ(A.kind, OCL_SPMV_BALANCED);
    Numbers found = read_numbers(z, n);
    ocl_matrix_release(&A);
    return found;
  });
}

TEST_F(GroupLimit, ChangesNoBitOfADenseProductOrFactor) {
  const size_t n = 300;
  expect_bits_of_full_groups([&] {
    const TestBuffer A(pack(random_numbers(n * n, 4))), x(pack(random_numbers(n, 5))),
        z(pack(Numbers(n)));
    const ocl_product product = {{x, 0}, {}, {z, 0}, false, nullptr};
    ocl_dense_lu lu{};
    bool is_singular = true;
    ok(ocl_dense_multiply(ocl_dense_by_columns(A, 0, n, n), false, &product));
    ok(ocl_dense_lu_factor(&lu, A, n, &is_singular));
    EXPECT_FALSE(is_singular);
    Numbers found = read_numbers(lu.factors, n * n);
    for (const Number entry : read_numbers(z, n)) found.push_back(entry);
    ocl_dense_lu_release(&lu);
    return found;
  });
}

} // namespace
