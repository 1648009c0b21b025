// No change that is made on the host may be missed.
#include "tests/plugin/support.h"

#include <petsc/private/petscimpl.h>

namespace {

constexpr PetscInt mat_size = 45;

using Change = std::pair<const char *, void (*)(Mat)>;

PetscInt first_row(Mat A) {
  PetscInt first = 0;
  ok(MatGetOwnershipRange(A, &first, nullptr));
  return first;
}

// The whole of a sequential matrix.
Mat block_of(Mat A, bool diagonal) {
  Mat blocks[2] = {A, A};
  if (ranks() > 1) ok(MatMPIAIJGetSeqAIJ(A, &blocks[1], &blocks[0], nullptr));
  return blocks[diagonal];
}

void set_value(Mat A, PetscInt row, PetscInt column) {
  ok(MatSetValue(A, row, column, 3, ADD_VALUES));
  assemble(A);
}

void edit_array(Mat A) {
  PetscScalar *values = nullptr;
  ok(MatSeqAIJGetArray(block_of(A, false), &values));
  values[0] = 9;
  ok(MatSeqAIJRestoreArray(block_of(A, false), &values));
}

void edit_and_raise_state(Mat A) {
  PetscScalar *values = nullptr;
  for (const bool diagonal : {false, true}) {
    ok(MatSeqAIJGetCSRAndMemType(block_of(A, diagonal), nullptr, nullptr, &values, nullptr));
    values[0] = 9;
  }
  ok(PetscObjectStateIncrease(reinterpret_cast<PetscObject>(A)));
}

void store_and_retrieve(Mat A) {
  ok(MatSetOption(A, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
  ok(MatStoreValues(A));
  ok(MatScale(A, 2));
  product_of(A);
  ok(MatRetrieveValues(A));
}

void from_duplicate(Mat A, bool copies) {
  OwnedMat B;
  ok(MatDuplicate(A, MAT_COPY_VALUES, B.out()));
  ok(MatShift(B, 1));
  ok(copies ? MatCopy(B, A, SAME_NONZERO_PATTERN) : MatAXPY(A, 2, B, SAME_NONZERO_PATTERN));
}

void zero_rows(Mat A, decltype(MatZeroRows) zero) {
  const PetscInt row = first_row(A) + 4;
  ok(zero(A, 1, &row, 2, nullptr, nullptr));
}

// The same number of entries each time, in other columns.
void preallocate_coo_twice(Mat A) {
  for (const PetscInt shift : {17, 31}) {
    PetscInt rows[] = {first_row(A), first_row(A) + 1};
    PetscInt columns[] = {(rows[0] + shift) % mat_size, rows[1]};
    const PetscScalar values[] = {1, 2};
    ok(MatSetPreallocationCOO(A, 2, rows, columns));
    ok(MatSetValuesCOO(A, values, INSERT_VALUES));
    product_of(A);
  }
}

void preallocate_twice(Mat A) {
  for (const PetscInt shift : {17, 31}) {
    ok(MatSeqAIJSetPreallocation(A, 2, nullptr));
    ok(MatMPIAIJSetPreallocation(A, 2, nullptr, 2, nullptr));
    set_value(A, first_row(A), (first_row(A) + shift) % mat_size);
    product_of(A);
  }
}

void new_entry_on_one_rank(Mat A) {
  ok(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  for (PetscInt column = 1; PetscGlobalRank == 0 && column < mat_size; column++)
    ok(MatSetValue(A, 0, column, 1, ADD_VALUES));
  assemble(A);
}

void add_other_pattern(Mat A) {
  ok(MatAXPY(A, 2, random_mat(MATAIJ, mat_size, mat_size, 5), DIFFERENT_NONZERO_PATTERN));
}

std::vector<Change> value_changes() {
  return {{"set value", [](Mat A) { set_value(A, 0, 0); }},
          {"scale", [](Mat A) { ok(MatScale(A, 3)); }},
          {"shift", [](Mat A) { ok(MatShift(A, 3)); }},
          {"zero", [](Mat A) { ok(MatZeroEntries(A)); }},
          {"diagonal set", [](Mat A) { ok(MatDiagonalSet(A, product_of(A), INSERT_VALUES)); }},
          {"diagonal scale", [](Mat A) { ok(MatDiagonalScale(A, product_of(A), product_of(A))); }},
          {"zero rows and columns", [](Mat A) { zero_rows(A, MatZeroRowsColumns); }},
          {"axpy", [](Mat A) { from_duplicate(A, false); }},
          {"copy", [](Mat A) { from_duplicate(A, true); }},
          {"imaginary part", [](Mat A) { ok(MatImaginaryPart(A)); }},
          {"through a block", [](Mat A) { ok(MatScale(block_of(A, true), 3)); }},
          {"through the array", edit_array},
          {"state raised by hand", edit_and_raise_state},
          {"retrieve values", store_and_retrieve}};
}

std::vector<Change> pattern_changes() {
  return {{"new entry", new_entry_on_one_rank},
          {"zero rows", [](Mat A) { zero_rows(A, MatZeroRows); }},
          {"transpose", [](Mat A) { ok(MatTranspose(A, MAT_INPLACE_MATRIX, &A)); }},
          {"axpy", add_other_pattern},
          {"axpy, then retrieve", [](Mat A) { add_other_pattern(A), store_and_retrieve(A); }},
          {"coo", preallocate_coo_twice},
          {"preallocation", preallocate_twice}};
}

void expect_seen(const Change &change, bool keeps_pattern) {
  SCOPED_TRACE(change.first);
  const OwnedMat stock = random_mat(MATAIJ, mat_size, mat_size, 1);
  const OwnedMat ours = random_mat(MATAIJOPENCL, mat_size, mat_size, 1);
  const OwnedVec diagonal = product_of(ours), stock_diagonal = product_of(stock);
  const Meter meter;

  change.second(stock);
  change.second(ours);

  ok(MatGetDiagonal(ours, diagonal));
  ok(MatGetDiagonal(stock, stock_diagonal));
  expect_same_vec(diagonal, stock_diagonal);
  expect_same_vec(product_of(ours), product_of(stock));
  EXPECT_EQ(type_of(ours), on_world(MATAIJOPENCL));
  EXPECT_TRUE(!keeps_pattern || meter.uploads(OCL_CARGO_PATTERN) == 0);
}

TEST(MatChanges, NewValuesAreSeenAndUploadedAlone) {
  for (const ocl_spmv_kind kind : {OCL_SPMV_MESH, OCL_SPMV_AUTO}) {
    const PushedOptions options;
    options->spmv = kind;
    for (const Change &change : value_changes()) expect_seen(change, true);
  }
}

TEST(MatChanges, NewPatternsAreSeen) {
  for (const Change &change : pattern_changes()) expect_seen(change, false);
}

TEST(MatChanges, AMatrixFactoredInPlaceSolves) {
  if (ranks() > 1) GTEST_SKIP() << "PETSc factors in place on one rank only";
  const OwnedMat A = random_mat(MATAIJOPENCL, mat_size, mat_size, 1);
  const OwnedVec b = product_of(A), x = duplicate(b);
  OwnedIS rows, columns;
  MatFactorInfo info;
  ok(MatFactorInfoInitialize(&info));
  info.fill = 2;
  ok(MatGetOrdering(A, MATORDERINGNATURAL, rows.out(), columns.out()));
  ok(MatLUFactor(A, rows, columns, &info));
  ok(MatSolve(A, b, x));
  expect_same_vec(x, random_vec(VECSTANDARD, mat_size, 7));
}

} // namespace
