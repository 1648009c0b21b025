// Programs that hard-code stock types, with and without -opencl_takeover.
#include "tests/plugin/support.h"

#include <petscsnes.h>

namespace {

PetscScalar ghost_of(Vec v) {
  Vec local = nullptr;
  ok(VecGhostUpdateBegin(v, INSERT_VALUES, SCATTER_FORWARD));
  ok(VecGhostUpdateEnd(v, INSERT_VALUES, SCATTER_FORWARD));
  ok(VecGhostGetLocalForm(v, &local));
  const PetscScalar ghost = local_values(local).back();
  ok(VecGhostRestoreLocalForm(v, &local));
  return ghost;
}

TEST(Takeover, KeepsTheStockNamesAndSendsOnlyLargeObjectsToTheDevice) {
  const Takeover takeover(true, 300 / ranks());
  for (const PetscInt side : {10, 20}) {
    const OwnedMat A = laplacian(MATAIJ, side);
    const Meter meter;
    const OwnedVec y = product_of(A);
    norm_of(duplicate(y), NORM_1);
    EXPECT_EQ(type_of(A), on_world("aij"));
    EXPECT_EQ(type_of(y), on_world(""));
    EXPECT_EQ(meter.launches() > 0, side == 20);
    expect_same_vec(y, product_of(laplacian(MATAIJOPENCL, side)));
  }
}

TEST(Takeover, LeavesDuplicatesOfWrappedArraysAndOtherSubclassesWorking) {
  expect_stock_run([](bool) {
    Scalars array = {1, 2, 3};
    OwnedVec wrapped;
    ok(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, 3, array.data(), wrapped.out()));
    const OwnedVec copy = duplicate(wrapped);
    ok(VecAXPY(copy, 2, wrapped));
    ok(VecAXPY(wrapped, 2, copy));
    for (MatType type : {MATAIJPERM, MATAIJSELL, MATAIJCRL})
      array.push_back(norm_of(product_of(laplacian(type, 6))));
    return array;
  });
}

TEST(Takeover, ReachesWhatAsksForTheExactTypeName) {
  expect_stock_run([](bool) {
    const OwnedMat A = laplacian(MATAIJ, 8);
    const PetscScalar twice = 2;
    OwnedMat kronecker;
    ok(MatCreateKAIJ(A, 1, 1, &twice, &twice, kronecker.out()));
    return local_values(product_of(kronecker));
  });
}

TEST(Takeover, FollowsTheArraysThatPetscSharesBetweenItsOwnVectors) {
  for (const auto &[type, pc] : {std::pair(MATAIJ, "gasm"), {MATSBAIJ, "jacobi"}}) {
    expect_stock_run([&, type = type, pc = pc](bool) {
      OwnedMat A = laplacian(MATAIJ, 8);
      ok(MatSetOption(A, MAT_SYMMETRIC, PETSC_TRUE));
      ok(MatConvert(A, type, MAT_INPLACE_MATRIX, A.out()));
      const OwnedVec b = product_of(A), x = duplicate(b);
      ok(KSPSolve(solver(A, std::string("-pc_type ") + pc), b, x));
      return local_values(x);
    });
  }
}

TEST(HostBoundVectors, CostOneCopyInAndOneOut) {
  for (const std::string method : {"cg", "gmres -ksp_gmres_restart 12", "bcgs"}) {
    expect_stock_run([&](bool is_taken_over) {
      const OwnedMat A = laplacian(MATAIJ, 20);
      const OwnedVec x = ghosted_like(A), b = duplicate(x);
      const OwnedKSP ksp = solver(A, "-ksp_type " + method);
      fill_random(b, 1);
      ok(KSPSolve(ksp, b, x));
      fill_random(b, 2);
      const Meter meter;
      ok(KSPSolve(ksp, b, x));
      EXPECT_EQ(meter.vector_transfers(), is_taken_over ? 2U : 0U) << method;
      Scalars seen = local_values(x);
      seen.push_back(ghost_of(x));
      return seen;
    });
  }
}

