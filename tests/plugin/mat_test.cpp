// Products, conversions and inherited operations, beside stock PETSc.
#include "tests/plugin/support.h"
#include "tests/support/files.h"

namespace {

void expect_stock_products(PetscInt rows, PetscInt columns, VecType vec_type) {
  SCOPED_TRACE(std::to_string(rows) + " x " + std::to_string(columns));
  Scalars seen[2];
  for (const bool ours : {false, true}) {
    const OwnedMat A = random_mat(ours ? MATAIJOPENCL : MATAIJ, rows, columns, 1);
    VecType type = ours ? vec_type : VECSTANDARD;
    const OwnedVec x = random_vec(type, columns, 2), y = random_vec(type, rows, 3),
                   z = duplicate(y);
    const auto keep = [&](Vec v) {
      for (const PetscScalar value : local_values(v)) seen[ours].push_back(value);
    };
    keep(product_of(A));
    ok(MatMultAdd(A, x, y, z));
    keep(z);
    ok(MatMultAdd(A, x, y, y));
    keep(y);
    ok(MatMultTranspose(A, y, x));
    keep(x);
    if (rows == columns) ok(MatGetDiagonal(A, z));
    keep(z);
  }
  expect_close(seen[1], seen[0]);
}

TEST(MatMult, MatchesStockWithEveryKernel) {
  for (int kind = 0; kind < OCL_SPMV_KINDS; kind++) {
    const PushedOptions options;
    options->spmv = ocl_spmv_kind(kind);
    const Meter meter;
    expect_stock_products(300, 300, VECOPENCL);
    expect_stock_products(70, 200, VECOPENCL);
    EXPECT_GT(meter.uploads(OCL_CARGO_VALUES), 0U);
    EXPECT_GE(meter.launches(), 8U);
  }
}

TEST(MatMult, MatchesStockWithHostVectors) {
  expect_stock_products(90, 90, VECSTANDARD);
}

TEST(MatMult, MatchesStockOnTinyAndEmptyShapes) {
  for (const auto &[rows, columns] : {std::pair(3, 3), {1, 7}, {7, 1}, {4, 0}, {0, 4}, {0, 0}})
    expect_stock_products(rows, columns, VECOPENCL);
}

TEST(MatMult, MovesOnlyTheBoundary) {
  constexpr PetscInt side = 30;
  const OwnedMat A = laplacian(MATAIJOPENCL, side);
  const OwnedVec x = product_of(A), y = product_of(A);
  const int neighbours = (PetscGlobalRank > 0) + (PetscGlobalRank < ranks() - 1);
  const Meter meter;

  ok(MatMult(A, x, y));
  ok(MatMultAdd(A, x, y, y));
  ok(MatGetDiagonal(A, y));

  EXPECT_EQ(meter.launches(), neighbours ? 7U : 3U);
  EXPECT_EQ(meter.vector_transfers(), 0U);
  EXPECT_EQ(meter.uploads(OCL_CARGO_VALUES), 0U);
  EXPECT_EQ(meter.halo_bytes(), 2 * sizeof(PetscScalar) * side * neighbours);
}

TEST(MatView, NamesTheKernel) {
  const ScratchDirectory scratch;
  const std::string file = scratch.path() + "/view";
  const PushedOptions pushed;
  pushed->spmv = OCL_SPMV_GRID;
  {
    const ScopedOptions options("-mat_view :" + file + ":ascii_info");
    laplacian(MATAIJOPENCL, 5);
  }
  EXPECT_EQ(read_file(file).find(": grid (") != std::string::npos, PetscGlobalRank == 0);
}

void expect_like(Mat A, const std::string &root_name, Vec product) {
  EXPECT_EQ(type_of(A), on_world(root_name));
  const Meter meter;
  expect_same_vec(product_of(A), product);
  EXPECT_EQ(meter.launches() > 0, root_name == MATAIJOPENCL);
}

TEST(MatConvert, GoesBothWaysInEveryModeAndLeavesTheSource) {
  for (const auto &[from, to] : {std::pair(MATAIJ, MATAIJOPENCL), {MATAIJOPENCL, MATAIJ}}) {
    OwnedMat A = random_mat(from, 40, 40, 1);
    const OwnedVec expected = product_of(A);
    OwnedMat B = converted(A, to);
    expect_like(B, to, expected);
    ok(MatScale(A, 2));
    ok(VecScale(expected, 2));
    ok(MatConvert(A, to, MAT_REUSE_MATRIX, B.out()));
    expect_like(B, to, expected);
    expect_like(A, from, expected);
    ok(MatConvert(A, to, MAT_INPLACE_MATRIX, A.out()));
    expect_like(A, to, expected);
  }
}

// A dense matrix with a diagonal, and one more entry in each row, which is `shift` columns further.
OwnedMat dense_with_band(PetscInt shift) {
  constexpr PetscInt size = 12;
  OwnedMat A;
  PetscInt first = 0, end = 0;
  ok(MatCreateDense(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, size, size, nullptr, A.out()));
  ok(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    ok(MatSetValue(A, row, row, 4, INSERT_VALUES));
    ok(MatSetValue(A, row, (row + shift) % size, random_scalar(1, row), INSERT_VALUES));
  }
  assemble(A);
  return A;
}

TEST(MatConvert, ReusesItsResultForAsManyEntriesInOtherPlaces) {
  OwnedMat sparse = converted(dense_with_band(1), MATAIJOPENCL);
  const OwnedMat dense = dense_with_band(2);
  ok(MatConvert(dense, MATAIJOPENCL, MAT_REUSE_MATRIX, sparse.out()));
  expect_like(sparse, MATAIJOPENCL, product_of(dense));
}

TEST(MatConvert, ReachesOtherFormatsAndComesBack) {
  OwnedMat stock = laplacian(MATAIJ, 6);
  const OwnedVec expected = product_of(stock);
  ok(MatSetType(stock, MATAIJOPENCL));
  ok(MatSetOption(stock, MAT_SYMMETRIC, PETSC_TRUE));
  for (MatType type : {MATDENSE, MATBAIJ, MATIS, MATAIJPERM, MATSHELL}) {
    SCOPED_TRACE(type);
    const OwnedMat other = converted(stock, type);
    expect_same_vec(product_of(other), expected);
    if (type != std::string(MATAIJPERM))
      expect_like(converted(other, MATAIJOPENCL), MATAIJOPENCL, expected);
  }
}

using Derivation = std::pair<const char *, std::function<PetscErrorCode(Mat, MatReuse, Mat *)>>;

// Both for a new result, and for the same one again after new values.
void expect_stock_result(const Derivation &derivation, bool stays_ours) {
  SCOPED_TRACE(derivation.first);
  Scalars seen[2];
  for (const bool ours : {false, true}) {
    const OwnedMat A = random_mat(ours ? MATAIJOPENCL : MATAIJ, 60, 60, 1);
    OwnedMat result;
    for (const MatReuse reuse : {MAT_INITIAL_MATRIX, MAT_REUSE_MATRIX}) {
      ok(MatShift(A, 1));
      ok(derivation.second(A, reuse, result.out()));
      for (const PetscScalar value : local_values(product_of(result))) seen[ours].push_back(value);
    }
    EXPECT_TRUE(!ours || !stays_ours || type_of(result) == on_world(MATAIJOPENCL));
  }
  expect_close(seen[1], seen[0]);
}

PetscErrorCode leading_rows(Mat A, MatReuse reuse, Mat *result) {
  OwnedIS set;
  PetscInt first = 0, end = 0;
  ok(MatGetOwnershipRange(A, &first, &end));
  ok(ISCreateStride(PETSC_COMM_WORLD, (end - first) / 2, first, 1, set.out()));
  return MatCreateSubMatrix(A, set, set, reuse, result);
}

TEST(MatDerived, FromOursAreOursAndFollowNewValues) {
  const PetscReal fill = 2;
  const Derivation derivations[] = {
      {"transpose", MatTranspose},
      {"submatrix", leading_rows},
      {"AA", [=](Mat A, MatReuse reuse, Mat *C) { return MatMatMult(A, A, reuse, fill, C); }},
      {"PtAP", [=](Mat A, MatReuse reuse, Mat *C) { return MatPtAP(A, A, reuse, fill, C); }},
      {"AtA",
       [=](Mat A, MatReuse reuse, Mat *C) { return MatTransposeMatMult(A, A, reuse, fill, C); }}};
  for (const Derivation &derivation : derivations) expect_stock_result(derivation, true);
}

TEST(MatDerived, ProductsWithOtherTypesWork) {
  const PetscReal fill = 2;
  const OwnedMat stock = random_mat(MATAIJ, 60, 60, 2), dense = converted(stock, MATDENSE);
  OwnedMat interlaced;
  ok(MatCreateMAIJ(random_mat(MATAIJ, 30, 15, 3), 2, interlaced.out()));
  const Derivation derivations[] = {
      {"stock",
       [&](Mat A, MatReuse reuse, Mat *C) { return MatMatMult(stock, A, reuse, fill, C); }},
      {"A dense",
       [&](Mat A, MatReuse reuse, Mat *C) { return MatMatMult(A, dense, reuse, fill, C); }},
      {"dense A",
       [&](Mat A, MatReuse reuse, Mat *C) { return MatMatMult(dense, A, reuse, fill, C); }},
      {"MAIJ",
       [&](Mat A, MatReuse reuse, Mat *C) { return MatPtAP(A, interlaced, reuse, fill, C); }}};
  for (const Derivation &derivation : derivations) expect_stock_result(derivation, false);
}

TEST(MatLifeCycle, DeviceMemoryStaysFlat) {
  const auto cycle = [] {
    const OwnedMat A = laplacian(MATAIJOPENCL, 10);
    product_of(A);
    ok(MatScale(A, 2));
    norm_of(product_of(A));
  };
  cycle();
  const ocl_counters before = ocl.counters;
  for (int i = 0; i < 20; i++) cycle();
  EXPECT_EQ(ocl.counters.bytes_in_use, before.bytes_in_use);
  EXPECT_EQ(ocl.counters.bytes_held, before.bytes_held);
}

} // namespace
