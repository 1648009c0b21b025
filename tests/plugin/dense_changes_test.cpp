// Dense matrices lend their array in more ways than sparse ones, and none of them may be missed.
#include "tests/plugin/mutators.h"

namespace mutators {
namespace {

size_t local_count_of(Mat A) {
  return size_t(local_size_of(A)) * size_t(size_of(A));
}

Scalars random_scalars(size_t count) {
  Scalars values(count);
  for (size_t i = 0; i < count; i++) values[i] = random_scalar(5, PetscInt(i));
  return values;
}

template <auto get, auto restore> void write_dense_array(Mat A) {
  const Scalars values = random_scalars(local_count_of(A));
  PetscScalar *array = nullptr;
  ok(get(A, &array));
  std::copy(values.begin(), values.end(), array);
  ok(restore(A, &array));
}

void write_column(Mat A) {
  PetscScalar *column = nullptr;
  ok(MatDenseGetColumn(A, 1, &column));
  std::fill_n(column, local_size_of(A), 3);
  ok(MatDenseRestoreColumn(A, &column));
}

template <auto get, auto restore> void write_column_vector(Mat A) {
  Vec column = nullptr;
  ok(get(A, 1, &column));
  ok(VecSet(column, 3));
  ok(restore(A, 1, &column));
}

// PETSc creates the view the first time, and moves it the second time.
void write_views(Mat A) {
  for (const PetscInt first : {0, 2}) {
    Mat view = nullptr;
    product_of(A);
    ok(MatDenseGetSubMatrix(A, PETSC_DECIDE, PETSC_DECIDE, first, first + 2, &view));
    ok(MatScale(view, 5));
    ok(MatDenseRestoreSubMatrix(A, &view));
  }
}

void write_local_matrix(Mat A) {
  Mat local = nullptr;
  ok(MatDenseGetLocalMatrix(A, &local));
  ok(MatScale(local, 3));
}

void place_array(Trial &trial) {
  const OwnedMat A = trial.matrix();
  Scalars values = random_scalars(local_count_of(A));
  trial.observe(A, [&] { ok(MatDensePlaceArray(A, values.data())); });
  ok(MatDenseResetArray(A));
}

void write_placed_array(Trial &trial) {
  const OwnedMat A = trial.matrix();
  Scalars values = random_scalars(local_count_of(A));
  ok(MatDensePlaceArray(A, values.data()));
  trial.observe(A, [&] { values[1] = 9; });
  ok(MatDenseResetArray(A));
}

void reset_array(Trial &trial) {
  const OwnedMat A = trial.matrix();
  Scalars values = random_scalars(local_count_of(A));
  ok(MatDensePlaceArray(A, values.data()));
  trial.observe(A, [&] { ok(MatDenseResetArray(A)); });
}

void replace_array(Mat A) {
  const Scalars values = random_scalars(local_count_of(A));
  PetscScalar *array = nullptr;
  ok(PetscMalloc1(values.size(), &array));
  std::copy(values.begin(), values.end(), array);
  ok(MatDenseReplaceArray(A, array));
}

// Only a matrix on the program's array can change its leading dimension.
void set_leading_dimension(Trial &trial) {
  const OwnedMat A = trial.matrix();
  Scalars values = random_scalars(2 * local_count_of(A));
  ok(MatSeqDenseSetPreallocation(A, values.data()));
  ok(MatMPIDenseSetPreallocation(A, values.data()));
  trial.observe(A, [&] { ok(MatDenseSetLDA(A, local_size_of(A) + 1)); });
}

void solve_into(Mat X) {
  const OwnedMat A = create(MATDENSE, 1, 2, Pattern::FIRST);
  ok(MatLUFactor(A, nullptr, nullptr, nullptr));
  ok(MatMatSolve(A, sibling(X, 3), X));
}

// Stock's product would give the result a stock type.
void multiply_into(Mat C) {
  const MatType sparse = type_of(C).find("opencl") == std::string::npos ? MATAIJ : MATAIJOPENCL;
  ok(MatMatMult(create(sparse, 1, 2, Pattern::FIRST), sibling(C, 3), MAT_REUSE_MATRIX, 1, &C));
}

std::vector<Mutator> dense_changes() {
  return {{"array", DENSE, edit(write_dense_array<MatDenseGetArray, MatDenseRestoreArray>)},
          {"array to write", DENSE,
           edit(write_dense_array<MatDenseGetArrayWrite, MatDenseRestoreArrayWrite>)},
          {"column", DENSE, edit(write_column)},
          {"column vector", DENSE,
           edit(write_column_vector<MatDenseGetColumnVec, MatDenseRestoreColumnVec>)},
          {"column vector to write", DENSE,
           edit(write_column_vector<MatDenseGetColumnVecWrite, MatDenseRestoreColumnVecWrite>)},
          {"views", DENSE, edit(write_views)},
          {"local matrix", DENSE, edit(write_local_matrix)},
          {"place array", DENSE | NEW_ARRAY | EXPOSES, place_array},
          {"write to a placed array", DENSE | EXPOSES, write_placed_array},
          {"reset array", DENSE | NEW_ARRAY | EXPOSES, reset_array},
          {"replace array", DENSE | NEW_ARRAY | EXPOSES, edit(replace_array)},
          {"leading dimension", DENSE | NEW_ARRAY | EXPOSES, set_leading_dimension},
          {"solution", DENSE | ONE_RANK, edit(solve_into)},
          // The pattern that is uploaded is that of the sparse operand.
          {"product", DENSE | NEW_PATTERN, edit(multiply_into)}};
}

INSTANTIATE_TEST_SUITE_P(DenseArrays, Mutators, testing::ValuesIn(cases_of(dense_changes())),
                         name_of_case);

} // namespace
} // namespace mutators
