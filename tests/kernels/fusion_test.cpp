#include "tests/kernels/support.h"
#include "tests/support/fusion.h"

extern "C" {
#include "kernels/fusion/step.h"
#include "kernels/vector/elementwise.h"
#include "kernels/vector/multi.h"
#include "kernels/vector/reduction.h"
}

namespace {

void update(ocl_elementwise_op op, ocl_vector w, ocl_vector x, ocl_vector y = {}) {
  const ocl_vector vectors[] = {w, x, y};
  const ocl_scalar scalars[] = {{0.375, 0}, {-0.5, 0}, {0.25, 0}};
  ok(ocl_elementwise("VecTest", op, vectors, scalars));
}

Number first_result(ocl_reduction_op op, ocl_vector x, ocl_vector y = {}) {
  ocl_scalar results[OCL_MAX_REDUCTION_RESULTS];
  ok(ocl_reduce(op, x, y, results));
  return to_number(results[0]);
}

struct Vectors {
  explicit Vectors(size_t n)
      : u(random_numbers(n, 1)), v(random_numbers(n, 2), 3), w(random_numbers(n, 3)) {}
  TestVector u, v, w;
};

// Updates, and then reductions in a row. The shift leaves no zero past the vectors' end.
Numbers iterate(const Vectors &at) {
  const ocl_vector many[] = {at.v, at.v};
  const ocl_scalar factors[] = {{0.5, 0}, {-0.125, 0}};
  update(OCL_SHIFT, at.u, at.u);
  ok(ocl_multi_axpy(at.w, 2, factors, many));
  update(OCL_SWAP, at.u, at.w);
  update(OCL_AXPBY, at.v, at.u, at.v);
  return {first_result(OCL_SUM, at.w), first_result(OCL_ABS_MAX, at.v),
          first_result(OCL_DOT, at.u, at.v)};
}

Numbers history(size_t n, ocl_fusion mode) {
  const ScopedFusion fusion(mode);
  const Vectors vectors(n);
  Numbers all;
  for (int i = 0; i < 4; i++) {
    const ocl_counters before = ocl.counters;
    for (const Number result : iterate(vectors)) all.push_back(result);
    const bool is_foreseen = mode == OCL_FUSION_ALWAYS && i == 3 && n > 0;
    // Many complex factors fill the room for arguments.
    EXPECT_TRUE(!is_foreseen ||
                ocl.counters.launches - before.launches <= (ocl.scalar_bytes > 8 ? 3 : 1));
    EXPECT_TRUE(!is_foreseen || ocl.counters.waits - before.waits == 1);
  }
  for (const TestVector *vector : {&vectors.u, &vectors.v, &vectors.w})
    for (const Number value : vector->read()) all.push_back(value);
  return all;
}

TEST(Fusion, MakesOneLaunchOfAnIterationAndChangesNoBit) {
  for (const size_t n : edge_lengths())
    EXPECT_TRUE(history(n, OCL_FUSION_ALWAYS) == history(n, OCL_FUSION_OFF)) << n;
}

TEST(Fusion, ForgetsItsGuessWhenTheVectorChanges) {
  const ScopedFusion fusion(OCL_FUSION_ALWAYS);
  const Vectors vectors(9);
  for (int i = 0; i < 4; i++) {
    first_result(OCL_SQUARES, vectors.u);
    if (i == 3) update(OCL_SET, vectors.v, {});
    EXPECT_EQ(first_result(OCL_SUM, vectors.v) == Number(9 * 0.375), i == 3);
    ok(ocl_settle());
  }
}

TEST(Fusion, KeepsApartStepsWhoseVectorsOverlap) {
  const size_t n = 2 * size_t(ocl.can.tile_group) * ocl.can.tile_items;
  Numbers found[2];
  for (const ocl_fusion mode : {OCL_FUSION_OFF, OCL_FUSION_ALWAYS}) {
    const ScopedFusion fusion(mode);
    const TestVector whole(random_numbers(n + 1, 1)), other(random_numbers(n, 2));
    const ocl_vector low = {ocl_vector(whole).array, 0, n}, high = {low.array, 1, n};
    const ocl_scalar factor = {0.5, 0};
    const uint64_t before = ocl.counters.fused_launches;
    update(OCL_AXPY, low, other, low);
    update(OCL_AXPY, high, other, high);
    ok(ocl_multi_axpy(other, 1, &factor, &high));
    update(OCL_COPY, low, other);
    found[mode != OCL_FUSION_OFF] = whole.read();
    EXPECT_EQ(ocl.counters.fused_launches, before);
  }
  EXPECT_TRUE(found[0] == found[1]);
}

TEST(Fusion, BuildsOnlyWhatRepeatsAndWhileItHasTime) {
  const ScopedFusion fusion(OCL_FUSION_AUTO);
  const Vectors vectors(9);
  const auto fused_in = [&](int repeats, ocl_elementwise_op op) {
    const uint64_t before = ocl.counters.fused_launches;
    for (int i = 0; i < repeats; i++) {
      update(op, vectors.u, vectors.v);
      update(OCL_COPY, vectors.w, vectors.u);
      ok(ocl_settle());
    }
    return ocl.counters.fused_launches - before;
  };
  ocl.settings.build_allowance = 1000;
  EXPECT_EQ(fused_in(5, OCL_SCALE), 0U);
  EXPECT_GT(fused_in(20, OCL_SCALE), 10U);
  ocl.settings.build_allowance = -1000;
  EXPECT_EQ(fused_in(20, OCL_SHIFT), 0U);
  EXPECT_EQ(fused_in(20, OCL_SCALE), 20U);
}

TEST(Fusion, SplitsALongChain) {
  const ScopedFusion fusion(OCL_FUSION_ALWAYS);
  const TestVector u(Numbers(9, 0));
  const uint64_t before = ocl.counters.launches;
  for (int i = 0; i < 2 * OCL_MAX_STEPS; i++) update(OCL_SHIFT, u, u);
  EXPECT_TRUE(u.read() == Numbers(9, 2 * OCL_MAX_STEPS * 0.375));
  EXPECT_EQ(ocl.counters.launches - before, 2U);
}

} // namespace
