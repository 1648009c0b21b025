// What amgopencl chooses for the matrices that plain smoothed aggregation does not solve.
#include "tests/plugin/multigrid_support.h"

#include <array>

namespace {

using AddEntry = std::function<void(PetscInt column, PetscReal value)>;

// Entries that are given twice are added, and those outside the matrix are dropped.
OwnedMat from_rows(PetscInt rows, const std::function<void(PetscInt, const AddEntry &)> &fill) {
  OwnedMat A;
  PetscInt first = 0, end = 0;
  ok(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, rows, rows, 20, nullptr, 20,
                  nullptr, A.out()));
  ok(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  ok(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; row < end; row++)
    fill(row, [&](PetscInt column, PetscReal value) {
      if (column >= 0 && column < rows) ok(MatSetValue(A, row, column, value, ADD_VALUES));
    });
  assemble(A);
  return converted(A, MATAIJOPENCL);
}

constexpr PetscInt grid_side = 30;

// The stencil gives the entry between the point (x, y) and the one that is (dx, dy) from it.
OwnedMat
from_stencil(const std::function<PetscReal(PetscInt x, PetscInt y, int dx, int dy)> &stencil) {
  return from_rows(grid_side * grid_side, [&](PetscInt row, const AddEntry &add) {
    const PetscInt x = row % grid_side, y = row / grid_side;
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++)
        if (x + dx >= 0 && x + dx < grid_side)
          add(row + dx + dy * grid_side, stencil(x, y, dx, dy));
  });
}

PetscReal five_point(int dx, int dy) {
  return dx && dy ? 0 : dx || dy ? -1 : 4;
}

double complexity_of(const Solver &solver) {
  const auto levels = PetscInt(solver.local_rows_by_level().size());
  MatInfo info{};
  double entries = 0;
  for (PetscInt level = 0; level < levels; level++) {
    ok(MatGetInfo(solver.matrix_of(level), MAT_GLOBAL_SUM, &info));
    entries += info.nz_used;
  }
  return entries / info.nz_used;
}

TEST(Amg, SolvesRecirculatingConvection) {
  for (const PetscReal peclet : {3, 100}) {
    const OwnedMat A = from_stencil([&](PetscInt x, PetscInt y, int dx, int dy) {
      const PetscReal u = peclet * PetscReal(2 * y - grid_side) / grid_side,
                      v = peclet * PetscReal(grid_side - 2 * x) / grid_side;
      const PetscReal inflow =
          dx && dy ? 0 : std::min(PetscReal(dx) * u + PetscReal(dy) * v, PetscReal(0));
      return five_point(dx, dy) + (dx || dy ? inflow : std::abs(u) + std::abs(v));
    });
    expect_between(Solver(A, amg + "-ksp_type fgmres").solve(), 1, 30);
  }
}

OwnedMat with_dirichlet_rows() {
  return from_stencil([](PetscInt x, PetscInt y, int dx, int dy) {
    const bool is_fixed = x % (grid_side - 1) == 0 || y % (grid_side - 1) == 0;
    return is_fixed && (dx || dy) ? 0 : five_point(dx, dy);
  });
}

TEST(Amg, SolvesWithCgDespiteDirichletRowsThatAreLeftInTheColumns) {
  Solver solver(with_dirichlet_rows(), amg);
  PetscBool has_guess = PETSC_TRUE;
  expect_between(solver.solve(), 1, 14);
  ok(KSPGetInitialGuessNonzero(solver.ksp, &has_guess));
  EXPECT_FALSE(has_guess);
  ok(KSPSetInitialGuessNonzero(solver.ksp, PETSC_TRUE));
  fill_random(solver.x, 5);
  expect_between(solver.solve(), 1, 14);
}

PetscErrorCode failing_monitor(KSP /*ksp*/, PetscInt /*iteration*/, PetscReal /*norm*/,
                               void * /*context*/) {
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_USER, "the monitor fails");
}

