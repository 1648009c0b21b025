// Stock multigrid on our types, and amgopencl.
#include "tests/plugin/multigrid_support.h"
#include "tests/plugin/preconditioners.h"
#include "tests/support/files.h"

#include <petscdmda.h>

extern "C" {
#include "plugin/command/files/read.h"
}

namespace {

using OwnedDM = Owned<DM, DMDestroy>;

// The first time, and after new values.
std::vector<PetscInt> counts_of(Solver &solver, Mat A) {
  const PetscInt first = solver.solve();
  ok(MatShift(A, 0.5));
  return {first, solver.solve()};
}

void expect_stock_counts(const std::vector<PetscInt> &ours, const std::vector<PetscInt> &stock) {
  for (size_t i = 0; i < stock.size(); i++) {
    EXPECT_GT(stock[i], 0);
    expect_between(ours[i], stock[i] - 1, stock[i] + 1);
  }
}

TEST(Multigrid, GamgHasStocksCountsAndCyclesOnTheDevice) {
  for (const MatrixClass which : {MESH, ELASTICITY}) {
    std::vector<PetscInt> stock;
    for (const std::string way : {"stock", "named", "takeover"}) {
      SCOPED_TRACE(way);
      const Takeover takeover(way == "takeover", 200);
      const OwnedMat A = problem(which, 1100, way == "named" ? MATAIJOPENCL : MATAIJ);
      Solver solver(A, "-pc_type gamg -pc_gamg_reuse_interpolation");
      const auto counts = counts_of(solver, A);
      if (way == "stock") stock = counts;
      expect_stock_counts(counts, stock);
      EXPECT_TRUE(way == "stock" || solver.transfers() == 0);
    }
  }
}

OwnedMat on_grid(DM grid) {
  OwnedMat A;
  DMDALocalInfo info;
  ok(DMCreateMatrix(grid, A.out()));
  ok(DMDAGetLocalInfo(grid, &info));
  for (PetscInt k = 0; k < info.xm * info.ym * info.dof; k++) {
    const PetscInt i = info.xs + k / info.dof % info.xm, j = info.ys + k / info.dof / info.xm;
    const MatStencil row = {0, j, i, k % info.dof};
    for (const auto &[x, y] : {std::pair(i, j), {i - 1, j}, {i + 1, j}, {i, j - 1}, {i, j + 1}}) {
      const MatStencil column = {0, y, x, row.c};
      const PetscScalar value = x == i && y == j ? 4 : -1;
      if (x >= 0 && y >= 0 && x < info.mx && y < info.my)
        ok(MatSetValuesStencil(A, 1, &row, 1, &column, &value, INSERT_VALUES));
    }
  }
  assemble(A);
  return A;
}

// On several ranks, stock's default coarse solver takes its two vectors through the host.
// Under takeover, that of a newer PETSc also sends them to the device and back for its own solve.
TEST(Multigrid, OnAGridWithSeveralUnknownsHasStocksCountsAndCyclesOnTheDevice) {
  for (const PetscInt unknowns : {1, 3}) {
    std::vector<PetscInt> stock;
    for (const std::string way : {"stock", "named", "takeover"}) {
      SCOPED_TRACE(way);
      const Takeover takeover(way == "takeover", 90);
      OwnedDM grid;
      ok(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR, 25,
                      25, PETSC_DECIDE, PETSC_DECIDE, unknowns, 1, nullptr, nullptr, grid.out()));
      if (way == "named") ok(DMSetMatType(grid, MATAIJOPENCL)), ok(DMSetVecType(grid, VECOPENCL));
      ok(DMSetUp(grid));
      const OwnedMat A = on_grid(grid);
      Solver solver(A, "-pc_type mg -pc_mg_levels 3 -pc_mg_galerkin", grid);
      const auto counts = counts_of(solver, A);
      if (way == "stock") stock = counts;
      expect_stock_counts(counts, stock);
      const unsigned coarse = way == "takeover" && PETSC_VERSION_GE(3, 24, 0) ? 6 : 4;
      EXPECT_TRUE(way == "stock" || solver.transfers() <= (ranks() > 1 ? coarse : 0U));
    }
  }
}

