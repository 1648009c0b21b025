// Sparse factors, beside stock PETSc.
#include "tests/plugin/preconditioners.h"
#include "tests/support/files.h"

extern "C" {
#include "plugin/command/files/read.h"
#include "plugin/command/problems/matrices.h"
}

namespace {

TEST(Factors, ActAsStockWithAnyFillAndOrder) {
  const OwnedMat general = random_mat(MATAIJ, 90, 90, 1), symmetric = with_blocks(MATAIJ, 6, 3);
  for (const std::string order : {"natural", "rcm", "nd"}) {
    const std::string ordered = " -pc_factor_mat_ordering_type " + order;
    for (const char *type :
         {"ilu", "ilu -pc_factor_levels 2", "lu", "icc", "icc -pc_factor_levels 1", "cholesky"}) {
      // A Cholesky factor takes only the upper triangle, of any matrix.
      for (Mat A : {Mat(general), Mat(symmetric)})
        EXPECT_TRUE(expect_stock_action(A, on_each_rank(type + ordered))) << type << ordered;
    }
  }
}

TEST(Factors, WorkOnTinyMatricesAndEmptyRanks) {
  for (const PetscInt size : {1, 3})
    for (const char *type : {"ilu", "icc", "lu"})
      expect_stock_action(random_mat(MATAIJ, size, size, 1), on_each_rank(type));
}

// Under takeover, as a factor on each rank.
void expect_takeover_acts_as_stock(const std::function<OwnedMat()> &make,
                                   const std::string &options) {
  SCOPED_TRACE(options);
  const Action stock = action_of(make(), options);
  const Takeover takeover;
  EXPECT_TRUE(expect_same_action(action_of(make(), options), stock, 1000 * PETSC_MACHINE_EPSILON));
}

TEST(Factors, AreTakenOver) {
  for (const char *type : {"ilu", "icc"})
    expect_takeover_acts_as_stock([] { return laplacian(MATAIJ, 8); }, on_each_rank(type));
}

// The first unknown of each node has a zero on the diagonal, so its block needs pivoting.
OwnedMat needing_pivots(PetscInt size) {
  OwnedMat A = with_blocks(MATBAIJ, 5, size);
  PetscInt first = 0, end = 0;
  ok(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; size > 1 && row < end; row += size) {
    ok(MatSetValue(A, row, row, 0, INSERT_VALUES));
    ok(MatSetValue(A, row, row + 1, 9, INSERT_VALUES));
    ok(MatSetValue(A, row + 1, row, -9, INSERT_VALUES));
  }
  assemble(A);
  return A;
}

TEST(Baij, MultipliesAndPreconditionsOnTheDeviceUnderTakeover) {
  for (const PetscInt size : {1, 2, 3, 9}) {
    for (const std::string &options : {on_each_rank("ilu"), std::string("pbjacobi")})
      expect_takeover_acts_as_stock([=] { return needing_pivots(size); }, options);
    const OwnedMat stock = needing_pivots(size);
    const OwnedVec expected = product_of(stock), transposed = product_of(stock, MatMultTranspose);
    const Takeover takeover;
    const OwnedMat A = needing_pivots(size);
    const Meter meter;
    const OwnedVec found = product_of(A);
    EXPECT_GT(meter.uploads(OCL_CARGO_VALUES), 0U);
    expect_same_vec(found, expected);
    expect_same_vec(product_of(A, MatMultTranspose), transposed);
  }
}

TEST(Baij, FactorsWithFillAndInAnyOrder) {
  for (const PetscInt size : {1, 3})
    for (const char *options : {"ilu -pc_factor_levels 1", "ilu -pc_factor_mat_ordering_type rcm",
                                "ilu -pc_factor_levels 2 -pc_factor_mat_ordering_type nd"})
      expect_takeover_acts_as_stock([=] { return needing_pivots(size); }, on_each_rank(options));
}

// As PFLOTRAN asks.
TEST(Baij, MeetsASingularBlockWithAShiftInBlocksAsStockDoes) {
  const auto make = [] {
    OwnedMat A = with_blocks(MATBAIJ, 4, 2);
    PetscInt rows[2] = {};
    const PetscScalar ones[] = {1, 1, 1, 1};
    ok(MatGetOwnershipRange(A, rows, nullptr));
    rows[1] = rows[0] + 1;
    ok(MatSetValues(A, 2, rows, 2, rows, ones, INSERT_VALUES));
    assemble(A);
    return A;
  };
  const std::string options = on_each_rank("ilu -pc_factor_shift_type inblocks");
  expect_takeover_acts_as_stock([] { return with_blocks(MATBAIJ, 4, 2); }, options);
  const Action stock = action_of(make(), options);
  const Takeover takeover;
  expect_same_action(action_of(make(), options), stock, PETSC_SQRT_MACHINE_EPSILON);
}

TEST(Baij, WorksOnATinyMatrix) {
  const Action stock = action_of(with_blocks(MATBAIJ, 1, 3), on_each_rank("ilu"));
  const OwnedVec expected = product_of(with_blocks(MATBAIJ, 1, 3));
  const Takeover takeover;
  const OwnedMat A = with_blocks(MATBAIJ, 1, 3);
  expect_same_vec(product_of(A), expected);
  expect_same_action(action_of(A, on_each_rank("ilu")), stock, 1000 * PETSC_MACHINE_EPSILON);
}

TEST(Baij, KeepsStocksBitsBelowTheSizeOfTakeover) {
  const Scalars stock = local_values(product_of(needing_pivots(3)));
  const Takeover takeover(true, 1000);
  const OwnedMat A = needing_pivots(3);
  for (int call = 0; call < 2; call++) EXPECT_TRUE(local_values(product_of(A)) == stock);
}

class OnOneRank : public testing::Test {
  void SetUp() override {
    if (ranks() > 1) GTEST_SKIP() << "these factors are sequential";
  }
};

// NaN stands for no entry.
OwnedMat small(const std::vector<std::vector<double>> &rows) {
  OwnedMat A;
  const auto n = PetscInt(rows.size());
  ok(MatCreateSeqAIJ(PETSC_COMM_WORLD, n, n, n, nullptr, A.out()));
  ok(MatSetOption(A, MAT_USE_INODES, PETSC_FALSE));
  for (PetscInt i = 0; i < n; i++)
    for (PetscInt j = 0; j < n; j++)
      if (!std::isnan(rows[i][j])) ok(MatSetValue(A, i, j, PetscReal(rows[i][j]), INSERT_VALUES));
  assemble(A);
  return A;
}

TEST_F(OnOneRank, ZeroPivotsGiveStocksResultOrReasonWithEveryShift) {
  const OwnedMat matrices[] = {small({{0, 1}, {1, 0}}), small({{NAN, 1}, {1, NAN}}),
                               small({{1, 1}, {1, 1}}),
                               small({{1, 2, NAN}, {2, 1, 3}, {NAN, 3, -1}})};
  for (const OwnedMat &A : matrices) {
    for (const std::string type : {"ilu", "icc", "lu", "cholesky"}) {
      for (const char *shift : {"none", "nonzero", "positive_definite", "inblocks"})
        expect_stock_action(A,
                            type +
                                " -pc_factor_mat_ordering_type natural -pc_factor_shift_amount "
                                "0.01 -pc_factor_shift_type " +
                                shift,
                            PETSC_SQRT_MACHINE_EPSILON);
    }
  }
  EXPECT_TRUE(expect_stock_action(matrices[2],
                                  "ilu -pc_factor_shift_type nonzero -pc_factor_shift_amount 0.1"));
  EXPECT_TRUE(expect_stock_action(matrices[3], "icc"));
}

OwnedMat bidiagonal(PetscInt n) {
  OwnedMat A;
  ok(MatCreateSeqAIJ(PETSC_COMM_WORLD, n, n, 2, nullptr, A.out()));
  for (PetscInt row = 0; row < n; row++) {
    ok(MatSetValue(A, row, row - 1, -1, INSERT_VALUES));
    ok(MatSetValue(A, row, row, 2, INSERT_VALUES));
  }
  assemble(A);
  return A;
}

TEST_F(OnOneRank, AFactorThatIsTooSerialIsSolvedOnTheHost) {
  for (const char *type : {"ilu", "sor"}) {
    EXPECT_TRUE(expect_stock_action(bidiagonal(2), type));
    EXPECT_TRUE(expect_stock_action(bidiagonal(1000), type));
    EXPECT_FALSE(expect_stock_action(bidiagonal(1001), type));
  }
  EXPECT_FALSE(expect_stock_action(bidiagonal(1000000), "ilu"));
  EXPECT_FALSE(expect_stock_action(laplacian(MATAIJ, 8), "ilu -pc_factor_mat_solver_type petsc"));
}

TEST_F(OnOneRank, NoBenchmarkClassIsTooSerial) {
  for (const MatrixClass which : {SEVEN_POINT, TWENTY_SEVEN_POINT, BLOCK, MESH}) {
    OwnedMat A;
    ok(MatrixClassCreate(PETSC_COMM_WORLD, which, 20000, A.out()));
    EXPECT_TRUE(expect_stock_action(A, "ilu")) << matrix_class_names[which];
  }
}

OwnedMat icc_of(Mat A) {
  OwnedMat F;
  OwnedIS rows, columns;
  MatFactorInfo info;
  ok(MatFactorInfoInitialize(&info));
  info.fill = 1;
  ok(MatGetFactor(A, nullptr, MAT_FACTOR_ICC, F.out()));
  ok(MatGetOrdering(A, MATORDERINGNATURAL, rows.out(), columns.out()));
  ok(MatICCFactorSymbolic(F, A, rows, &info));
  ok(MatCholeskyFactorNumeric(F, A, &info));
  return F;
}

TEST_F(OnOneRank, OperationsWithNoKernelSeeTheMatrixAsItWasFactored) {
  Scalars seen[2];
  for (const bool ours : {false, true}) {
    const OwnedMat A = laplacian(ours ? MATAIJOPENCL : MATAIJ, 5), F = icc_of(A);
    const OwnedVec b = product_of(A), x = duplicate(b);
    MatSolverType package = nullptr;
    MatInfo info;
    ok(MatFactorGetSolverType(F, &package));
    EXPECT_STREQ(package, ours ? "opencl" : "petsc");
    ok(MatGetInfo(F, MAT_LOCAL, &info));
    seen[ours] = {PetscReal(info.nz_used), PetscReal(info.fill_ratio_needed)};
    ok(MatScale(A, 3));
    for (Product *operation : {MatForwardSolve, MatBackwardSolve, MatSolve}) {
      ok(operation(F, b, x));
      for (const PetscScalar value : local_values(x)) seen[ours].push_back(value);
    }
  }
  expect_close(seen[1], seen[0]);
}

std::string summary_of(Mat F) {
  const ScratchDirectory scratch;
  const std::string file = scratch.path() + "/view";
  PetscViewer viewer = nullptr;
  ok(PetscViewerASCIIOpen(PETSC_COMM_WORLD, file.c_str(), &viewer));
  ok(PetscViewerPushFormat(viewer, PETSC_VIEWER_ASCII_INFO));
  ok(MatView(F, viewer));
  ok(PetscViewerDestroy(&viewer));
  std::string text = read_file(file);
  const size_t package = text.find("factorization: opencl");
  return package == std::string::npos ? text : text.replace(package + 15, 6, "petsc");
}

TEST_F(OnOneRank, AFactorShowsStocksSummaryAndInertia) {
  std::string seen[2];
  for (const bool ours : {false, true}) {
    const OwnedMat A = laplacian(ours ? MATAIJOPENCL : MATAIJ, 3), F = icc_of(A);
    PetscInt negative = 0, zero = 0, positive = 0;
    seen[ours] = summary_of(F);
    ok(MatGetInertia(F, &negative, &zero, &positive));
    EXPECT_EQ(positive, 9);
  }
  EXPECT_EQ(seen[1], seen[0]);
}

TEST_F(OnOneRank, BaijFollowsAWriteThroughItsArray) {
  const Takeover takeover;
  const OwnedMat A = with_blocks(MATBAIJ, 1, 2);
  PetscScalar *values = nullptr;
  product_of(A);
  ok(MatSeqBAIJGetArray(A, &values));
  std::fill_n(values, 4, 0);
  ok(MatSeqBAIJRestoreArray(A, &values));
  EXPECT_EQ(norm_of(product_of(A)), 0);
}

TEST_F(OnOneRank, NewValuesReuseTheAnalysis) {
  const OwnedMat A = laplacian(MATAIJOPENCL, 9), F = icc_of(A);
  MatFactorInfo info;
  ok(MatFactorInfoInitialize(&info));
  ok(MatShift(A, 1));
  const Meter meter;
  ok(MatCholeskyFactorNumeric(F, A, &info));
  EXPECT_EQ(meter.uploads(OCL_CARGO_PATTERN) + meter.uploads(OCL_CARGO_OTHER), 0U);
  EXPECT_EQ(meter.allocations_and_builds(), 0U);
}

TEST_F(OnOneRank, FactoringInPlaceWorksUnderTakeover) {
  for (const char *options : {"lu -pc_factor_in_place", "ilu -pc_factor_in_place"}) {
    Scalars seen[2];
    for (const bool ours : {false, true}) {
      const Takeover takeover(ours);
      const ScopedOptions scoped(std::string("-pc_type ") + options);
      const OwnedMat A = laplacian(MATAIJ, 5);
      const OwnedVec b = product_of(A), x = duplicate(b);
      OwnedPC pc;
      ok(PCCreate(PETSC_COMM_WORLD, pc.out()));
      ok(PCSetOperators(pc, A, A));
      ok(PCSetFromOptions(pc));
      ok(PCApply(pc, b, x));
      seen[ours] = local_values(x);
    }
    expect_close(seen[1], seen[0]);
  }
}

// An ill-conditioned factor magnifies rounding, so the bound is what stock's own action moves by
// when the matrix's last bits do.
PetscReal sensitivity_of(Mat A, const std::string &options) {
  OwnedMat copies[2];
  for (OwnedMat &copy : copies) ok(MatDuplicate(A, MAT_COPY_VALUES, copy.out()));
  const PetscReal factor = 1.1;
  ok(MatScale(copies[1], factor));
  ok(MatScale(copies[1], 1 / factor));
  const Scalars exact = action_of(copies[0], options).result,
                moved = action_of(copies[1], options).result;
  PetscReal largest = PETSC_SMALL * PETSC_SMALL, difference = 0;
  for (size_t i = 0; i < std::min(exact.size(), moved.size()); i++) {
    largest = std::max(largest, PetscAbsScalar(exact[i]));
    difference = std::max(difference, PetscAbsScalar(exact[i] - moved[i]));
  }
  return difference / largest;
}

// Whether the last stored entry is on the diagonal. If it is not, stock's SOR reads past the
// values.
bool ends_on_its_diagonal(Mat A) {
  PetscInt rows = 0, count = 0;
  const PetscInt *columns = nullptr;
  ok(MatGetSize(A, &rows, nullptr));
  ok(MatGetRow(A, rows - 1, &count, &columns, nullptr));
  const bool does = count > 0 && columns[count - 1] == rows - 1;
  ok(MatRestoreRow(A, rows - 1, &count, &columns, nullptr));
  return does;
}

TEST(PublicMatrices, GiveStocksActionOrReasonWithEachPreconditioner) {
  if (public_matrices().empty()) GTEST_SKIP() << no_public_matrices;
  if (ranks() > 1) GTEST_SKIP() << "these preconditioners are each rank's own";
  int on_device = 0;
  for (const auto &matrix : public_matrices()) {
    if (matrix.at("field") == "complex" || matrix.at("rows") != matrix.at("cols")) continue;
    SCOPED_TRACE(matrix.at("file"));
    OwnedMat A;
    ok(MatrixRead(PETSC_COMM_WORLD, matrix.at("file").c_str(), A.out()));
    for (const std::string type : {"ilu", "icc", "sor", "pbjacobi"}) {
      if (type == "sor" && !ends_on_its_diagonal(A)) continue;
      on_device +=
          expect_stock_action(A, type, 1e4 * PETSC_MACHINE_EPSILON + 100 * sensitivity_of(A, type));
    }
  }
  EXPECT_GT(on_device, 0);
}

} // namespace
