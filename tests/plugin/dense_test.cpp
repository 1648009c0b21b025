// The dense types and their LU, beside stock PETSc.
#include "tests/plugin/preconditioners.h"
#include "tests/support/files.h"

extern "C" {
#include "plugin/command/files/read.h"
}

namespace {

void edit_a_column(Mat A) {
  PetscScalar *column = nullptr;
  PetscInt rows = 0;
  ok(MatGetLocalSize(A, &rows, nullptr));
  ok(MatDenseGetColumn(A, 0, &column));
  std::fill_n(column, rows, 3);
  ok(MatDenseRestoreColumn(A, &column));
}

void edit_a_part(Mat A) {
  Mat part = nullptr;
  ok(MatDenseGetSubMatrix(A, PETSC_DECIDE, PETSC_DECIDE, 0, 1, &part));
  ok(MatScale(part, 5));
  ok(MatDenseRestoreSubMatrix(A, &part));
}

TEST(Dense, MultipliesAsStockAndFollowsChanges) {
  const std::function<void(Mat)> changes[] = {[](Mat A) { ok(MatScale(A, 2)); }, edit_a_column,
                                              edit_a_part, [](Mat A) { ok(MatZeroEntries(A)); },
                                              [](Mat) {}};
  for (const auto &[rows, columns] : {std::pair(70, 33), {3, 300}, {1, 1}}) {
    const OwnedMat sparse = random_mat(MATAIJ, rows, columns, 1);
    const OwnedMat stock = converted(sparse, MATDENSE), ours = converted(sparse, MATDENSEOPENCL);
    EXPECT_EQ(type_of(ours), on_world(MATDENSEOPENCL));
    for (const auto &change : changes) {
      const Meter meter;
      expect_close(every_product_of(ours), every_product_of(stock));
      EXPECT_GT(meter.launches_of_all_ranks(), 0U);
      EXPECT_TRUE(meter.uploads(OCL_CARGO_VALUES) == 1 || rows < ranks());
      for (Mat A : {Mat(stock), Mat(ours)}) change(A);
    }
  }
}

TEST(Dense, TakesPartInProductsAndConversions) {
  const OwnedMat sparse = random_mat(MATAIJOPENCL, 20, 20, 1),
                 ours = converted(sparse, MATDENSEOPENCL);
  OwnedMat found, expected;
  ok(MatMatMult(sparse, ours, MAT_INITIAL_MATRIX, 2, found.out()));
  ok(MatMatMult(sparse, sparse, MAT_INITIAL_MATRIX, 2, expected.out()));
  expect_same_vec(product_of(found), product_of(expected));
  for (MatType type : {MATDENSE, MATAIJ})
    expect_same_vec(product_of(converted(ours, type)), product_of(sparse));
}

TEST(DenseLu, ActsAsStockOnOneRankAndIsRefusedOnMore) {
  const OwnedMat sparse = random_mat(MATAIJ, 75, 75, 1);
  const Action ours = action_of(converted(sparse, MATDENSEOPENCL), "lu");
  if (ranks() > 1)
    EXPECT_NE(ours.error.find("dense LU is for one rank"), std::string::npos);
  else
    EXPECT_TRUE(expect_same_action(ours, action_of(converted(sparse, MATDENSE), "lu"),
                                   1000 * PETSC_MACHINE_EPSILON));
}

TEST(DenseLu, ReportsAZeroPivotAsStockDoes) {
  if (ranks() > 1) GTEST_SKIP() << "dense LU is for one rank";
  const OwnedMat sparse = random_mat(MATAIJ, 40, 40, 1);
  const PetscInt row = 7;
  ok(MatZeroRows(sparse, 1, &row, 0, nullptr, nullptr));
  const Action stock = action_of(converted(sparse, MATDENSE), "lu");
  EXPECT_NE(stock.error, "");
  expect_same_action(action_of(converted(sparse, MATDENSEOPENCL), "lu"), stock, 0);
}

OwnedMat lu_of(Mat A) {
  OwnedMat F;
  MatFactorInfo info;
  ok(MatFactorInfoInitialize(&info));
  ok(MatGetFactor(A, MATSOLVEROPENCL, MAT_FACTOR_LU, F.out()));
  OwnedIS rows, columns;
  ok(MatGetOrdering(A, MATORDERINGNATURAL, rows.out(), columns.out()));
  info.fill = 1;
  ok(MatLUFactorSymbolic(F, A, rows, columns, &info));
  ok(MatLUFactorNumeric(F, A, &info));
  return F;
}

TEST(DenseLu, AndSparseLuSolveForManyColumns) {
  if (ranks() > 1) GTEST_SKIP() << "dense LU is for one rank";
  const OwnedMat sparse = random_mat(MATAIJOPENCL, 50, 50, 1),
                 dense = converted(sparse, MATDENSEOPENCL);
  const OwnedMat B = converted(random_mat(MATAIJ, 50, 7, 2), MATDENSE);
  for (Mat A : {Mat(dense), Mat(sparse)}) {
    for (const bool transposes : {false, true}) {
      OwnedMat X, back;
      ok(MatDuplicate(B, MAT_DO_NOT_COPY_VALUES, X.out()));
      const OwnedMat F = lu_of(A);
      const Meter meter;
      ok((transposes ? MatMatSolveTranspose : MatMatSolve)(F, B, X));
      EXPECT_GT(meter.launches(), 0U);
      ok((transposes ? MatTransposeMatMult : MatMatMult)(sparse, X, MAT_INITIAL_MATRIX, 2,
                                                         back.out()));
      expect_same_vec(product_of(back), product_of(B));
    }
  }
}

TEST(PublicMatrices, DenseLuSolvesWest0479) {
  if (public_matrices().empty()) GTEST_SKIP() << no_public_matrices;
  if (ranks() > 1) GTEST_SKIP() << "dense LU is for one rank";
  bool is_listed = false;
  for (const auto &matrix : public_matrices()) {
    if (matrix.at("file").find("west0479") == std::string::npos) continue;
    is_listed = true;
    OwnedMat sparse;
    ok(MatrixRead(PETSC_COMM_WORLD, matrix.at("file").c_str(), sparse.out()));
    const OwnedMat A = converted(sparse, MATDENSEOPENCL);
    const OwnedVec b = product_of(A), x = duplicate(b), residual = duplicate(b);
    ok(MatSolve(lu_of(A), b, x));
    ok(MatResidual(sparse, b, x, residual));
    EXPECT_LT(norm_of(residual), 100 * PETSC_MACHINE_EPSILON * norm_of(b));
  }
  EXPECT_TRUE(is_listed);
}

} // namespace