TEST(Amg, StartsFromZeroAgainAfterAnErrorInASolveWithDirichletRows) {
  Solver solver(with_dirichlet_rows(), amg);
  PetscBool has_guess = PETSC_TRUE;
  ok(KSPMonitorSet(solver.ksp, failing_monitor, nullptr, nullptr));
  EXPECT_NE(error_of([&] { return KSPSolve(solver.ksp, solver.b, solver.x); }), "");
  ok(KSPMonitorCancel(solver.ksp));
  solver.x = duplicate(solver.b);
  ok(VecSet(solver.x, 1e30));
  expect_between(solver.solve(), 1, 14);
  ok(KSPGetInitialGuessNonzero(solver.ksp, &has_guess));
  EXPECT_FALSE(has_guess);
}

TEST(Amg, FollowsTheStrongDirectionOfStretchedBilinearElements) {
  const OwnedMat A = from_stencil([](PetscInt, PetscInt, int dx, int dy) {
    const auto stiffness = [](int step) { return PetscReal(step ? -1 : 2); };
    const auto mass = [](int step) { return PetscReal(step ? 1 : 4); };
    return 70 * stiffness(dx) * mass(dy) + mass(dx) * stiffness(dy) / 70;
  });
  expect_between(Solver(A, amg).solve(), 1, 20);
}

TEST(Amg, KeepsItsLevelsSparseBesideAHubAndOnAGraphWithoutLocality) {
  constexpr PetscInt nodes = 3001;
  const auto link = [](PetscInt row, const AddEntry &add, PetscInt other) {
    add(row, 1);
    add(other, -1);
  };
  const OwnedMat hub = from_rows(nodes, [&](PetscInt row, const AddEntry &add) {
    add(row, PetscReal(0.01));
    for (PetscInt other = 1; row == 0 && other < nodes; other += 7) link(row, add, other);
    if (row % 7 == 1) link(row, add, 0);
    for (const PetscInt other : {row - 50, row - 1, row + 1, row + 50})
      if (row > 0 && other > 0 && other < nodes) link(row, add, other);
  });
  // Each factor is followed by its inverse, modulo that prime.
  const OwnedMat expander = from_rows(nodes, [&](PetscInt row, const AddEntry &add) {
    add(row, PetscReal(0.01));
    for (const PetscInt step : {PetscInt(1), nodes - 1}) link(row, add, (row + step) % nodes);
    for (const PetscInt factor : {2, 1501, 3, 2001}) link(row, add, row * factor % nodes);
  });
  for (Mat A : {Mat(hub), Mat(expander)}) {
    Solver solver(A, amg);
    expect_between(solver.solve(), 1, 20);
    EXPECT_LE(complexity_of(solver), 3);
  }
}

// Near the threshold of percolation, with conductances that span six decades.
TEST(Amg, SolvesAConsistentSystemWithManyFloatingParts) {
  if (PetscDefined(USE_REAL_SINGLE)) GTEST_SKIP() << "needs double precision";
  constexpr PetscInt side = 50;
  const OwnedMat A = from_rows(side * side, [](PetscInt row, const AddEntry &add) {
    add(row, row < side ? 1 : 0);
    for (const PetscInt other : {row - side, row - 1, row + 1, row + side}) {
      const PetscInt edge = 2 * std::min(row, other) + (std::abs(row - other) == 1);
      if (other < 0 || other >= side * side || PetscRealPart(random_scalar(1, edge)) < 0) continue;
      const PetscReal conductance =
          std::pow(PetscReal(1000), PetscRealPart(random_scalar(2, edge)));
      add(row, conductance);
      add(other, -conductance);
    }
  });
  expect_between(Solver(A, amg).solve(), 1, 40);
}

// The finest level's prolongator lives as long as its aggregates.
PetscObjectId aggregates_of(const Solver &solver) {
  Mat P = nullptr;
  ok(PCMGGetInterpolation(solver.pc, PetscInt(solver.local_rows_by_level().size()) - 1, &P));
  return PetscObject(P)->id;
}

TEST(Amg, KeepsItsAggregatesOnlyWhileTheyFit) {
  const OwnedMat A = problem(SEVEN_POINT, 1000), other = problem(ANISOTROPIC, 1000);
  Solver solver(A, amg);
  EXPECT_GT(solver.solve(), 0);
  const PetscObjectId first = aggregates_of(solver);
  ok(MatShift(A, 0.1));
  EXPECT_GT(solver.solve(), 0);
  EXPECT_EQ(aggregates_of(solver), first);

  ok(MatCopy(other, A, SAME_NONZERO_PATTERN));
  solver.take(A);
  EXPECT_EQ(solver.solve(), Solver(A, amg).solve());
  const PetscObjectId second = aggregates_of(solver);
  EXPECT_NE(second, first);

  ok(MatAXPY(A, 1e-6, problem(MESH, 1000), DIFFERENT_NONZERO_PATTERN));
  expect_between(solver.solve(), 1, 15);
  EXPECT_NE(aggregates_of(solver), second);
}

