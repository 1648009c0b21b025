#include "tests/kernels/support.h"
#include "tests/support/largest.h"

extern "C" {
#include "kernels/dense/dense_lu.h"
}

namespace {

Numbers multiply(ocl_dense a, const Numbers &xs) {
  const TestVector x(xs, 1), z(Numbers(a.rows, NAN), 2);
  ocl_product product{};
  ok(ocl_device_open(x, OCL_READ, &product.x));
  ok(ocl_device_open(z, OCL_WRITE, &product.z));
  ok(ocl_dense_multiply(a, false, &product));
  ok(ocl_device_close(z, OCL_WRITE));
  return z.read();
}

TEST(Dense, MultipliesBothWays) {
  const size_t rows = 33, columns = is_simulated ? 9 : 257;
  const Numbers a = random_numbers(rows * columns, 1), x = random_numbers(columns, 2),
                y = random_numbers(rows, 3);
  const TestBuffer buffer(pack(a));
  Numbers ax(rows), ya(columns);
  for (size_t k = 0; k < a.size(); k++)
    ax[k % rows] += a[k] * x[k / rows], ya[k / rows] += a[k] * y[k % rows];
  const ocl_dense dense = ocl_dense_by_columns(buffer, 0, rows, columns);
  expect_close(multiply(dense, x), ax, 100 * epsilon());
  expect_close(multiply(ocl_dense_transposed(dense), y), ya, 100 * epsilon());
}

class Factored {
public:
  Factored(Numbers values, size_t size) : a(std::move(values)), n(size), matrix(pack(a)) {
    ok(ocl_dense_lu_factor(&lu, matrix, n, &is_singular));
  }
  Factored(const Factored &) = delete;
  Factored &operator=(const Factored &) = delete;
  ~Factored() {
    ocl_dense_lu_release(&lu);
  }

  // ||P A - L U|| / (n ||A|| epsilon) in the 1-norm, over every `stride`th column.
  double error(size_t stride) const {
    const Numbers f = read_numbers(lu.factors, n * n);
    const auto order = read_buffer<uint32_t>(lu.order, n);
    double largest_error = 0, norm = 0;
    for (size_t j = (n - 1) % stride; j < n; j += stride) {
      Numbers column(n);
      double sum = 0, wrong = 0;
      for (size_t k = 0; k <= j; k++)
        for (size_t i = k; i < n; i++) column[i] += (i == k ? 1 : f[k * n + i]) * f[j * n + k];
      for (size_t i = 0; i < n; i++) {
        sum += std::abs(a[j * n + i]);
        wrong += std::abs(a[j * n + order[i]] - column[i]);
        EXPECT_FALSE(i > j && std::abs(f[j * n + i]) > 1.5) << "a pivot was not the largest";
      }
      norm = std::max(norm, sum);
      keep_largest(largest_error, wrong);
    }
    return largest_error / (double(n) * norm * epsilon());
  }

  const Numbers a;
  const size_t n;
  const TestBuffer matrix;
  ocl_dense_lu lu{};
  bool is_singular = false;
};

TEST(DenseLu, FactorsAnySize) {
  std::vector<size_t> sizes = {1, 2, 19};
  if (!is_simulated) sizes.insert(sizes.end(), {31, 32, 33, 129, 300});
  for (const size_t n : sizes) {
    const Factored factored(random_numbers(n * n, 1), n);
    EXPECT_FALSE(factored.is_singular);
    EXPECT_LT(factored.error(n < 100 ? 1 : 13), 30) << n;
  }
}

// Only so large a matrix has blocks of panels, and large tiles.
TEST(DenseLu, FactorsALargeMatrixToTheSameBitsWithAndWithoutWaiting) {
  const size_t n = ocl_is_gpu(&ocl.device) ? 2700 : 2100;
  const ocl_precision precision = ocl.settings.precision;
  const bool is_plain =
      precision.is_double && !precision.is_complex && ocl.can.gpu_shaped && !ocl.settings.portable;
  if (is_simulated || !is_plain) GTEST_SKIP();
  const Factored factored(random_numbers(n * n, 1), n);
  EXPECT_LT(factored.error(700), 30);
  if (!ocl.can.patience) return;
  const Patience none(0);
  const Factored portable(factored.a, n);
  EXPECT_TRUE(read_buffer<double>(factored.lu.factors, n * n) ==
              read_buffer<double>(portable.lu.factors, n * n));
}

TEST(DenseLu, SolvesBothWaysInPlace) {
  const size_t n = is_simulated ? 19 : 70, columns = 3;
  const Factored factored(random_numbers(n * n, 1), n);
  const Numbers b = random_numbers(n * columns, 2);
  const ocl_dense a = ocl_dense_by_columns(factored.matrix, 0, n, n);
  for (const bool transposes : {false, true}) {
    const TestBuffer buffer(pack(b));
    const ocl_dense x = ocl_dense_by_columns(buffer, 0, n, columns);
    ok(ocl_dense_lu_solve(&factored.lu, transposes, x, x));
    const Numbers solved = read_numbers(buffer, b.size());
    expect_close(
        multiply(transposes ? ocl_dense_transposed(a) : a, {solved.end() - n, solved.end()}),
        {b.end() - n, b.end()}, 1e4 * epsilon());
  }
}

TEST(DenseLu, FindsAZeroPivotAndIsNotHungByANaN) {
  const size_t n = is_simulated ? 9 : 150;
  Numbers a = random_numbers(n * n, 1);
  std::fill_n(a.begin() + 4 * n, n, 0);
  EXPECT_TRUE(Factored(a, n).is_singular);
  const Factored spoilt(Numbers(n * n, -std::nan("0xfffffffffffff")), n);
  EXPECT_TRUE(std::isnan(spoilt.error(n)));
}

} // namespace