TEST(Multigrid, SolvesOnTheDeviceOnACoarseGridThatIsTooSerialForASweep) {
  if (ranks() > 1) GTEST_SKIP() << "the coarse solver is redundant";
  const OwnedMat stock = problem(BLOCK, 1100, MATAIJ), A = converted(stock, MATAIJOPENCL);
  OwnedMat P;
  ok(MatCreateSeqAIJ(PETSC_COMM_WORLD, 1029, 147, 1, nullptr, P.out()));
  for (PetscInt row = 0; row < 1029; row++) ok(MatSetValue(P, row, row % 147, 1, INSERT_VALUES));
  assemble(P);
  PetscInt expected = 0;
  for (Mat matrix : {Mat(stock), Mat(A)}) {
    Solver solver(matrix, "-pc_type mg -pc_mg_levels 2 -pc_mg_galerkin");
    ok(PCMGSetInterpolation(solver.pc, 1, converted(P, type_of(matrix).c_str())));
    const PetscInt found = solver.solve();
    if (!expected) expected = found;
    expect_stock_counts({found}, {expected});
    EXPECT_TRUE(matrix == stock || solver.transfers() == 0);
  }
}

TEST(Factors, IccOnElasticityHasStocksCount) {
  const std::string icc = "-pc_type " + on_each_rank("icc");
  const PetscInt stock = Solver(problem(ELASTICITY, 1100, MATAIJ), icc).solve();
  Solver solver(problem(ELASTICITY, 1100), icc);
  expect_stock_counts({solver.solve()}, {stock});
  EXPECT_EQ(solver.transfers(), 0U);
}

TEST(Amg, NeedsNoMoreIterationsThanGamgAndCyclesOnTheDevice) {
  for (const MatrixClass which : {SEVEN_POINT, BLOCK, MESH, ANISOTROPIC, JUMPS, ELASTICITY}) {
    SCOPED_TRACE(matrix_class_names[which]);
    const PetscInt stock = Solver(problem(which, 2000, MATAIJ), "-pc_type gamg").solve();
    Solver solver(problem(which, 2000), amg + "-pc_amgopencl_process_eq_limit 20");

    expect_between(solver.solve(), 1, stock < 0 ? 20 : std::min(PetscInt(20), 13 * stock / 10));
    EXPECT_EQ(solver.transfers(), 0U);
  }
}

TEST(Amg, GivesTheSameBitsAndGathersCoarseLevels) {
  const OwnedMat A = problem(SEVEN_POINT, 2000);
  Scalars first;
  for (int run = 0; run < 2; run++) {
    Solver solver(A, amg + "-pc_amgopencl_process_eq_limit 20");
    EXPECT_GT(solver.solve(), 0);
    if (run == 0) first = local_values(solver.x);
    EXPECT_EQ(local_values(solver.x), first);
    const auto rows = solver.local_rows_by_level();
    ASSERT_EQ(rows.size(), 3U);
    EXPECT_EQ(rows[0] > 0, PetscGlobalRank == 0);
    EXPECT_GT(rows[1], 0);
  }
}

TEST(Amg, DropsItsBoundsWhenTheOperatorIsAnother) {
  const OwnedMat P = problem(SEVEN_POINT, 1000), A = problem(SEVEN_POINT, 1000);
  Solver solver(P, amg);
  EXPECT_GT(solver.solve(), 0);
  ok(MatScale(A, 1.5));
  ok(MatShift(P, 0.001));

  ok(KSPSetOperators(solver.ksp, A, P));

  expect_between(solver.solve(), 1, 15);
}

TEST(Amg, TakesStockAndBlockedMatricesAndOtherSolvers) {
  const OwnedMat stock = with_blocks(MATAIJ, 16, 2);
  for (const MatType type : {MATAIJ, MATBAIJ}) {
    const OwnedMat A = converted(stock, type);
    Solver solver(A, amg);
    for (const PetscInt count : counts_of(solver, A)) expect_between(count, 1, 15);
  }
  const OwnedMat A = converted(stock, MATAIJOPENCL);
  for (const char *options :
       {"-mg_levels_pc_type sor -mg_coarse_pc_type redundant -pc_mg_cycle_type w",
        "-mg_levels_ksp_type richardson -mg_levels_pc_type bjacobi -mg_coarse_pc_type svd",
        "-mg_levels_ksp_max_it 3 -mg_levels_ksp_chebyshev_esteig 0,0.2,0,1.2 -pc_mg_levels 2"}) {
    Solver solver(A, amg + options);
    for (const PetscInt count : counts_of(solver, A)) expect_between(count, 1, 15);
  }
}