TEST(HostBoundVectors, MayWrapOrBePlacedOnTheProgramsArrays) {
  expect_stock_run([](bool is_taken_over) {
    const OwnedMat A = laplacian(MATAIJ, 20);
    const OwnedVec x = product_of(A);
    const OwnedKSP ksp = solver(A, "-ksp_type cg -ksp_initial_guess_nonzero");
    Scalars solution = local_values(x), rhs(solution.size(), 1);
    OwnedVec b;
    ok(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, PetscInt(rhs.size()), PETSC_DECIDE, rhs.data(),
                             b.out()));
    ok(VecPlaceArray(x, solution.data()));
    ok(KSPSolve(ksp, b, x));
    rhs[0] = 5;
    const Meter meter;
    ok(KSPSolve(ksp, b, x));
    EXPECT_EQ(meter.vector_transfers(), is_taken_over ? 3U : 0U);
    ok(VecResetArray(x));
    return solution;
  });
}

// As in libMesh and MOOSE, where only the matrix takes its type from the options.
TEST(HostBoundVectors, CostNoMoreBesideANamedMatrix) {
  Scalars seen[2];
  for (const bool ours : {false, true}) {
    const OwnedMat A = laplacian(ours ? MATAIJOPENCL : MATAIJ, 20);
    const OwnedVec x = ghosted_like(A), b = duplicate(x);
    const OwnedKSP ksp = solver(A, "-ksp_type cg");
    fill_random(b, 1);
    ok(KSPSolve(ksp, b, x));
    const Meter meter;
    ok(KSPSolve(ksp, b, x));
    EXPECT_EQ(meter.vector_transfers(), ours ? 2U : 0U);
    seen[ours] = local_values(x);
    seen[ours].push_back(ghost_of(x));
  }
  expect_close(seen[1], seen[0], 100 * PETSC_SQRT_MACHINE_EPSILON);
}

// As petsc4Foam does at each step: new COO values, and its own arrays placed in x and b.
Scalars solve_in_placed_arrays(MatType type) {
  const PetscInt own = 30, first = own * PetscGlobalRank, all = own * ranks();
  std::vector<PetscInt> rows, columns;
  for (PetscInt k = 0; k < 2 * own; k++) {
    rows.push_back(first + k / 2);
    columns.push_back((first + k / 2 + k % 2) % all);
  }
  OwnedMat A;
  OwnedVec x, b;
  ok(MatCreate(PETSC_COMM_WORLD, A.out()));
  ok(MatSetSizes(A, own, own, all, all));
  ok(MatSetType(A, type));
  ok(MatSetPreallocationCOO(A, PetscCount(rows.size()), rows.data(), columns.data()));
  ok(MatCreateVecs(A, x.out(), b.out()));
  const OwnedKSP ksp = solver(A, "-ksp_initial_guess_nonzero");
  Scalars values(2 * own), solution(own, 1);
  for (const int step : {1, 2, 3}) {
    Scalars rhs = solution;
    for (PetscInt k = 0; k < 2 * own; k++)
      values[k] = k % 2 ? random_scalar(step, k) : PetscScalar(3);
    ok(MatSetValuesCOO(A, values.data(), INSERT_VALUES));
    ok(VecPlaceArray(x, solution.data()));
    ok(VecPlaceArray(b, rhs.data()));
    const Meter meter;
    ok(KSPSolve(ksp, b, x));
    EXPECT_LE(meter.vector_transfers(), 3U + 2U) << "x and b in, x out, and Jacobi's set-up";
    ok(VecResetArray(x));
    ok(VecResetArray(b));
  }
  return solution;
}

TEST(HostBoundVectors, MayBePlacedInNamedVectorsAtEachSolve) {
  expect_close(solve_in_placed_arrays(MATAIJOPENCL), solve_in_placed_arrays(MATAIJ),
               100 * PETSC_SQRT_MACHINE_EPSILON);
}

struct Watcher {
  Vec x;
  Scalars seen;
};

