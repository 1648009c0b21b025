// MatSOR(), Eisenstat and point-block Jacobi, beside stock PETSc.
#include "tests/plugin/preconditioners.h"

namespace {

struct Sweep {
  int type;
  PetscReal omega, shift;
  PetscInt iterations, local_iterations;
};

std::vector<Sweep> every_sweep() {
  std::vector<int> types = {SOR_LOCAL_FORWARD_SWEEP, SOR_LOCAL_BACKWARD_SWEEP,
                            SOR_LOCAL_SYMMETRIC_SWEEP};
  if (ranks() == 1)
    types.insert(types.end(), {SOR_FORWARD_SWEEP, SOR_BACKWARD_SWEEP, SOR_SYMMETRIC_SWEEP});
  std::vector<Sweep> sweeps;
  for (const auto &[omega, shift] : {std::pair(1.0, 0.0), {1.3, 0.0}, {1.0, 0.5}, {1.0, -0.5}}) {
    for (const int type : types)
      for (const int start : {0, int(SOR_ZERO_INITIAL_GUESS)})
        for (const PetscInt count : {1, 2})
          sweeps.push_back({type | start, PetscReal(omega), PetscReal(shift), count, count});
    if (ranks() == 1) sweeps.push_back({SOR_EISENSTAT, PetscReal(omega), PetscReal(shift), 1, 1});
    if (omega != 1 || shift != 0)
      sweeps.push_back({SOR_APPLY_UPPER, PetscReal(omega), PetscReal(shift), 1, 1});
  }
  return sweeps;
}

void expect_stock_sweeps(const std::function<OwnedMat(MatType)> &make) {
  const OwnedMat both[] = {make(MATAIJ), make(MATAIJOPENCL)};
  for (const Sweep &sweep : every_sweep()) {
    SCOPED_TRACE(testing::Message() << sweep.type << ", " << sweep.omega << ", " << sweep.shift
                                    << ", " << sweep.iterations);
    Scalars seen[2];
    for (const bool ours : {false, true}) {
      const OwnedVec b = product_of(both[ours]), x = product_of(both[ours], MatMultTranspose);
      const Meter meter;
      ok(MatSOR(both[ours], b, sweep.omega, MatSORType(sweep.type), sweep.shift, sweep.iterations,
                sweep.local_iterations, x));
      EXPECT_EQ(meter.launches() > 0, ours);
      EXPECT_EQ(meter.vector_transfers(), 0U);
      seen[ours] = local_values(x);
      ok(MatScale(both[ours], 1.01));
    }
    expect_close(seen[1], seen[0]);
  }
}

TEST(Sor, MatchesStockInEverySweep) {
  expect_stock_sweeps([](MatType type) { return random_mat(type, 70, 70, 1); });
}

TEST(Sor, TakesRowsWithTheSameColumnsAsBlocksAsStockDoes) {
  for (const PetscInt size : {2, 7})
    expect_stock_sweeps([=](MatType type) { return with_blocks(type, 4, size); });
}

// Stock refuses a relaxation factor, a shift and Eisenstat's trick for BAIJ.
TEST(Sor, SweepsTheBlocksOfBaijUnderTakeover) {
  for (const PetscInt size : {2, 3, 8})
    for (const Sweep &sweep : every_sweep()) {
      SCOPED_TRACE(testing::Message() << size << ", " << sweep.type << ", " << sweep.iterations);
      const bool is_refused = sweep.omega != 1 || sweep.shift != 0 || sweep.type == SOR_EISENSTAT;
      if (is_refused && (size != 3 || ranks() > 1)) continue;
      Scalars seen[2];
      for (const bool ours : {false, true}) {
        const Takeover takeover(ours);
        const OwnedMat A = with_blocks(MATBAIJ, 4, size);
        const OwnedVec b = product_of(A), x = product_of(A, MatMultTranspose);
        const Meter meter;
        const std::string error = error_of([&] {
          return MatSOR(A, b, sweep.omega, MatSORType(sweep.type), sweep.shift, sweep.iterations,
                        sweep.local_iterations, x);
        });
        EXPECT_EQ(error.empty(), !is_refused) << error;
        EXPECT_EQ(meter.launches() > 0, ours && !is_refused);
        EXPECT_EQ(meter.vector_transfers(), 0U);
        seen[ours] = local_values(x);
      }
      expect_close(seen[1], seen[0]);
    }
}

TEST(Sor, EisenstatSolvesAsStockAndMovesNoVector) {
  for (const PetscInt size : {1, 3}) {
    if (size == 1 && ranks() > 1) continue; // stock PETSc fails at that
    Scalars seen[2];
    for (const bool ours : {false, true}) {
      const ScopedOptions options("-ksp_type cg -pc_type eisenstat -ksp_max_it 4");
      const OwnedMat A = with_blocks(ours ? MATAIJOPENCL : MATAIJ, 5, size);
      const OwnedVec b = product_of(A), x = duplicate(b);
      OwnedKSP ksp;
      ok(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
      ok(KSPSetOperators(ksp, A, A));
      ok(KSPSetFromOptions(ksp));
      const Meter meter;
      ok(KSPSolve(ksp, b, x));
      EXPECT_EQ(meter.launches() > 0, ours);
      EXPECT_EQ(meter.vector_transfers(), 0U);
      seen[ours] = local_values(x);
    }
    expect_close(seen[1], seen[0]);
  }
}

// Every rank's last row has a zero on the diagonal.
OwnedMat saddle_point() {
  OwnedMat A = laplacian(MATAIJ, 5);
  PetscInt end = 0;
  ok(MatGetOwnershipRange(A, nullptr, &end));
  ok(MatSetValue(A, end - 1, end - 1, 0, INSERT_VALUES));
  assemble(A);
  return A;
}

TEST(Jacobi, ReplacesZerosOnTheDiagonalWithoutTheHost) {
  for (const char *options : {"jacobi", "jacobi -pc_jacobi_abs", "jacobi -pc_jacobi_fixdiagonal 0"})
    EXPECT_TRUE(expect_stock_action(saddle_point(), options));
}

// [0 B; B^T A], with no entry in the first block. Stock SOR would read past one that came last.
OwnedMat constrained() {
  OwnedMat A;
  PetscInt first = 0, end = 0;
  ok(MatCreateAIJ(PETSC_COMM_WORLD, 3, 3, PETSC_DETERMINE, PETSC_DETERMINE, 3, nullptr, 0, nullptr,
                  A.out()));
  ok(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first + 1; row < end; row++) {
    ok(MatSetValue(A, row, row, 2, INSERT_VALUES));
    ok(MatSetValue(A, row, first, PetscReal(row + 1), INSERT_VALUES));
    ok(MatSetValue(A, first, row, PetscReal(row + 1), INSERT_VALUES));
  }
  assemble(A);
  return A;
}

TEST(ZeroDiagonal, IsMetAsStockMeetsIt) {
  for (const char *type : {"sor", "jacobi"}) expect_stock_action(constrained(), type);
  for (const char *type : {"sor", "sor -pc_sor_omega 1.5", "jacobi", "pbjacobi"})
    expect_stock_action(saddle_point(), type);
}

TEST(PointBlockJacobi, MatchesStock) {
  for (const PetscInt size : {1, 2, 5, 8})
    EXPECT_TRUE(expect_stock_action(with_blocks(MATAIJ, 4, size), "pbjacobi"));
}

TEST(PointBlockJacobi, TakesBlocksOfVaryingSizeWithMissingEntries) {
  Action actions[2];
  for (const bool ours : {false, true}) {
    const OwnedMat A = random_mat(ours ? MATAIJOPENCL : MATAIJ, 21 * ranks(), 21 * ranks(), 1);
    PetscInt sizes[] = {1, 3, 2, 9, 6};
    ok(MatSetVariableBlockSizes(A, 5, sizes));
    actions[ours] = action_of(A, "vpbjacobi");
  }
  EXPECT_TRUE(expect_same_action(actions[1], actions[0], 1000 * PETSC_MACHINE_EPSILON));
}

TEST(PointBlockJacobi, TakesATinyMatrix) {
  Action actions[2];
  for (const bool ours : {false, true}) {
    const OwnedMat A = random_mat(ours ? MATAIJOPENCL : MATAIJ, 3, 3, 1);
    PetscInt rows = 0;
    ok(MatGetLocalSize(A, &rows, nullptr));
    ok(MatSetVariableBlockSizes(A, rows > 0, &rows));
    actions[ours] = action_of(A, "vpbjacobi");
  }
  expect_same_action(actions[1], actions[0], 1000 * PETSC_MACHINE_EPSILON);
}

TEST(BlockJacobi, KeepsSeveralSmallBlocksOnTheDeviceUnderTakeover) {
  const std::string options = "bjacobi -pc_bjacobi_local_blocks 3";
  const Action stock = action_of(laplacian(MATAIJ, 9), options);
  const Takeover takeover(true, 81 / ranks());
  EXPECT_TRUE(expect_same_action(action_of(laplacian(MATAIJ, 9), options), stock,
                                 1000 * PETSC_MACHINE_EPSILON));
}

TEST(PointBlockJacobi, LeavesASingularBlockOfVaryingSizeToStock) {
  Action actions[2];
  for (const bool ours : {false, true}) {
    const OwnedMat A = random_mat(ours ? MATAIJOPENCL : MATAIJ, 3 * ranks(), 3 * ranks(), 1);
    PetscInt sizes[] = {1, 2};
    ok(MatZeroEntries(A));
    ok(MatSetVariableBlockSizes(A, 2, sizes));
    actions[ours] = action_of(A, "vpbjacobi");
  }
  EXPECT_FALSE(expect_same_action(actions[1], actions[0], 0));
}

// Stock PETSc fails at this on several ranks, so the definition is the reference:
// (D + L) x = A (D + U)^-1 b, where L and U are those of each rank's own block.
TEST(Sor, EisenstatByPointsFollowsItsDefinitionOnAnyNumberOfRanks) {
  const OwnedMat A = laplacian(MATAIJOPENCL, 6), stock = laplacian(MATAIJ, 6);
  const OwnedVec b = product_of(A), x = duplicate(b);
  const OwnedVec given = product_of(stock), between = duplicate(given), expected = duplicate(given);
  const auto from_zero = [](MatSORType sweep) {
    return MatSORType(sweep | SOR_ZERO_INITIAL_GUESS);
  };
  ok(MatSOR(stock, given, 1, from_zero(SOR_LOCAL_BACKWARD_SWEEP), 0, 1, 1, between));
  ok(MatMult(stock, between, given));
  ok(MatSOR(stock, given, 1, from_zero(SOR_LOCAL_FORWARD_SWEEP), 0, 1, 1, expected));

  ok(MatSOR(A, b, 1, SOR_EISENSTAT, 0, 1, 1, x));

  expect_same_vec(x, expected);
}

} // namespace