// Pairs of nodes, a grid with Dirichlet rows in it, and a row of zeros. All but the Dirichlet rows
// sum to zero.
OwnedMat awkward(bool has_dirichlet_rows) {
  OwnedMat A = laplacian(MATAIJ, 20), B;
  PetscInt first = 0, end = 0;
  ok(MatGetOwnershipRange(A, &first, &end));
  ok(MatDuplicate(A, MAT_DO_NOT_COPY_VALUES, B.out()));
  for (PetscInt i = first; i < end; i++)
    for (const PetscInt j : {i - 20, i - 1, i + 1, i + 20}) {
      const bool is_linked = std::min(i, j) >= 41 || (std::max(i, j) < 40 && (i ^ 1) == j);
      const bool is_fixed = has_dirichlet_rows && i % 37 == 0;
      if (is_linked && j < 400 && !is_fixed) ok(MatSetValue(B, i, j, -1, ADD_VALUES));
      if (is_linked && j < 400) ok(MatSetValue(B, i, i, 1, ADD_VALUES));
    }
  assemble(B);
  return converted(B, MATAIJOPENCL);
}

TEST(Amg, SolvesNeumannProblemsWithIsolatedNodesAndDirichletRows) {
  expect_between(Solver(awkward(false), amg).solve(), 1, 16);
  expect_between(Solver(awkward(true), amg + "-ksp_type fgmres").solve(), 1, 16);
}

TEST(Amg, SolvesTinyNegativeAndHermitianSystems) {
  expect_between(Solver(random_mat(MATAIJOPENCL, 3, 3, 1), amg + "-ksp_type fgmres").solve(), 1, 3);
  const OwnedMat A = problem(MESH, 500);
  OwnedVec phases = random_vec(VECOPENCL, 512, 1), conjugates = duplicate(phases);
  ok(VecScale(phases, 0.1));
  ok(VecShift(phases, 1));
  ok(VecCopy(phases, conjugates));
  ok(VecConjugate(conjugates));
  ok(MatDiagonalScale(A, conjugates, phases));
  ok(MatScale(A, -1e5));
  for (const char *method : {"", "-ksp_type bicg"})
    expect_between(Solver(A, amg + method).solve(), 1, 12);
}

TEST(Amg, TakesRigidBodyModesFromCoordinates) {
  constexpr PetscInt side = 8;
  const OwnedMat A = problem(ELASTICITY, 3 * side * side * side);
  const PetscInt with_modes = Solver(A, amg).solve();
  PetscInt first = 0, end = 0;
  ok(MatGetOwnershipRange(A, &first, &end));
  std::vector<PetscReal> coordinates;
  for (PetscInt node = first / 3; node < end / 3; node++)
    for (const PetscInt along : {node % side, node / side % side, node / side / side})
      coordinates.push_back(PetscReal(along));
  ok(MatSetNearNullSpace(A, nullptr));
  EXPECT_GT(Solver(A, amg).solve(), with_modes + 2);
  Solver solver(A, amg);

  ok(PCSetCoordinates(solver.pc, 3, (end - first) / 3, coordinates.data()));

  EXPECT_EQ(solver.solve(), with_modes);
}

TEST(Amg, SaysWhyItCannotCoarsen) {
  const auto refusal_of = [](Mat A) {
    const Solver solver(A, amg);
    return error_of([&] { return PCSetUp(solver.pc); });
  };
  const OwnedMat A = laplacian(MATAIJOPENCL, 5);
  ok(MatSetValue(A, 17, 17, 0, INSERT_VALUES));
  assemble(A);
  EXPECT_NE(refusal_of(A).find("row 17 has a zero on the diagonal"), std::string::npos);
  EXPECT_NE(refusal_of(random_mat(MATAIJOPENCL, 9, 5, 1)).find("square"), std::string::npos);

  ok(MatZeroEntries(A));
  ok(MatShift(A, 2));
  Solver solver(A, amg);
  testing::internal::CaptureStderr();
  EXPECT_EQ(solver.solve(), 1);
  const std::string warning = testing::internal::GetCapturedStderr();
  EXPECT_TRUE(PetscGlobalRank > 0 || warning.find("cannot coarsen") != std::string::npos);
}

