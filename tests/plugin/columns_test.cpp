// The columns of a denseopencl matrix stay on the device, and the host never sees a stale one.
#include "tests/plugin/support.h"

namespace columns {
namespace {

constexpr PetscInt side = 6, size = side * side;

OwnedMat random_columns(MatType type, PetscInt rows, PetscInt count, uint64_t seed = 1) {
  OwnedMat B;
  ok(MatCreate(PETSC_COMM_WORLD, B.out()));
  ok(MatSetSizes(B, PETSC_DECIDE, PETSC_DECIDE, rows, count));
  ok(MatSetType(B, type));
  ok(MatSetUp(B));
  PetscInt first = 0, end = 0;
  ok(MatGetOwnershipRange(B, &first, &end));
  for (PetscInt i = first; i < end; i++)
    for (PetscInt j = 0; j < count; j++)
      ok(MatSetValue(B, i, j, random_scalar(seed, i * count + j), INSERT_VALUES));
  assemble(B);
  return B;
}

OwnedMat times(Mat A, Mat B) {
  OwnedMat C;
  ok(MatMatMult(A, B, MAT_INITIAL_MATRIX, 2, C.out()));
  return C;
}

void multiply_into(Mat A, Mat B, Mat C) {
  ok(MatMatMult(A, B, MAT_REUSE_MATRIX, 2, &C));
}

Scalars values_of(Mat A) {
  return local_rows(A).values;
}

TEST(Columns, AProductReadsTheMatrixOnceForEightAndExchangesOneHalo) {
  const OwnedMat stock = laplacian(MATAIJ, side), A = converted(stock, MATAIJOPENCL);
  for (const PetscInt count : {8, 11, 32}) {
    const OwnedMat B = random_columns(MATDENSEOPENCL, size, count);
    const OwnedMat C = times(A, B), D = times(A, C);
    const Meter meter;
    multiply_into(A, B, C);
    multiply_into(A, C, D);
    const uint64_t batches = (uint64_t(count) + 7) / 8, is_parallel = ranks() > 1;
    EXPECT_EQ(meter.launches(), 2 * batches * (1 + 2 * is_parallel));
    EXPECT_EQ(meter.halo_transfers(), 4 * is_parallel);
    EXPECT_EQ(meter.vector_transfers(), 0U);
    EXPECT_EQ(meter.allocations_and_builds(), 0U);
    expect_same_mat(D, times(stock, times(stock, random_columns(MATDENSE, size, count))));
  }
}

TEST(Columns, ARepeatedProductOfSeveralPanelsAllocatesNothing) {
  const PetscInt count = 43; // a whole panel, and then a narrower one
  const OwnedMat stock = laplacian(MATAIJ, side), A = converted(stock, MATAIJOPENCL);
  const OwnedMat B = random_columns(MATDENSEOPENCL, size, count), C = times(A, B);
  const Meter meter;
  multiply_into(A, B, C);
  EXPECT_GT(meter.launches(), 0U);
  EXPECT_EQ(meter.allocations(), 0U);
  expect_same_mat(C, times(stock, random_columns(MATDENSE, size, count)));
}

TEST(Columns, AReusedProductRefusesAnotherNumberOfColumns) {
  const OwnedMat A = laplacian(MATAIJOPENCL, side);
  const OwnedMat narrow = random_columns(MATDENSEOPENCL, size, 2),
                 wide = random_columns(MATDENSEOPENCL, size, 3);
  OwnedMat C = times(A, narrow);
  EXPECT_NE(error_of([&] { return MatMatMult(A, wide, MAT_REUSE_MATRIX, PETSC_DEFAULT, C.out()); }),
            "");
}

TEST(Columns, ProductsMatchStockForAnyShape) {
  for (const auto &[rows, inner, count] :
       {std::tuple{2, 2, 3}, {40, 25, 1}, {25, 40, 9}, {30, 30, 35}, {3, 9000, 2}}) {
    OwnedMat stock = random_mat(MATAIJ, rows, inner, 1);
    if (inner > 1000) stock = converted(random_columns(MATDENSE, rows, inner), MATAIJ); // long rows
    const OwnedMat A = converted(stock, MATAIJOPENCL);
    const OwnedMat expected = times(stock, random_columns(MATDENSE, inner, count));
    for (const MatType type : {MATDENSE, MATDENSEOPENCL}) {
      const Meter meter;
      const OwnedMat found = times(A, random_columns(type, inner, count));
      EXPECT_GT(meter.launches_of_all_ranks(), 0U);
      expect_close(values_of(found), values_of(expected));
    }
  }
}

TEST(Columns, ABlockedMatrixMultipliesThemUnderTakeover) {
  const OwnedMat stock = laplacian(MATAIJ, side);
  const OwnedMat expected = times(stock, random_columns(MATDENSE, size, 3));
  const Takeover takeover;
  const OwnedMat A = converted(stock, MATBAIJ), B = random_columns(MATDENSEOPENCL, size, 3);
  const OwnedMat C = times(A, B);
  const Meter meter;
  multiply_into(A, B, C);
  EXPECT_GT(meter.launches(), 0U);
  EXPECT_EQ(meter.vector_transfers(), 0U);
  expect_close(values_of(C), values_of(expected));
}

TEST(Columns, StayOnTheDeviceInASolve) {
  const std::string factor = ranks() > 1 ? "bjacobi" : "ilu";
  const std::string multigrid = "gamg -pc_gamg_coarse_eq_limit 10 -mg_levels_pc_type jacobi "
                                "-mg_levels_ksp_type richardson -mg_coarse_pc_type jacobi";
  for (const std::string &options :
       {std::string("-ksp_type preonly"), std::string("-ksp_type cg -ksp_max_it 4"),
        "-ksp_type preonly -pc_type " + factor, "-ksp_type gmres -ksp_max_it 3 -pc_type " + factor,
        "-ksp_type preonly -pc_type " + multigrid}) {
    SCOPED_TRACE(options);
    Scalars seen[2];
    for (const bool ours : {false, true}) {
      const MatType type = ours ? MATDENSEOPENCL : MATDENSE;
      const OwnedMat A = laplacian(ours ? MATAIJOPENCL : MATAIJ, side);
      const OwnedMat B = random_columns(type, size, 3), X = random_columns(type, size, 3, 2);
      const OwnedMat R = times(A, X);
      const OwnedKSP ksp = solver(A, options);
      ok(KSPMatSolve(ksp, B, X));
      const Meter meter;
      multiply_into(A, X, R);
      ok(KSPMatSolve(ksp, R, X));
      EXPECT_EQ(meter.launches() > 3, ours);
      EXPECT_EQ(meter.vector_transfers(), 0U);
      seen[ours] = values_of(X);
    }
    expect_close(seen[1], seen[0], PETSC_SQRT_MACHINE_EPSILON);
  }
}

// A use of C = A B, which is on the device alone when it begins. It returns what it saw.
struct Use {
  const char *name;
  std::function<Scalars(Mat A, Mat B, Mat C)> run;
  bool is_sequential = false;
};

Mat local_matrix(Mat C) {
  Mat local = nullptr;
  ok(MatDenseGetLocalMatrix(C, &local));
  return local;
}

OwnedIS every_other_row(Mat C) {
  PetscInt first = 0, end = 0;
  OwnedIS set;
  ok(MatGetOwnershipRange(C, &first, &end));
  ok(ISCreateStride(PETSC_COMM_WORLD, (end - first) / 2, first, 2, set.out()));
  return set;
}

Scalars solve_in_place(Mat C, const std::function<PetscErrorCode()> &factor) {
  const OwnedVec b = random_vec(VECSTANDARD, size, 1), x = duplicate(b);
  ok(factor());
  ok(MatSolve(C, b, x));
  return local_values(x);
}

// The second product has new operands, and the third new values in the same ones.
Scalars multiply_on_host(Mat A, Mat B, Mat C, MatType type, bool is_local, bool dense_first) {
  const auto part = [&](Mat dense) { return is_local ? local_matrix(dense) : dense; };
  PetscInt rows = 0, columns = 0;
  ok(MatGetSize(part(C), &rows, &columns));
  const PetscInt order = dense_first ? columns : rows;
  OwnedMat S, product;
  ok(MatCreate(PetscObjectComm(PetscObject(part(C))), S.out()));
  ok(MatSetSizes(S, PETSC_DECIDE, PETSC_DECIDE, order, order));
  ok(MatSetType(S, type));
  ok(MatSetUp(S));
  assemble(S);
  ok(MatShift(S, 3));
  const OwnedMat D = times(A, C);
  Scalars seen;
  for (const auto &[from, to] : {std::pair{B, C}, {C, Mat(D)}, {B, Mat(D)}}) {
    multiply_into(A, from, to);
    ok(MatMatMult(dense_first ? part(to) : S, dense_first ? S : part(to),
                  Mat(product) ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX, 2, product.out()));
    for (const PetscScalar value : values_of(product)) seen.push_back(value);
  }
  return seen;
}

Use product_use(const char *name, MatType type, bool is_local, bool dense_first) {
  return {
      name,
      [=](Mat A, Mat B, Mat C) { return multiply_on_host(A, B, C, type, is_local, dense_first); },
      !is_local};
}

std::vector<Use> stock_readers() {
  return {{"product with a Vec", [](Mat, Mat, Mat C) { return every_product_of(C); }},
          {"duplicate",
           [](Mat, Mat, Mat C) {
             OwnedMat copy;
             ok(MatDuplicate(C, MAT_COPY_VALUES, copy.out()));
             return values_of(copy);
           }},
          {"conversion", [](Mat, Mat, Mat C) { return every_product_of(converted(C, MATAIJ)); }},
          {"conversion of the local matrix",
           [](Mat, Mat, Mat C) {
             PetscReal norm = 0;
             ok(MatNorm(converted(local_matrix(C), MATSEQAIJ), NORM_FROBENIUS, &norm));
             return Scalars{norm};
           }},
          {"submatrix",
           [](Mat, Mat, Mat C) {
             OwnedMat part;
             ok(MatCreateSubMatrix(C, every_other_row(C), every_other_row(C), MAT_INITIAL_MATRIX,
                                   part.out()));
             return values_of(part);
           }},
          {"submatrices", [](Mat, Mat, Mat C) {
             OwnedIS owned;
             Mat *parts = nullptr;
             ok(ISCreateStride(PETSC_COMM_SELF, size / 2, 0, 2, owned.out()));
             const IS set = owned;
             ok(MatCreateSubMatrices(C, 1, &set, &set, MAT_INITIAL_MATRIX, &parts));
             Scalars seen = values_of(parts[0]);
             ok(MatDestroySubMatrices(1, &parts));
             return seen;
           }}};
}

std::vector<Use> stock_solvers_and_products() {
  return {{"SOR",
           [](Mat, Mat, Mat C) {
             const OwnedVec b = random_vec(VECSTANDARD, size, 1), x = duplicate(b);
             ok(VecSet(x, 0));
             ok(MatSOR(C, b, 1, SOR_FORWARD_SWEEP, 0, 1, 1, x));
             return local_values(x);
           },
           true},
          {"LU",
           [](Mat, Mat, Mat C) {
             return solve_in_place(C, [&] { return MatLUFactor(C, nullptr, nullptr, nullptr); });
           },
           true},
          {"Cholesky",
           [](Mat, Mat, Mat C) {
             return solve_in_place(C, [&] { return MatCholeskyFactor(C, nullptr, nullptr); });
           },
           true},
          {"QR",
           [](Mat, Mat, Mat C) {
             return solve_in_place(C, [&] { return MatQRFactor(C, nullptr, nullptr); });
           },
           true},
          product_use("BAIJ times it", MATBAIJ, false, false),
          product_use("SBAIJ times it", MATSBAIJ, false, false),
          product_use("it times AIJ", MATAIJ, false, true),
          product_use("BAIJ times the local matrix", MATBAIJ, true, false),
          product_use("SBAIJ times the local matrix", MATSBAIJ, true, false),
          product_use("the local matrix times AIJ", MATAIJ, true, true)};
}

Scalars first_local_column(Mat C, const PetscScalar array[]) {
  PetscInt rows = 0;
  ok(MatGetLocalSize(C, &rows, nullptr));
  return {array, array + rows};
}

std::vector<Use> programs_accesses() {
  return {{"change on the host", [](Mat, Mat, Mat C) { return ok(MatShift(C, 2)), Scalars{1}; }},
          {"zero",
           [](Mat, Mat, Mat C) { return ok(MatZeroEntries(C)), ok(MatShift(C, 2)), Scalars{1}; }},
          {"transpose in place",
           [](Mat, Mat, Mat C) { return ok(MatTranspose(C, MAT_INPLACE_MATRIX, &C)), Scalars{1}; }},
          {"pointer held across a product",
           [](Mat A, Mat B, Mat C) {
             const PetscScalar *array = nullptr;
             ok(MatDenseGetArrayRead(C, &array));
             multiply_into(A, times(A, B), C);
             Scalars seen = first_local_column(C, array);
             ok(MatDenseRestoreArrayRead(C, &array));
             return seen;
           }},
          {"Vec on a restored pointer",
           [](Mat A, Mat B, Mat C) {
             PetscScalar *array = nullptr;
             OwnedVec alias;
             ok(MatDenseGetArray(C, &array));
             ok(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, 3, array, alias.out()));
             ok(MatDenseRestoreArray(C, &array));
             multiply_into(A, times(A, B), C);
             ok(VecScale(alias, 2));
             return local_values(alias);
           }},
          {"placed array", [](Mat A, Mat B, Mat C) {
             Scalars array(size_t(size) * size);
             ok(MatDensePlaceArray(C, array.data()));
             multiply_into(A, times(A, B), C);
             Scalars seen = array;
             ok(MatDenseResetArray(C));
             return seen;
           }}};
}

std::vector<Use> programs_views() {
  return {{"view",
           [](Mat A, Mat, Mat C) {
             Mat view = nullptr;
             ok(MatDenseGetSubMatrix(C, PETSC_DECIDE, PETSC_DECIDE, 2, 5, &view));
             ok(MatScale(view, 5));
             Scalars seen = values_of(times(A, view));
             ok(MatDenseRestoreSubMatrix(C, &view));
             return seen;
           }},
          {"norms of columns",
           [](Mat, Mat, Mat C) {
             Scalars seen;
             for (const PetscInt j : {0, 1}) {
               Vec column = nullptr;
               ok(MatDenseGetColumnVecRead(C, j, &column));
               seen.push_back(norm_of(column));
               ok(MatDenseRestoreColumnVecRead(C, j, &column));
             }
             return seen;
           }},
          {"column and matrix side by side", [](Mat, Mat, Mat C) {
             Vec column = nullptr;
             ok(MatDenseGetColumnVec(C, 1, &column));
             ok(VecScale(column, 2));
             Scalars seen = values_of(C);
             ok(VecScale(column, 3));
             ok(MatScale(C, 5));
             ok(VecShift(column, 1));
             for (const PetscScalar value : local_values(column)) seen.push_back(value);
             ok(MatDenseRestoreColumnVec(C, 1, &column));
             return seen;
           }}};
}

// Afterwards the device must also have what the use has left in C.
void expect_stock_results(const std::vector<Use> &uses) {
  for (const Use &use : uses) {
    if (use.is_sequential && ranks() > 1) continue;
    SCOPED_TRACE(use.name);
    Scalars seen[2];
    for (const bool ours : {false, true}) {
      const OwnedMat A = laplacian(ours ? MATAIJOPENCL : MATAIJ, side);
      const OwnedMat B = random_columns(ours ? MATDENSEOPENCL : MATDENSE, size, size);
      ok(MatZeroEntries(B));
      ok(MatShift(B, 2));
      const OwnedMat C = times(A, times(A, B));
      const Meter meter;
      multiply_into(A, B, C);
      EXPECT_EQ(meter.launches() > 0, ours);
      EXPECT_EQ(meter.vector_transfers(), 0U);
      seen[ours] = use.run(A, B, C);
      MatFactorType factor = MAT_FACTOR_NONE;
      ok(MatGetFactorType(C, &factor));
      if (factor != MAT_FACTOR_NONE) continue;
      for (const PetscScalar value : values_of(times(A, C))) seen[ours].push_back(value);
    }
    expect_close(seen[1], seen[0]);
  }
}

TEST(Columns, ReachEveryStockFunctionThatReadsTheArrayDirectly) {
  expect_stock_results(stock_readers());
  expect_stock_results(stock_solvers_and_products());
}

TEST(Columns, FollowWhatTheProgramDoesToTheArray) {
  expect_stock_results(programs_accesses());
  expect_stock_results(programs_views());
}

TEST(Columns, AProductOnTheHostFillsTheProgramsArray) {
  if (ranks() > 1) GTEST_SKIP() << "only a sequential result would lose its array";
  const OwnedMat A = laplacian(MATAIJ, side), B = random_columns(MATDENSEOPENCL, size, 1);
  const OwnedMat C = random_columns(MATDENSEOPENCL, size, 1);
  Scalars array(size);
  ok(MatSeqDenseSetPreallocation(C, array.data()));
  multiply_into(A, B, C);
  EXPECT_EQ(type_of(C), MATSEQDENSEOPENCL);
  expect_close(array, values_of(times(A, B)));
}

TEST(Columns, AreHandedOutOneAtATime) {
  const OwnedMat B = random_columns(MATDENSEOPENCL, size, 2);
  Vec first = nullptr, second = nullptr;
  ok(MatDenseGetColumnVec(B, 0, &first));
  EXPECT_NE(error_of([&] { return MatDenseGetColumnVec(B, 1, &second); }).find("is in use"),
            std::string::npos);
  ok(MatDenseRestoreColumnVec(B, 0, &first));
}

} // namespace
} // namespace columns
