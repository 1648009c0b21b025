// With MAT_REUSE_MATRIX, PETSc writes into a result that may already have a copy on the device.
#include "tests/plugin/mutators.h"

#include <numeric>

namespace mutators {
namespace {

// MatCreateSubMatrices() wants its list back, and the other calls make one matrix.
class Derived {
public:
  Derived() = default;
  Derived(const Derived &) = delete;
  Derived &operator=(const Derived &) = delete;
  ~Derived() {
    EXPECT_EQ(MatDestroySubMatrices(list_ ? 1 : 0, &list_), PETSC_SUCCESS);
  }
  operator Mat() const {
    return list_ ? list_[0] : Mat(single_);
  }
  Mat *out() {
    return single_.out();
  }
  Mat **list() {
    return &list_;
  }

private:
  OwnedMat single_;
  Mat *list_ = nullptr;
};

using Derive = void (*)(Mat source, MatReuse reuse, Derived &result);

std::function<void(Trial &)> after_new_values(Derive derive) {
  return [=](Trial &trial) {
    const OwnedMat source = trial.matrix();
    Derived result;
    derive(source, MAT_INITIAL_MATRIX, result);
    trial.observe(result, [&] {
      fill(source, 2, Pattern::FIRST);
      derive(source, MAT_REUSE_MATRIX, result);
    });
  };
}

std::function<void(Trial &)> from_moved_pattern(Derive derive) {
  return [=](Trial &trial) {
    const OwnedMat source = trial.matrix(), moved = sibling(source, 2, Pattern::MOVED);
    Derived result;
    derive(source, MAT_INITIAL_MATRIX, result);
    trial.observe(result, [&] { derive(moved, MAT_REUSE_MATRIX, result); });
  };
}

OwnedIS range(MPI_Comm comm, PetscInt first, PetscInt count) {
  OwnedIS indices;
  ok(ISCreateStride(comm, count, first, 1, indices.out()));
  return indices;
}

void submatrix_by_range(Mat A, MatReuse reuse, Derived &result) {
  const OwnedIS own = range(PETSC_COMM_WORLD, first_row_of(A), local_size_of(A));
  // Given the same set for rows and columns, PETSc may hand back the matrix itself.
  const OwnedIS columns = range(PETSC_COMM_WORLD, first_row_of(A), local_size_of(A));
  ok(MatCreateSubMatrix(A, own, columns, reuse, result.out()));
}

// PETSc takes another path for indices that are not a range.
void submatrix_by_list(Mat A, MatReuse reuse, Derived &result) {
  const OwnedIS own = range(PETSC_COMM_WORLD, first_row_of(A), local_size_of(A));
  ok(ISToGeneral(own));
  ok(MatCreateSubMatrix(A, own, own, reuse, result.out()));
}

// Each rank takes the rows of the next.
void redistributed_submatrix(Mat A, MatReuse reuse, Derived &result) {
  const PetscInt count = local_size_of(A);
  const OwnedIS next = range(PETSC_COMM_WORLD, (first_row_of(A) + count) % size_of(A), count);
  ok(MatCreateSubMatrix(A, next, next, reuse, result.out()));
}

// The source stays as it is, and the same number of entries comes from other rows of it.
void sliding_window(Mat A, MatReuse reuse, Derived &result) {
  const PetscInt size = block_size_of(A), first = reuse == MAT_REUSE_MATRIX ? 4 : 1;
  ok(MatCreateSubMatrix(A, range(PETSC_COMM_WORLD, first * size, 2 * size),
                        range(PETSC_COMM_WORLD, 0, size_of(A)), reuse, result.out()));
}

void sequential_part(Mat A, PetscInt first, PetscInt count, MatReuse reuse, Derived &result) {
  OwnedIS part = range(PETSC_COMM_SELF, first, count);
  ok(MatCreateSubMatrices(A, 1, part.out(), part.out(), reuse, result.list()));
}

void own_part(Mat A, MatReuse reuse, Derived &result) {
  sequential_part(A, first_row_of(A), local_size_of(A), reuse, result);
}

void overlapping_part(Mat A, MatReuse reuse, Derived &result) {
  sequential_part(A, 0, size_of(A) - block_size_of(A), reuse, result);
}

// PETSc has a separate function for gathering the whole of an AIJ matrix on each rank.
void whole_on_each_rank(Mat A, MatReuse reuse, Derived &result) {
  sequential_part(A, 0, size_of(A), reuse, result);
}

template <auto derive> void unary(Mat A, MatReuse reuse, Derived &result) {
  ok(derive(A, reuse, result.out()));
}

void transpose_of_another(Mat A, MatReuse reuse, Derived &result) {
  if (reuse == MAT_REUSE_MATRIX) ok(MatTransposeSetPrecursor(A, result));
  ok(MatTranspose(A, reuse, result.out()));
}

template <auto multiply> void binary(Mat A, MatReuse reuse, Derived &result) {
  ok(multiply(A, A, reuse, 2, result.out()));
}

void cube(Mat A, MatReuse reuse, Derived &result) {
  ok(MatMatMatMult(A, A, A, reuse, 2, result.out()));
}

void kronecker_square(Mat A, MatReuse reuse, Derived &result) {
  ok(MatSeqAIJKron(A, A, reuse, result.out()));
  if (reuse == MAT_INITIAL_MATRIX) assemble(result);
}

void redundant(Mat A, MatReuse reuse, Derived &result) {
  ok(MatCreateRedundantMatrix(A, ranks(), MPI_COMM_NULL, reuse, result.out()));
}

void merged_local_rows(Mat A, MatReuse reuse, Derived &result) {
  ok(MatMPIAIJGetLocalMatMerge(A, reuse, nullptr, result.out()));
}

void condensed_local_rows(Mat A, MatReuse reuse, Derived &result) {
  ok(MatMPIAIJGetLocalMatCondensed(A, reuse, nullptr, nullptr, result.out()));
}

void concatenated(Mat A, MatReuse reuse, Derived &result) {
  Derived rows;
  OwnedIS own = range(PETSC_COMM_SELF, first_row_of(A), local_size_of(A));
  OwnedIS all = range(PETSC_COMM_SELF, 0, size_of(A));
  ok(MatCreateSubMatrices(A, 1, own.out(), all.out(), MAT_INITIAL_MATRIX, rows.list()));
  ok(MatCreateMPIMatConcatenateSeqMat(PETSC_COMM_WORLD, rows, local_size_of(A), reuse,
                                      result.out()));
}

// The result shares its diagonal block with the source.
void block_of_several_ranks(Mat A, MatReuse reuse, Derived &result) {
  ok(MatGetMultiProcBlock(A, PETSC_COMM_WORLD, reuse, result.out()));
}

// The name that a program would give for the type of A.
MatType family_of(Mat A) {
  for (MatType family : {MATDENSE, MATBAIJ})
    if (type_of(A).find(family) != std::string::npos) return family;
  return MATAIJ;
}

OwnedMat source_for(Mat A, MatType type, Pattern pattern) {
  const OwnedMat entries = create(MATAIJ, block_size_of(A), 2, pattern);
  if (std::string(type) != MATNEST) return converted(entries, type);
  OwnedMat nest;
  Mat only_block = entries;
  ok(MatCreateNest(PETSC_COMM_WORLD, 1, nullptr, 1, nullptr, &only_block, nest.out()));
  return nest;
}

std::function<void(Trial &)> convert_from(MatType type, Pattern pattern = Pattern::FIRST) {
  return [=](Trial &trial) {
    OwnedMat A = trial.matrix();
    const OwnedMat source = source_for(A, type, pattern);
    trial.observe(A, [&] { ok(MatConvert(source, family_of(A), MAT_REUSE_MATRIX, A.out())); });
  };
}

OwnedMat symmetric(PetscInt block_size, uint64_t seed, Pattern pattern) {
  const OwnedMat A = create(MATAIJ, block_size, seed, pattern);
  OwnedMat transposed;
  ok(MatTranspose(A, MAT_INITIAL_MATRIX, transposed.out()));
  ok(MatAXPY(A, 1, transposed, DIFFERENT_NONZERO_PATTERN));
  ok(MatSetOption(A, MAT_SYMMETRIC, PETSC_TRUE));
  return converted(A, MATSBAIJ);
}

std::function<void(Trial &)> convert_from_symmetric(Pattern pattern) {
  return [=](Trial &trial) {
    const OwnedMat like = trial.matrix();
    const PetscInt size = block_size_of(like);
    OwnedMat A = converted(symmetric(size, 1, Pattern::FIRST), family_of(like));
    ok(MatConvert(A, type_of(like).c_str(), MAT_INPLACE_MATRIX, A.out()));
    const OwnedMat source = symmetric(size, 2, pattern);
    trial.observe(A, [&] { ok(MatConvert(source, family_of(A), MAT_REUSE_MATRIX, A.out())); });
  };
}

// Where PETSc gives the result a stock type whatever the source has, only takeover applies, and
// for dense only one rank. It refuses to reuse a parallel BAIJ submatrix with blocks larger than 1,
// and corrupts a parallel BAIJ transpose that it reuses.
std::vector<Mutator> reused_values() {
  return {
      {"submatrix by range", AIJ | BAIJ_1 | DENSE, after_new_values(submatrix_by_range)},
      {"submatrix by range", BAIJ_3 | ONE_RANK, after_new_values(submatrix_by_range)},
      {"submatrix by list", AIJ | BAIJ_1 | DENSE, after_new_values(submatrix_by_list)},
      {"submatrix by list", BAIJ_3 | ONE_RANK, after_new_values(submatrix_by_list)},
      {"redistributed submatrix", AIJ | BAIJ_1 | SEVERAL_RANKS,
       after_new_values(redistributed_submatrix)},
      {"own part", SPARSE, after_new_values(own_part)},
      {"own part", DENSE | ONE_RANK, after_new_values(own_part)},
      {"overlapping part", SPARSE, after_new_values(overlapping_part)},
      {"overlapping part", DENSE | ONE_RANK, after_new_values(overlapping_part)},
      {"whole on each rank", SPARSE, after_new_values(whole_on_each_rank)},
      {"whole on each rank", DENSE | ONE_RANK, after_new_values(whole_on_each_rank)},
      {"transpose", AIJ | DENSE, after_new_values(unary<MatTranspose>)},
      {"transpose", BAIJ | ONE_RANK, after_new_values(unary<MatTranspose>)},
      {"hermitian transpose", AIJ | DENSE, after_new_values(unary<MatHermitianTranspose>)},
      {"hermitian transpose", BAIJ | ONE_RANK, after_new_values(unary<MatHermitianTranspose>)},
      {"ab", AIJ, after_new_values(binary<MatMatMult>)},
      {"atb", AIJ, after_new_values(binary<MatTransposeMatMult>)},
      {"abt", AIJ | ONE_RANK, after_new_values(binary<MatMatTransposeMult>)},
      {"ptap", AIJ, after_new_values(binary<MatPtAP>)},
      {"rart", AIJ, after_new_values(binary<MatRARt>)},
      {"abc", AIJ, after_new_values(cube)},
      {"kronecker", TAKEN_AIJ | ONE_RANK, after_new_values(kronecker_square)},
      {"redundant", SPARSE, after_new_values(redundant)},
      {"redundant", DENSE | ONE_RANK, after_new_values(redundant)},
      {"concatenated", SPARSE, after_new_values(concatenated)},
      {"concatenated", DENSE | ONE_RANK, after_new_values(concatenated)},
      {"block of several ranks", TAKEN_AIJ | BAIJ | SEVERAL_RANKS,
       after_new_values(block_of_several_ranks)},
      {"local rows", TAKEN_AIJ | SEVERAL_RANKS | EXPOSES,
       after_new_values(unary<MatMPIAIJGetLocalMat>)},
      {"merged local rows", AIJ | SEVERAL_RANKS | EXPOSES, after_new_values(merged_local_rows)},
      {"condensed local rows", TAKEN_AIJ | SEVERAL_RANKS, after_new_values(condensed_local_rows)},
      {"from aij", SPARSE, convert_from(MATAIJ)},
      {"from aij", DENSE | SEVERAL_RANKS, convert_from(MATAIJ)},
      {"from baij", ANY_TYPE, convert_from(MATBAIJ)},
      {"from dense", AIJ | DENSE, convert_from(MATDENSE)},
      {"from sell", AIJ, convert_from(MATSELL)},
      {"from nest", TAKEN_AIJ | ONE_RANK | EXPOSES, convert_from(MATNEST)},
      {"from nest", DENSE, convert_from(MATNEST)},
      {"from sbaij", SPARSE, convert_from_symmetric(Pattern::FIRST)}};
}

// These calls write the result's column indices again, and raise no count of patterns.
std::vector<Mutator> reused_patterns() {
  std::vector<Mutator> table{
      {"submatrix by range", AIJ, from_moved_pattern(submatrix_by_range)},
      {"submatrix by range", BAIJ | ONE_RANK, from_moved_pattern(submatrix_by_range)},
      {"submatrix by list", AIJ, from_moved_pattern(submatrix_by_list)},
      {"submatrix by list", BAIJ | ONE_RANK, from_moved_pattern(submatrix_by_list)},
      {"sliding window", SPARSE | ONE_RANK, after_new_values(sliding_window)},
      {"own part", SPARSE, from_moved_pattern(own_part)},
      {"transpose", AIJ, from_moved_pattern(transpose_of_another)},
      {"transpose", BAIJ | ONE_RANK, from_moved_pattern(transpose_of_another)},
      {"from aij", BAIJ_1 | ONE_RANK, convert_from(MATAIJ, Pattern::MOVED)},
      {"from nest", TAKEN_AIJ | ONE_RANK | EXPOSES, convert_from(MATNEST, Pattern::MOVED)},
      {"from nest across ranks", AIJ | SEVERAL_RANKS, convert_from(MATNEST, Pattern::MOVED)},
      {"from sbaij", SPARSE | ONE_RANK, convert_from_symmetric(Pattern::MOVED)}};
  for (Mutator &mutator : table) mutator.traits |= NEW_PATTERN;
  return table;
}

INSTANTIATE_TEST_SUITE_P(ReusedValues, Mutators, testing::ValuesIn(cases_of(reused_values())),
                         name_of_case);
INSTANTIATE_TEST_SUITE_P(ReusedPatterns, Mutators, testing::ValuesIn(cases_of(reused_patterns())),
                         name_of_case);

} // namespace
} // namespace mutators