// This must follow the test above, as it also brings on the warning that is printed only once.
TEST(Amg, CoarsensOnceATinyTimeStepHasGrown) {
  const OwnedMat A = problem(SEVEN_POINT, 1000), grown = problem(SEVEN_POINT, 1000);
  ok(MatShift(A, 1e4));
  Solver solver(A, amg);
  EXPECT_GT(solver.solve(), 0);
  EXPECT_EQ(solver.local_rows_by_level().size(), 1U);
  ok(MatCopy(grown, A, SAME_NONZERO_PATTERN));
  solver.take(A);
  EXPECT_EQ(solver.solve(), Solver(A, amg).solve());
}

TEST(PublicMatrices, AmgSolvesEachSymmetricOneThatGamgSolves) {
  if (public_matrices().empty()) GTEST_SKIP() << no_public_matrices;
  int solved = 0;
  for (const auto &matrix : public_matrices()) {
    const bool is_real = matrix.at("field") == "real" && matrix.at("symmetry") == "symmetric";
    const bool is_hermitian = matrix.at("symmetry") == "hermitian" && PetscDefined(USE_COMPLEX);
    if (!(is_real || is_hermitian) || matrix.at("file").find("zenios") != std::string::npos)
      continue;
    OwnedMat A;
    ok(MatrixRead(PETSC_COMM_WORLD, matrix.at("file").c_str(), A.out()));
    const PetscInt ours = Solver(converted(A, MATAIJOPENCL), "-pc_type amgopencl").solve();
    solved += ours > 0;
    if (ours > 0) continue;
    EXPECT_EQ(Solver(A, "-pc_type gamg").solve(), -1) << matrix.at("file");
  }
  EXPECT_GT(solved, 0);
}

// Column by column, from its plain product.
OwnedMat entries_of(Mat transfer) {
  OwnedMat explicit_form;
  ok(MatComputeOperator(transfer, MATAIJ, explicit_form.out()));
  return explicit_form;
}

TEST(Amg, HasTransfersWhoseProductsAgreeWithEachOther) {
  Solver solver(laplacian(MATAIJOPENCL, 8), amg);
  Mat P = nullptr, R = nullptr;
  ASSERT_GT(solver.solve(), 0);
  ok(PCMGGetInterpolation(solver.pc, 1, &P));
  ok(PCMGGetRestriction(solver.pc, 1, &R));
  for (Mat transfer : {P, R})
    expect_close(every_product_of(transfer), every_product_of(entries_of(transfer)));
}

// A rank's ghosts are then only parts of nodes.
TEST(Amg, TakesABlockSizeThatThePatternDoesNotShow) {
  const OwnedMat A = laplacian(MATAIJOPENCL, 6 * ranks());
  ok(MatSetBlockSize(A, 4));
  expect_between(Solver(A, amg).solve(), 1, 30);
}

TEST(Amg, ViewsItsLevels) {
  const ScratchDirectory scratch;
  std::string file = scratch.path() + "/view";
  file.resize(PETSC_MAX_PATH_LEN);
  MPI_Bcast(file.data(), int(file.size()), MPI_CHAR, 0, PETSC_COMM_WORLD);
  file.resize(file.find('\0'));
  Solver(laplacian(MATAIJOPENCL, 8), amg + "-ksp_view :" + file).solve();
  if (PetscGlobalRank > 0) return;
  for (const char *part : {"level 1: rows=64, nonzeros=302", "operator complexity 1."})
    EXPECT_NE(read_file(file).find(part), std::string::npos) << read_file(file);
}

TEST(Multigrid, ServesRichardsonTransposesAndManyColumnsAsOnStockTypes) {
  Scalars seen[2];
  for (const bool ours : {false, true}) {
    const OwnedMat A = laplacian(ours ? MATAIJOPENCL : MATAIJ, 12);
    const OwnedMat B = converted(random_mat(MATAIJ, 144, 2, 1), MATDENSE),
                   X = converted(B, MATDENSE);
    Solver solver(A, "-pc_type gamg -ksp_type richardson -mg_levels_pc_type jacobi "
                     "-mg_levels_ksp_type richardson -mg_levels_ksp_richardson_scale 0.6");
    EXPECT_GT(solver.solve(), 0);
    ok(PCApplyTranspose(solver.pc, solver.b, solver.x));
    const Meter meter;
    ok(PCMatApply(solver.pc, B, X));
    EXPECT_EQ(meter.vector_transfers(), ours ? 4U : 0U); // each column goes there and back once
    seen[ours] = local_values(solver.x);
    for (const PetscScalar value : local_rows(X).values) seen[ours].push_back(value);
  }
  expect_close(seen[1], seen[0], PETSC_SQRT_MACHINE_EPSILON);
}

} // namespace