PetscErrorCode watch(KSP ksp, PetscInt, PetscReal, void *context) {
  auto *watcher = static_cast<Watcher *>(context);
  Vec built = nullptr, solution = nullptr;
  ok(KSPBuildSolution(ksp, nullptr, &built));
  ok(KSPGetSolution(ksp, &solution));
  EXPECT_EQ(solution, watcher->x);
  watcher->seen.insert(watcher->seen.end(), {ghost_of(built), ghost_of(watcher->x)});
  return PETSC_SUCCESS;
}

PetscErrorCode stop_at_five(KSP ksp, PetscInt iteration, PetscReal norm, KSPConvergedReason *reason,
                            void *context) {
  *reason = iteration < 5 ? KSP_CONVERGED_ITERATING : KSP_CONVERGED_ITS;
  return watch(ksp, iteration, norm, context);
}

TEST(HostBoundVectors, ShowTheirGhostsToMonitorsAndConvergenceTests) {
  for (const std::string method : {"cg", "gmres"}) {
    expect_stock_run([&](bool) {
      const OwnedMat A = laplacian(MATAIJ, 12);
      const OwnedVec x = ghosted_like(A), b = duplicate(x);
      const OwnedKSP ksp = solver(A, "-ksp_type " + method);
      Watcher watcher{x, {}};
      fill_random(b, 1);
      ok(KSPMonitorSet(ksp, watch, &watcher, nullptr));
      ok(KSPSetConvergenceTest(ksp, stop_at_five, &watcher, nullptr));
      ok(KSPSolve(ksp, b, x));
      EXPECT_GE(watcher.seen.size(), 20U);
      return watcher.seen;
    });
  }
}

TEST(HostBoundVectors, KeepTheirGhostsForAShellPreconditioner) {
  expect_stock_run([](bool) {
    const OwnedMat A = laplacian(MATAIJ, 12);
    const OwnedVec x = ghosted_like(A), b = duplicate(x);
    const OwnedKSP ksp = solver(A, "-ksp_type cg -pc_type shell");
    PC pc = nullptr;
    fill_random(b, 1);
    ok(KSPGetPC(ksp, &pc));
    ok(PCShellSetApply(pc, [](PC, Vec in, Vec out) { return ghost_of(in), VecCopy(in, out); }));
    ok(KSPSolve(ksp, b, x));
    return local_values(x);
  });
}

TEST(HostBoundVectors, ServeMethodsThatKeepPointers) {
  for (const std::string &method : methods_that_keep_pointers()) {
    expect_stock_run([&](bool) {
      const OwnedMat A = laplacian(MATAIJ, 12);
      const OwnedVec b = product_of(A), x = duplicate(b);
      const OwnedKSP ksp = solver(A, "-ksp_type " + method);
      ok(KSPSetUp(ksp));
      ok(KSPSolve(ksp, b, x));
      return local_values(x);
    });
  }
}

// A u + u^2 = 1, with a residual that uses the ghost.
PetscErrorCode residual(SNES, Vec u, Vec f, void *A) {
  ghost_of(u);
  ok(VecPointwiseMult(f, u, u));
  ok(MatMultAdd(static_cast<Mat>(A), u, f, f));
  return VecShift(f, -1);
}

PetscErrorCode jacobian(SNES, Vec u, Mat J, Mat, void *A) {
  ok(MatCopy(static_cast<Mat>(A), J, SAME_NONZERO_PATTERN));
  ok(MatDiagonalSet(J, u, ADD_VALUES));
  return MatDiagonalSet(J, u, ADD_VALUES);
}

TEST(HostBoundVectors, ServeNewtonsMethod) {
  expect_stock_run([](bool is_taken_over) {
    const ScopedOptions options("-pc_type jacobi -ksp_type cg");
    const OwnedMat A = laplacian(MATAIJ, 12), J = laplacian(MATAIJ, 12);
    const OwnedVec u = ghosted_like(A);
    Owned<SNES, SNESDestroy> snes;
    const Meter meter;
    ok(SNESCreate(PETSC_COMM_WORLD, snes.out()));
    ok(SNESSetFunction(snes, nullptr, residual, static_cast<Mat>(A)));
    ok(SNESSetJacobian(snes, J, J, jacobian, static_cast<Mat>(A)));
    ok(SNESSetFromOptions(snes));
    ok(SNESSolve(snes, nullptr, u));
    EXPECT_EQ(meter.launches() > 100, is_taken_over);
    return local_values(u);
  });
}

