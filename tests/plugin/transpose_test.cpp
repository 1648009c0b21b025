// Transposes and transposed products, beside stock PETSc.
#include "tests/plugin/support.h"

namespace {

using ProductWithAddend = PetscErrorCode(Mat, Vec, Vec, Vec);

Scalars all_transposed_products(Mat A) {
  Scalars seen;
  const auto keep = [&](Vec v) {
    for (const PetscScalar value : local_values(v)) seen.push_back(value);
  };
  for (Product *product : {MatMultTranspose, MatMultHermitianTranspose})
    keep(product_of(A, product));
  OwnedVec x, addend;
  ok(MatCreateVecs(A, addend.out(), x.out()));
  const OwnedVec z = duplicate(addend);
  fill_random(x, 1);
  fill_random(addend, 2);
  for (ProductWithAddend *product : {MatMultTransposeAdd, MatMultHermitianTransposeAdd}) {
    for (Vec result : {Vec(z), Vec(addend)}) {
      ok(product(A, x, addend, result));
      keep(result);
    }
  }
  return seen;
}

void expect_stock_transposes(PetscInt rows, PetscInt columns) {
  SCOPED_TRACE(std::to_string(rows) + " x " + std::to_string(columns));
  OwnedMat A[] = {random_mat(MATAIJ, rows, columns, 1), random_mat(MATAIJOPENCL, rows, columns, 1)};
  OwnedMat transposed[2], hermitian[2];
  for (const MatReuse reuse : {MAT_INITIAL_MATRIX, MAT_REUSE_MATRIX}) {
    expect_close(all_transposed_products(A[1]), all_transposed_products(A[0]));
    for (int i = 0; i < 2; i++) {
      ok(MatTranspose(A[i], reuse, transposed[i].out()));
      ok(MatHermitianTranspose(A[i], reuse, hermitian[i].out()));
      ok(MatScale(A[i], random_scalar(1, 1)));
    }
    expect_same_mat(transposed[1], transposed[0]);
    expect_same_mat(hermitian[1], hermitian[0]);
  }
  for (OwnedMat &matrix : A) ok(MatTranspose(matrix, MAT_INPLACE_MATRIX, matrix.out()));
  expect_same_mat(A[1], A[0]);
  expect_close(all_transposed_products(A[1]), all_transposed_products(A[0]));
}

TEST(Transposes, MatchStock) {
  for (const auto &[rows, columns] : {std::pair(300, 300), {70, 257}, {256, 20}}) {
    const Meter meter;
    expect_stock_transposes(rows, columns);
    EXPECT_GT(meter.launches(), 0U);
  }
}

TEST(Transposes, MatchStockOnTinyAndEmptyShapes) {
  for (const auto &[rows, columns] : {std::pair(3, 3), {1, 7}, {7, 1}, {4, 0}, {0, 4}, {0, 0}})
    expect_stock_transposes(rows, columns);
}

TEST(Transposes, MatchStockBelowTheSizeOfTakeover) {
  const Scalars stock = all_transposed_products(random_mat(MATAIJ, 20, 30, 1));
  const Takeover takeover(true, 1000);
  const Meter meter;
  expect_close(all_transposed_products(random_mat(MATAIJ, 20, 30, 1)), stock);
  EXPECT_EQ(meter.launches(), 0U);
}

TEST(Transposes, FollowNewValuesWithNoNewSortAndMoveOnlyTheBoundary) {
  constexpr PetscInt side = 30;
  const OwnedMat A = laplacian(MATAIJOPENCL, side);
  const OwnedVec x = product_of(A), y = product_of(A, MatMultTranspose);
  const int neighbours = (PetscGlobalRank > 0) + (PetscGlobalRank < ranks() - 1);
  ok(MatScale(A, 2));
  const Meter meter;

  ok(MatMultTranspose(A, x, y));

  // A permutation and a product for each block, and the halo's two ends.
  EXPECT_EQ(meter.launches(), neighbours ? 6U : 2U);
  EXPECT_EQ(meter.vector_transfers(), 0U);
  EXPECT_EQ(meter.halo_bytes(), sizeof(PetscScalar) * side * neighbours);
}

TEST(Transposes, AReusedOneIsNeitherSortedNorUploadedAgain) {
  const OwnedMat A = laplacian(MATAIJOPENCL, 12);
  OwnedMat T;
  ok(MatTranspose(A, MAT_INITIAL_MATRIX, T.out()));
  product_of(T);
  ok(MatScale(A, 2));
  const OwnedVec expected = product_of(A, MatMultTranspose);
  const Meter meter;

  ok(MatTranspose(A, MAT_REUSE_MATRIX, T.out()));

  EXPECT_EQ(meter.launches(), ranks() > 1 ? 6U : 1U);
  expect_same_vec(product_of(T), expected);
  EXPECT_EQ(meter.uploads(OCL_CARGO_VALUES), 0U);
}

TEST(Transposes, FollowANewPattern) {
  OwnedMat A[] = {random_mat(MATAIJ, 40, 40, 1), random_mat(MATAIJOPENCL, 40, 40, 1)};
  for (OwnedMat &matrix : A) {
    product_of(matrix, MatMultTranspose);
    ok(MatSetValue(matrix, 0, 39, 1, ADD_VALUES));
    assemble(matrix);
  }
  expect_close(all_transposed_products(A[1]), all_transposed_products(A[0]));
}

} // namespace
