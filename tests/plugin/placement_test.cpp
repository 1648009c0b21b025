// Where objects run, and that ranks agree on it whatever each of them does alone.
#include "tests/plugin/support.h"

extern "C" {
#include "plugin/residency/mat_store.h"
#include "plugin/residency/placement.h"
}

#include <sys/wait.h>
#include <unistd.h>

namespace {

PlacementReason reason_after_a_product(Mat A) {
  product_of(A);
  return PlacementOf(A).reason;
}

TEST(Placements, CarryTheirReasons) {
  const Takeover takeover(true, 300 / ranks());
  EXPECT_EQ(reason_after_a_product(laplacian(MATAIJOPENCL, 4)), PLACED_BY_TYPE);
  EXPECT_EQ(reason_after_a_product(laplacian(MATAIJ, 20)), PLACED_BY_SIZE);
  EXPECT_EQ(reason_after_a_product(laplacian(MATAIJ, 4)), KEPT_SMALL);
  EXPECT_EQ(reason_after_a_product(laplacian(MATSBAIJ, 20)), KEPT_UNDECIDED);
  PLACEMENT_SCOPE(PLACE_WITH_HIERARCHY);
  EXPECT_EQ(reason_after_a_product(laplacian(MATAIJ, 4)), PLACED_WITH_HIERARCHY);
  EXPECT_EQ(PluginOptionsGet()->min_size, 300 / ranks());
}

TEST(Placements, AreReadWithoutBeingDecided) {
  const Takeover takeover;
  OwnedMat A;
  ok(MatCreateAIJ(PETSC_COMM_WORLD, 5, 5, PETSC_DETERMINE, PETSC_DETERMINE, 1, nullptr, 0, nullptr,
                  A.out()));
  for (int i = 0; PetscGlobalRank == 0 && i < 2; i++)
    EXPECT_EQ(PlacementOf(A).reason, KEPT_UNDECIDED);
  ok(PlacementDecide(A));
  EXPECT_TRUE(PlacementOf(A).on_device);
}

TEST(Placements, FollowTheRulesOfAScopeUntilItEnds) {
  const Takeover takeover;
  {
    PLACEMENT_SCOPE(PLACE_NOTHING_NEW);
    const Meter meter;
    norm_of(product_of(laplacian(MATAIJ, 8)));
    EXPECT_EQ(meter.launches(), 0U);
    EXPECT_TRUE(PluginOptionsGet()->takeover);
  }
  EXPECT_EQ(reason_after_a_product(laplacian(MATAIJ, 8)), PLACED_BY_SIZE);
}

// After the solve come messages on new tags, which pair up only if every rank has created the same
// parallel objects.
Scalars solve_and_gather(Mat A, const std::function<void(KSP, Vec x, Vec b)> &prepare) {
  const OwnedVec b = product_of(A), x = duplicate(b);
  const OwnedKSP ksp = solver(A, "-ksp_type cg");
  Owned<VecScatter, VecScatterDestroy> scatter;
  OwnedVec all;
  prepare(ksp, x, b);
  ok(KSPSolve(ksp, b, x));
  ok(VecScatterCreateToAll(x, scatter.out(), all.out()));
  ok(VecScatterBegin(scatter, x, all, INSERT_VALUES, SCATTER_FORWARD));
  ok(VecScatterEnd(scatter, x, all, INSERT_VALUES, SCATTER_FORWARD));
  return local_values(all);
}

TEST(OneRankAlone, MayPlaceAnArray) {
  expect_stock_run([](bool) {
    Scalars mine(144);
    return solve_and_gather(laplacian(MATAIJ, 12), [&](KSP, Vec x, Vec) {
      if (PetscGlobalRank == 0) ok(VecPlaceArray(x, mine.data()));
    });
  });
}

TEST(OneRankAlone, MayHaveAMonitor) {
  expect_stock_run([](bool) {
    PetscInt calls = 0;
    const auto count = [](KSP, PetscInt, PetscReal, void *context) {
      ++*static_cast<PetscInt *>(context);
      return PETSC_SUCCESS;
    };
    Scalars solution = solve_and_gather(laplacian(MATAIJ, 12), [&](KSP ksp, Vec, Vec) {
      if (PetscGlobalRank == 0) ok(KSPMonitorSet(ksp, count, &calls, nullptr));
    });
    EXPECT_EQ(calls > 0, PetscGlobalRank == 0);
    return solution;
  });
}

TEST(OneRankAlone, MayHaveAShellInItsBlock) {
  expect_stock_run([](bool) {
    return solve_and_gather(laplacian(MATAIJ, 12), [](KSP ksp, Vec, Vec) {
      PC pc = nullptr;
      KSP *solvers = nullptr;
      ok(KSPGetPC(ksp, &pc));
      ok(PCSetType(pc, PCBJACOBI));
      ok(PCSetUp(pc));
      ok(PCBJacobiGetSubKSP(pc, nullptr, nullptr, &solvers));
      ok(KSPGetPC(solvers[0], &pc));
      ok(PCSetType(pc, PetscGlobalRank == 0 ? PCSHELL : PCNONE));
      ok(PCShellSetApply(pc, [](PC, Vec in, Vec out) { return VecCopy(in, out); }));
    });
  });
}

// A product and a multigrid keep parallel plans, which no rank may rebuild alone.
TEST(OneRankAlone, MayOverwriteItsPattern) {
  expect_stock_run([](bool) {
    const OwnedMat A = laplacian(MATAIJ, 12);
    const OwnedKSP ksp = solver(A, "-pc_type amgopencl -pc_amgopencl_coarse_eq_limit 10");
    const OwnedVec b = product_of(A), x = duplicate(b);
    OwnedMat square;
    Mat block = nullptr;
    ok(MatMatMult(A, A, MAT_INITIAL_MATRIX, 2, square.out()));
    ok(KSPSolve(ksp, b, x));
    ok(MatGetDiagonalBlock(A, &block));
    if (PetscGlobalRank == 0) ok(MatStoreHostChanged(block, MAT_CHANGED_PATTERN));
    ok(MatScale(A, 2));
    ok(MatMatMult(A, A, MAT_REUSE_MATRIX, 2, square.out()));
    ok(KSPSolve(ksp, b, x));
    return Scalars{norm_of(x), norm_of(product_of(square))};
  });
}

TEST(OneRankAlone, MayGiveItsBlockAnotherSubclass) {
  if (ranks() == 1) GTEST_SKIP() << "only a parallel matrix has blocks";
  expect_stock_run([](bool is_taken_over) {
    const OwnedMat A = laplacian(MATAIJ, 12);
    Mat block = nullptr;
    ok(MatGetDiagonalBlock(A, &block));
    if (PetscGlobalRank == 0) ok(MatConvert(block, MATSEQAIJPERM, MAT_INPLACE_MATRIX, &block));
    Scalars solution = solve_and_gather(A, [](KSP, Vec, Vec) {});
    EXPECT_EQ(PlacementOf(A).reason, is_taken_over ? KEPT_FOR_FOREIGN_BLOCK : KEPT_UNDECIDED);
    return solution;
  });
}

TEST(ForkedChild, WorksOnTheHostWithNewObjectsAndFailsAtOnceWithOldOnes) {
  if (ranks() > 1) GTEST_SKIP() << "a child exchanges no messages";
  const PetscReal expected = norm_of(product_of(laplacian(MATAIJ, 8)));
  const Takeover takeover;
  const OwnedVec on_device = product_of(laplacian(MATAIJ, 8));
  const pid_t child = fork();
  if (child == 0) {
    PetscReal norm = 0;
    alarm(60);
    const bool works = norm_of(product_of(laplacian(MATAIJ, 8))) == expected;
    const std::string message = error_of([&] { return VecNorm(on_device, NORM_2, &norm); });
    _exit((works ? 0 : 1) + (message.find("fork()") == std::string::npos ? 2 : 0));
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  expect_close({norm_of(on_device)}, {expected});
}

} // namespace