TEST(Amg, FollowsADenseMatrixWhoseZerosGetValues) {
  const OwnedMat sparse = laplacian(MATAIJ, 10), A = converted(sparse, MATDENSE);
  Solver solver(A, amg);
  expect_between(solver.solve(), 1, 15);
  OwnedMat square;
  ok(MatMatMult(sparse, sparse, MAT_INITIAL_MATRIX, 3, square.out()));
  ok(MatAXPY(A, 0.01, converted(square, MATDENSE), SAME_NONZERO_PATTERN));
  assemble(A); // on several ranks, the sum alone may not raise a dense matrix's state
  expect_between(solver.solve(), 1, 15);
  const auto finest = PetscInt(solver.local_rows_by_level().size()) - 1;
  expect_same_vec(product_of(solver.matrix_of(finest)), product_of(A));
}

TEST(Amg, AggregatesAgainWhenItsIterationsHaveGrown) {
  const OwnedMat A = problem(SEVEN_POINT, 1000);
  Solver solver(A, amg);
  ok(KSPSetTolerances(solver.ksp, 0.5, 0, PETSC_DEFAULT, PETSC_DEFAULT));
  solver.solve();
  const PetscObjectId first = aggregates_of(solver);
  ok(MatScale(A, 2));
  ok(KSPSetTolerances(solver.ksp, solver_tolerance / 100, 0, PETSC_DEFAULT, PETSC_DEFAULT));
  solver.solve();
  EXPECT_EQ(aggregates_of(solver), first);
  solver.solve();
  EXPECT_NE(aggregates_of(solver), first);
}

TEST(Amg, SaysWhatToTryWhenASolveFails) {
  const OwnedMat A = from_stencil([](PetscInt, PetscInt, int dx, int dy) {
    return five_point(dx, dy) + (dy ? 0 : PetscReal(dx) * 5);
  });
  Solver solver(A, amg + "-ksp_max_it 60 -ksp_rtol 1e-30");
  testing::internal::CaptureStderr();
  solver.solve();
  const std::string warning = testing::internal::GetCapturedStderr();
  EXPECT_TRUE(PetscGlobalRank > 0 || warning.find("Try -ksp_type gmres") != std::string::npos)
      << warning;
}

// Without pivoting, the second pivot of each block would be zero.
TEST(Amg, PivotsOnItsCoarsestLevelIfItMust) {
  if (ranks() > 1) GTEST_SKIP() << "the coarsest level is on one rank";
  const std::array<std::array<PetscReal, 3>, 3> block = {{{1, 1, 0}, {1, 1, 1}, {0, 1, 1}}};
  const OwnedMat A = from_rows(12, [&](PetscInt row, const AddEntry &add) {
    for (PetscInt k = 0; k < 3; k++) add(row - row % 3 + k, block.at(row % 3).at(k));
  });
  const Solver solver(laplacian(MATAIJOPENCL, 6), amg);
  KSP coarse = nullptr;
  ok(KSPSetUp(solver.ksp));
  ok(PCMGGetCoarseSolve(solver.pc, &coarse));
  ok(KSPReset(coarse));
  ok(KSPSetOperators(coarse, A, A));
  const OwnedVec b = product_of(A), x = duplicate(b), product = duplicate(b);
  for (const PetscReal shift : {0, 3, -3}) { // the shifted matrix goes back to the inverse
    ok(MatShift(A, shift));
    ok(KSPSolve(coarse, b, x));
    ok(MatMult(A, x, product));
    expect_same_vec(product, b);
  }
  // Neither way solves this singular matrix, and the inverse stays as an approximation.
  const PetscInt last = 11;
  ok(MatZeroRows(A, 1, &last, 0, nullptr, nullptr));
  ok(KSPSolve(coarse, b, x));
  EXPECT_FALSE(PetscIsInfOrNanReal(norm_of(x)));
}

} // namespace
