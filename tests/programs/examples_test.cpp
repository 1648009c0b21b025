#include "tests/programs/run.h"

namespace {

TEST(Examples, SortPrintsItsKeysInOrder) {
  const Finished done = run("sort_keys");
  EXPECT_EQ(done.out, "-2.5 was at 1\n0.25 was at 4\n1 was at 0\n1 was at 3\n7 was at 2\n");
}

TEST(Examples, ElementsConvergeWithTheSquareOfTheMeshWidth) {
  for (const int ranks : {1, 3}) {
    const Finished coarse = run(on_ranks(ranks) + "elements -cells 16 -opencl_check");
    const Finished fine = run(on_ranks(ranks) + "elements -cells 32 -opencl_view");
    ASSERT_EQ(fine.status, 0);
    EXPECT_NEAR(number_after(coarse.out, "error:") / number_after(fine.out, "error:"), 4, 0.2);
  }
}

TEST(Examples, DenseLuPrintsFactorsWhoseProductIsRight) {
  const Finished done = run("dense_lu");
  EXPECT_EQ(done.status, 0);
  EXPECT_TRUE(has(done.out, "U =\n   4.000   2.000   0.000   2.000\n"));
  EXPECT_TRUE(has(done.out, "P =\n   0.000   0.000   1.000   0.000\n"));
}

} // namespace
