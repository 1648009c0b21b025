// The three kernels for bounded vectors beside plain loops. The plugin's tests compare each formula
// with PETSc.
#include "tests/kernels/support.h"

extern "C" {
#include "kernels/vector/bounds.h"
#include "kernels/vector/gather.h"
}

namespace {

TEST(Bounded, EvaluatesSelectsAndSumsAFormulaAtEveryLength) {
  for (const size_t n : edge_lengths()) {
    const Numbers xs = random_numbers(n, 1), lowers = random_numbers(n, 2);
    const TestVector x(xs, 3), lower(lowers), results(Numbers(n), 1);
    ocl_bounded job{};
    job.formula = OCL_IS_ABOVE;
    job.vectors[OCL_BOUNDED_X] = x;
    job.vectors[OCL_BOUNDED_LOWER] = lower;
    TestBuffer list;
    size_t count = 0;
    double sum = 0;
    ok(ocl_bounded_evaluate(&job, results));
    ok(ocl_bounded_select(&job, list.out(), &count));
    ok(ocl_bounded_sum(&job, &sum));

    Numbers marks(n);
    std::vector<cl_uint> places;
    for (size_t i = 0; i < n; i++) {
      if (lowers[i].real() >= xs[i].real()) continue;
      marks[i] = 1;
      places.push_back(cl_uint(i));
    }
    expect_close(results.read(), marks, 0);
    EXPECT_EQ(list.read<cl_uint>(count), places);
    EXPECT_EQ(sum, double(places.size()));
  }
}

TEST(Bounded, SetsAndAddsToChosenEntries) {
  const TestBuffer x(pack({1, 2, 3, 4})), packed(pack({10, 20})),
      indices(std::vector<cl_uint>{2, 0});
  ok(ocl_set_or_add({packed, 0}, {x, 1}, indices, 2, {2, 0}));
  expect_close(read_numbers(x, 4), {1, 42, 3, 24}, 0);
  ok(ocl_set_or_add({}, {x, 0}, indices, 2, {7, 0}));
  expect_close(read_numbers(x, 4), {7, 42, 7, 24}, 0);
}

} // namespace