TEST(GhostedVectors, KeepTheirGhostsWhenGivenOurType) {
  if (ranks() == 1) GTEST_SKIP() << "a ghost needs another rank";
  const OwnedVec v = ghosted_like(laplacian(MATAIJ, 6));
  ISLocalToGlobalMapping numbering = nullptr;
  ok(VecGetLocalToGlobalMapping(v, &numbering)); // from which the ghosts are recovered
  ok(VecSetType(v, VECOPENCL));
  ok(VecSet(v, 3));
  EXPECT_EQ(type_of(v), VECMPI);
  EXPECT_EQ(ghost_of(v), PetscScalar(3));
}

// A diagonal matrix with one more entry a rank, in the program's own arrays.
class WrappedMatrix {
public:
  WrappedMatrix() {
    const PetscInt own = 4, next = (PetscGlobalRank + 1) % ranks() * own;
    outside_columns_[0] = next;
    if (ranks() == 1)
      ok(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, own, own, starts_, columns_, values, A.out()));
    else
      ok(MatCreateMPIAIJWithSplitArrays(PETSC_COMM_WORLD, own, own, PETSC_DECIDE, PETSC_DECIDE,
                                        starts_, columns_, values, outside_starts_,
                                        outside_columns_, outside_values, A.out()));
  }

  PetscScalar values[4] = {2, 3, 4, 5}, outside_values[1] = {1};
  OwnedMat A;

private:
  PetscInt starts_[5] = {0, 1, 2, 3, 4}, columns_[4] = {0, 1, 2, 3};
  PetscInt outside_starts_[5] = {0, 1, 1, 1, 1}, outside_columns_[1] = {0};
};

Scalars edit_between_uses(bool converts, bool expects_device) {
  WrappedMatrix wrapped;
  Scalars seen;
  if (converts) ok(MatSetType(wrapped.A, MATAIJOPENCL));
  const OwnedVec b = product_of(wrapped.A), x = duplicate(b);
  const OwnedKSP ksp = solver(wrapped.A, "-pc_type none");
  for (int round = 0; round < 3; round++) {
    wrapped.values[1] += 1;
    wrapped.outside_values[0] /= 2;
    const Meter in_solve;
    ok(KSPSolve(ksp, b, x));
    EXPECT_EQ(in_solve.uploads(OCL_CARGO_VALUES), expects_device ? (ranks() > 1 ? 2U : 1U) : 0U);
    wrapped.values[2] += 1;
    const Meter outside;
    seen.insert(seen.end(), {norm_of(x), norm_of(product_of(wrapped.A))});
    EXPECT_EQ(outside.uploads(OCL_CARGO_VALUES), 0U);
  }
  return seen;
}

TEST(WrappedArrays, AreUploadedAtEachSolveAndUsedOnTheHostOutsideOne) {
  expect_stock_run([](bool is_taken_over) { return edit_between_uses(false, is_taken_over); });
  expect_close(edit_between_uses(true, true), edit_between_uses(false, false),
               100 * PETSC_SQRT_MACHINE_EPSILON);
}

TEST(Takeover, LeavesEveryProductOfASmallMatrixToStock) {
  const Scalars stock = every_product_of(random_mat(MATAIJ, 9, 7, 1));
  const Takeover takeover(true, 1000);
  const Meter meter;
  for (int first = 0; first < 2; first++) {
    const OwnedMat A = random_mat(MATAIJ, 9, 7, 1);
    if (first) product_of(A, MatMultHermitianTranspose);
    EXPECT_TRUE(every_product_of(A) == stock);
  }
  EXPECT_EQ(meter.launches(), 0U);
}

} // namespace
