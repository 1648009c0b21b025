// No change that is made to a matrix in place may be missed.
#include "tests/plugin/mutators.h"
#include "tests/support/files.h"

#include <petsc/private/petscimpl.h>

#include <numeric>

namespace mutators {
namespace {

// The off-diagonal block of a parallel matrix, or the whole of a sequential one.
Mat last_block_of(Mat A) {
  Mat block = A;
  if (type_of(A) == MATMPIBAIJ)
    ok(MatMPIBAIJGetSeqBAIJ(A, nullptr, &block, nullptr));
  else if (ranks() > 1)
    ok(MatMPIAIJGetSeqAIJ(A, nullptr, &block, nullptr));
  return block;
}

Mat first_block_of(Mat A) {
  Mat block = nullptr;
  ok(MatGetDiagonalBlock(A, &block));
  return block;
}

// Every rank adds to the first rank's row.
void add_value(Mat A) {
  ok(MatSetValue(A, 0, 0, 3, ADD_VALUES));
  assemble(A);
}

template <auto get, auto restore> void edit_array(Mat A) {
  PetscScalar *values = nullptr;
  MatInfo info;
  ok(MatGetInfo(last_block_of(A), MAT_LOCAL, &info));
  ok(get(last_block_of(A), &values));
  std::fill_n(values, size_t(info.nz_used), 9);
  ok(restore(last_block_of(A), &values));
}

void edit_and_raise_state(Mat A) {
  PetscScalar *values = nullptr;
  for (Mat block : {first_block_of(A), last_block_of(A)}) {
    ok(MatSeqAIJGetCSRAndMemType(block, nullptr, nullptr, &values, nullptr));
    values[0] = 9;
  }
  ok(PetscObjectStateIncrease(reinterpret_cast<PetscObject>(A)));
}

void set_row(Mat A) {
  const Scalars values(size_t(size_of(A)), 3);
  ok(MatSetValuesRow(A, first_row_of(A), values.data()));
  assemble(A);
}

void store_and_retrieve(Mat A) {
  ok(MatSetOption(A, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
  ok(MatScale(A, 3));
  ok(MatStoreValues(A));
  ok(MatScale(A, 2));
  product_of(A);
  ok(MatRetrieveValues(A));
}

OwnedMat shifted_duplicate(Mat A) {
  OwnedMat B;
  ok(MatDuplicate(A, MAT_COPY_VALUES, B.out()));
  ok(MatShift(B, 1));
  return B;
}

// BAIJ drops entries only from a row of blocks that is zeroed as a whole.
template <auto zero, PetscBool keeps_pattern> void zero_rows(Mat A) {
  std::vector<PetscInt> rows(size_t(block_size_of(A)));
  std::iota(rows.begin(), rows.end(), first_row_of(A) + 4 * block_size_of(A));
  if (keeps_pattern) ok(MatSetOption(A, MAT_KEEP_NONZERO_PATTERN, PETSC_TRUE));
  ok(zero(A, PetscInt(rows.size()), rows.data(), 2, nullptr, nullptr));
}

void drop_small_values(Mat A) {
#if PETSC_VERSION_GE(3, 20, 0)
  ok(MatFilter(A, 0.3, PETSC_FALSE, PETSC_FALSE));
#else
  ok(MatChop(A, 0.3));
#endif
}

// Each column of blocks has a colour of its own.
Owned<ISColoring, ISColoringDestroy> colouring_of(Mat A) {
  Owned<ISColoring, ISColoringDestroy> colouring;
  std::vector<ISColoringValue> colours(local_nodes);
  std::iota(colours.begin(), colours.end(), first_row_of(A) / block_size_of(A));
  ok(ISColoringCreate(PETSC_COMM_WORLD, local_nodes * ranks(), local_nodes, colours.data(),
                      PETSC_COPY_VALUES, colouring.out()));
  return colouring;
}

// Differences of this function around zero are exact, so rounding cannot hide in the step size.
PetscErrorCode twice(void *, Vec x, Vec f, void *) {
  PetscCall(VecCopy(x, f));
  return VecScale(f, 2);
}

void difference_by_colours(Mat A) {
  const auto colouring = colouring_of(A);
  Owned<MatFDColoring, MatFDColoringDestroy> differences;
  OwnedVec x;
  ok(MatCreateVecs(A, x.out(), nullptr));
  ok(VecSet(x, 0));
  ok(MatFDColoringCreate(A, colouring, differences.out()));
#if PETSC_VERSION_GE(3, 24, 0)
  ok(MatFDColoringSetFunction(differences, twice, nullptr));
#else
  const auto untyped = reinterpret_cast<void (*)()>(twice);
  ok(MatFDColoringSetFunction(differences, reinterpret_cast<PetscErrorCode (*)()>(untyped),
                              nullptr));
#endif
  ok(MatFDColoringSetUp(A, colouring, differences));
  ok(MatFDColoringApply(A, differences, x, nullptr));
}

void expand_by_colours(Mat A) {
  Owned<MatTransposeColoring, MatTransposeColoringDestroy> expansion;
  ok(MatTransposeColoringCreate(A, colouring_of(A), expansion.out()));
  ok(MatTransColoringApplyDenToSp(expansion, create(MATDENSE, 1, 2, Pattern::FIRST), A));
}

// A rank's rows of a matrix, as both compressed rows and coordinates.
struct Entries {
  std::vector<PetscInt> starts{0}, rows, columns;
  Scalars values;
};

Entries entries_of(uint64_t seed, Pattern pattern) {
  const OwnedMat A = create(MATAIJ, 1, seed, pattern);
  const LocalRows local = local_rows(A);
  Entries entries;
  entries.values = local.values;
  for (const PetscInt column : local.columns) {
    if (column < 0) {
      entries.starts.push_back(PetscInt(entries.columns.size()));
      continue;
    }
    entries.rows.push_back(first_row_of(A) + PetscInt(entries.starts.size()) - 1);
    entries.columns.push_back(column);
  }
  return entries;
}

void assemble_by_coordinates(Mat A, Pattern pattern) {
  Entries entries = entries_of(2, pattern);
  ok(MatSetPreallocationCOO(A, PetscCount(entries.rows.size()), entries.rows.data(),
                            entries.columns.data()));
  ok(MatSetValuesCOO(A, entries.values.data(), INSERT_VALUES));
}

void assemble_by_rows(Mat A, Pattern pattern) {
  const Entries entries = entries_of(2, pattern);
  const PetscInt *starts = entries.starts.data(), *columns = entries.columns.data();
  ok(MatSeqAIJSetPreallocationCSR(A, starts, columns, entries.values.data()));
  ok(MatMPIAIJSetPreallocationCSR(A, starts, columns, entries.values.data()));
  ok(MatSeqBAIJSetPreallocationCSR(A, 1, starts, columns, entries.values.data()));
  ok(MatMPIBAIJSetPreallocationCSR(A, 1, starts, columns, entries.values.data()));
}

// New values for a matrix that was assembled in the way that `update` needs.
std::function<void(Trial &)> refill(void (*prepare)(Mat, Pattern),
                                    PetscErrorCode (*update)(Mat, const PetscScalar *)) {
  return [=](Trial &trial) {
    const OwnedMat A = trial.matrix();
    prepare(A, Pattern::FIRST);
    trial.observe(A, [&] { ok(update(A, entries_of(3, Pattern::FIRST).values.data())); });
  };
}

PetscErrorCode add_by_coordinates(Mat A, const PetscScalar *values) {
  return MatSetValuesCOO(A, values, ADD_VALUES);
}

// The second time, PETSc's counters and the addresses of its arrays are most likely to repeat.
std::function<void(Trial &)> rebuild_twice(void (*rebuild)(Mat, Pattern)) {
  return edit([=](Mat A) {
    rebuild(A, Pattern::FIRST);
    product_of(A);
    rebuild(A, Pattern::MOVED);
  });
}

void preallocate_and_fill(Mat A, Pattern pattern) {
  preallocate(A);
  fill(A, 2, pattern);
}

// The two patterns above differ in the diagonal block only, and these differ in the halo as well.
void preallocate_with_other_ghosts(Mat A, Pattern pattern) {
  const PetscInt offset = block_size_of(A) * (local_nodes + (pattern == Pattern::FIRST ? 3 : 7));
  preallocate(A);
  ok(MatSetValue(A, first_row_of(A), (first_row_of(A) + offset) % size_of(A), 3, ADD_VALUES));
  assemble(A);
}

void coordinates_with_other_ghosts(Mat A, Pattern pattern) {
  const PetscInt offset = local_nodes + (pattern == Pattern::FIRST ? 3 : 7);
  PetscInt rows[] = {first_row_of(A), first_row_of(A) + 1};
  PetscInt columns[] = {(rows[0] + offset) % size_of(A), rows[1]};
  const PetscScalar values[] = {1, 2};
  ok(MatSetPreallocationCOO(A, 2, rows, columns));
  ok(MatSetValuesCOO(A, values, INSERT_VALUES));
}

template <PetscBool is_sorted> void reset_preallocation(Mat A, Pattern pattern) {
  ok(MatResetPreallocation(A));
  if (is_sorted) ok(MatSetOption(A, MAT_SORTED_FULL, PETSC_TRUE));
  fill(A, 2, pattern);
}

void load(Mat A, Pattern pattern) {
  // Only the first rank opens the file.
  const ScratchDirectory directory;
  const std::string path = directory.path() + "/matrix";
  for (const PetscFileMode mode : {FILE_MODE_WRITE, FILE_MODE_READ}) {
    Owned<PetscViewer, PetscViewerDestroy> viewer;
    const ScopedOptions options("-viewer_binary_skip_info");
    ok(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path.c_str(), mode, viewer.out()));
    ok(mode == FILE_MODE_READ ? MatLoad(A, viewer)
                              : MatView(create(MATAIJ, block_size_of(A), 2, pattern), viewer));
  }
}

// A duplicate has no spare room, which this call would take for entries.
template <auto set> void set_column_indices(Trial &trial) {
  const OwnedMat A = shifted_duplicate(trial.matrix());
  trial.observe(A, [&] { ok(set(A, entries_of(1, Pattern::MOVED).columns.data())); });
}

void new_entries_on_one_rank(Mat A) {
  const PetscInt size = block_size_of(A), first = 0;
  const Scalars block(size_t(size * size), 1);
  for (PetscInt node = 1; PetscGlobalRank == 0 && node < size_of(A) / size; node++)
    ok(MatSetValuesBlocked(A, 1, &first, 1, &node, block.data(), ADD_VALUES));
  assemble(A);
}

void add_other_pattern(Mat A) {
  ok(MatAXPY(A, 2, sibling(A, 2, Pattern::MOVED), DIFFERENT_NONZERO_PATTERN));
}

template <auto factor> void factor_in_place(Mat A, MatOrderingType ordering) {
  OwnedIS rows, columns;
  MatFactorInfo info;
  ok(MatFactorInfoInitialize(&info));
  info.fill = 1;
  ok(MatGetOrdering(A, ordering, rows.out(), columns.out()));
  ok(factor(A, rows, columns, &info));
}

// PCILU leaves a matrix like this when it has worked in place and the program assembles again.
void factor_and_unfactor(Mat A, MatOrderingType ordering) {
  factor_in_place<MatILUFactor>(A, ordering);
  ok(MatSetUnfactored(A));
}

std::vector<Mutator> value_changes() {
  return {
      {"add value", ANY_TYPE, edit(add_value)},
      {"set blocks", ANY_TYPE, edit([](Mat A) { fill(A, 2, Pattern::FIRST); })},
      {"set row", AIJ, edit(set_row)},
      {"scale", ANY_TYPE, edit([](Mat A) { ok(MatScale(A, 3)); })},
      {"shift", ANY_TYPE, edit([](Mat A) { ok(MatShift(A, 3)); })},
      {"zero", ANY_TYPE, edit([](Mat A) { ok(MatZeroEntries(A)); })},
      {"random", AIJ | DENSE, edit([](Mat A) { ok(MatSetRandom(A, nullptr)); })},
      {"drop small values", ANY_TYPE, edit(drop_small_values)},
      {"diagonal set", ANY_TYPE,
       edit([](Mat A) { ok(MatDiagonalSet(A, product_of(A), INSERT_VALUES)); })},
      {"diagonal scale", ANY_TYPE,
       edit([](Mat A) { ok(MatDiagonalScale(A, product_of(A), product_of(A))); })},
      {"zero rows", ANY_TYPE, edit(zero_rows<MatZeroRows, PETSC_TRUE>)},
      {"zero rows and columns", SPARSE, edit(zero_rows<MatZeroRowsColumns, PETSC_FALSE>)},
      {"zero rows and columns", DENSE | ONE_RANK, edit(zero_rows<MatZeroRowsColumns, PETSC_FALSE>)},
      {"axpy", ANY_TYPE,
       edit([](Mat A) { ok(MatAXPY(A, 2, shifted_duplicate(A), SAME_NONZERO_PATTERN)); })},
      {"aypx", ANY_TYPE,
       edit([](Mat A) { ok(MatAYPX(A, 2, shifted_duplicate(A), SAME_NONZERO_PATTERN)); })},
      {"copy", ANY_TYPE,
       edit([](Mat A) { ok(MatCopy(shifted_duplicate(A), A, SAME_NONZERO_PATTERN)); })},
      {"copy from aij", ANY_TYPE, edit([](Mat A) {
         ok(MatCopy(create(MATAIJ, block_size_of(A), 2, Pattern::FIRST), A, SAME_NONZERO_PATTERN));
       })},
      {"real part", ANY_TYPE | COMPLEX_ONLY, edit([](Mat A) { ok(MatRealPart(A)); })},
      {"imaginary part", ANY_TYPE | COMPLEX_ONLY, edit([](Mat A) { ok(MatImaginaryPart(A)); })},
      {"conjugate", ANY_TYPE | COMPLEX_ONLY, edit([](Mat A) { ok(MatConjugate(A)); })},
      {"through the diagonal block", ANY_TYPE,
       edit([](Mat A) { ok(MatScale(first_block_of(A), 3)); })},
      {"through the other block", SPARSE, edit([](Mat A) { ok(MatScale(last_block_of(A), 3)); })},
      {"array", AIJ, edit(edit_array<MatSeqAIJGetArray, MatSeqAIJRestoreArray>)},
      {"array", BAIJ, edit(edit_array<MatSeqBAIJGetArray, MatSeqBAIJRestoreArray>)},
      {"array to write", AIJ, edit(edit_array<MatSeqAIJGetArrayWrite, MatSeqAIJRestoreArrayWrite>)},
      {"state raised by hand", AIJ | EXPOSES, edit(edit_and_raise_state)},
      {"retrieve values", SPARSE, edit(store_and_retrieve)},
      {"finite differences", SPARSE, edit(difference_by_colours)},
      {"expansion by colours", AIJ | ONE_RANK, edit(expand_by_colours)},
      {"values by coordinates", AIJ, refill(assemble_by_coordinates, add_by_coordinates)},
      {"values by rows", AIJ | SEVERAL_RANKS, refill(assemble_by_rows, MatUpdateMPIAIJWithArray)},
      {"ilu", BAIJ | ONE_RANK, edit([](Mat A) { factor_and_unfactor(A, MATORDERINGNATURAL); })}};
}

std::vector<Mutator> pattern_changes() {
  std::vector<Mutator> table {
    {"new entries", SPARSE, edit(new_entries_on_one_rank)},
        {"zero rows", SPARSE, edit(zero_rows<MatZeroRows, PETSC_FALSE>)},
        {"transpose", ANY_TYPE | NEW_ARRAY,
         edit([](Mat A) { ok(MatTranspose(A, MAT_INPLACE_MATRIX, &A)); })},
        {"hermitian transpose", ANY_TYPE | NEW_ARRAY,
         edit([](Mat A) { ok(MatHermitianTranspose(A, MAT_INPLACE_MATRIX, &A)); })},
        {"axpy", SPARSE, edit(add_other_pattern)},
        {"axpy then retrieve", SPARSE,
         edit([](Mat A) { add_other_pattern(A), store_and_retrieve(A); })},
        {"copy", SPARSE, edit([](Mat A) {
           ok(MatCopy(sibling(A, 2, Pattern::MOVED), A, DIFFERENT_NONZERO_PATTERN));
         })},
        {"coordinates", AIJ, rebuild_twice(assemble_by_coordinates)},
        {"coordinates with other ghosts", AIJ, rebuild_twice(coordinates_with_other_ghosts)},
        {"compressed rows", AIJ | BAIJ_1, rebuild_twice(assemble_by_rows)},
        {"preallocation", ANY_TYPE | NEW_ARRAY, rebuild_twice(preallocate_and_fill)},
        {"preallocation with other ghosts", SPARSE, rebuild_twice(preallocate_with_other_ghosts)},
        {"reset preallocation", AIJ, rebuild_twice(reset_preallocation<PETSC_FALSE>)},
        {"reset for sorted rows", AIJ | ONE_RANK, rebuild_twice(reset_preallocation<PETSC_TRUE>)},
        {"load", ANY_TYPE | NEW_ARRAY, rebuild_twice(load)},
        {"column indices", AIJ | ONE_RANK, set_column_indices<MatSeqAIJSetColumnIndices>},
        {"column indices", BAIJ | ONE_RANK, set_column_indices<MatSeqBAIJSetColumnIndices>},
        {"ilu", AIJ | ONE_RANK, edit([](Mat A) { factor_and_unfactor(A, MATORDERINGNATURAL); })},
        {"reordered ilu", AIJ | ONE_RANK,
         edit([](Mat A) { factor_and_unfactor(A, MATORDERINGRCM); })},
#if PETSC_VERSION_GE(3, 20, 0)
        {"eliminate zeros on one rank", SPARSE, edit([](Mat A) {
           if (PetscGlobalRank == 0) ok(MatZeroEntries(last_block_of(A)));
           product_of(A);
           ok(MatEliminateZeros(A, PETSC_TRUE));
         })},
        {"filter", SPARSE, edit([](Mat A) { ok(MatFilter(A, 0.3, PETSC_TRUE, PETSC_TRUE)); })},
#endif
#if PETSC_VERSION_GE(3, 23, 0)
        {"reset hash", AIJ, rebuild_twice([](Mat A, Pattern pattern) {
           ok(MatResetHash(A));
           fill(A, 2, pattern);
         })},
#endif
  };
  for (Mutator &mutator : table) mutator.traits |= NEW_PATTERN;
  return table;
}

INSTANTIATE_TEST_SUITE_P(Values, Mutators, testing::ValuesIn(cases_of(value_changes())),
                         name_of_case);
INSTANTIATE_TEST_SUITE_P(Patterns, Mutators, testing::ValuesIn(cases_of(pattern_changes())),
                         name_of_case);

TEST(MatChanges, AMatrixFactoredInPlaceSolves) {
  if (ranks() > 1) GTEST_SKIP() << "PETSc factors in place on one rank only";
  const OwnedMat A = random_mat(MATAIJOPENCL, 45, 45, 1);
  const OwnedVec b = product_of(A), x = duplicate(b);
  factor_in_place<MatLUFactor>(A, MATORDERINGNATURAL);
  ok(MatSolve(A, b, x));
  expect_same_vec(x, random_vec(VECSTANDARD, 45, 7));
}

} // namespace
} // namespace mutators
