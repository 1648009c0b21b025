// COO assembly, beside stock PETSc.
#include "tests/plugin/support.h"

#include <numeric>
#include <random>

namespace {

using Indices = std::vector<PetscInt>;

struct Coordinates {
  Indices rows, columns;
};

// From anywhere, with repeats and negative indices. The second rank gives none.
Coordinates random_coordinates(PetscInt rows, PetscInt columns, size_t count, unsigned seed) {
  std::mt19937 random(seed * 100 + PetscGlobalRank);
  Coordinates all;
  for (size_t k = 0; PetscGlobalRank != 1 && k < count; k++) {
    const size_t earlier = k && random() % 3 == 0 ? random() % k : k;
    all.rows.push_back(earlier < k ? all.rows[earlier] : PetscInt(random() % (rows + 1)) - 1);
    all.columns.push_back(earlier < k ? all.columns[earlier]
                                      : PetscInt(random() % (columns + 1)) - 1);
  }
  return all;
}

Scalars random_values(size_t count, uint64_t seed) {
  Scalars values(count + 1);
  for (size_t k = 0; k < count; k++)
    values[k] = random_scalar(seed * 9 + PetscGlobalRank, PetscInt(k));
  return values;
}

OwnedMat empty_mat(MatType type, PetscInt rows, PetscInt columns) {
  OwnedMat A;
  ok(MatCreate(PETSC_COMM_WORLD, A.out()));
  ok(MatSetSizes(A, PETSC_DECIDE, PETSC_DECIDE, rows, columns));
  ok(MatSetType(A, type));
  return A;
}

// By value, as stock PETSc overwrites the indices.
PetscErrorCode preallocate(Mat A, Coordinates all) {
  return MatSetPreallocationCOO(A, PetscCount(all.rows.size()), all.rows.data(),
                                all.columns.data());
}

void set_values(Mat A, const Coordinates &all, uint64_t seed, InsertMode mode = INSERT_VALUES) {
  ok(MatSetValuesCOO(A, random_values(all.rows.size(), seed).data(), mode));
}

void expect_stock_assembly(PetscInt rows, PetscInt columns, size_t count,
                           MatType type = MATAIJOPENCL) {
  SCOPED_TRACE(std::to_string(rows) + " x " + std::to_string(columns));
  const OwnedMat stock = empty_mat(MATAIJ, rows, columns);
  const Takeover takeover(type == std::string(MATAIJ));
  const OwnedMat ours = empty_mat(type, rows, columns);
  for (const unsigned seed : {1, 2}) {
    const Coordinates all = random_coordinates(rows, columns, count, seed);
    for (Mat A : {Mat(stock), Mat(ours)}) ok(preallocate(A, all));
    for (const InsertMode mode : {ADD_VALUES, ADD_VALUES, INSERT_VALUES, ADD_VALUES}) {
      set_values(stock, all, seed + mode, mode);
      const Meter meter;
      set_values(ours, all, seed + mode, mode);
      EXPECT_TRUE(meter.launches() > 0 || count < 1000);
      expect_same_mat(ours, stock);
      for (Mat A : {Mat(stock), Mat(ours)})
        if (mode == INSERT_VALUES) ok(MatScale(A, 2));
    }
  }
}

TEST(MatCoo, MatchesStock) {
  for (const auto &[rows, columns] : {std::pair(64, 64), {300, 17}, {9, 1025}})
    expect_stock_assembly(rows, columns, 2500);
}

TEST(MatCoo, MatchesStockUnderTakeover) {
  expect_stock_assembly(50, 50, 1000, MATAIJ);
}

TEST(MatCoo, MatchesStockOnTinyAndEmptyShapes) {
  for (const auto &[rows, columns] : {std::pair(3, 3), {1, 1}, {4, 0}, {0, 4}})
    expect_stock_assembly(rows, columns, 20);
  expect_stock_assembly(3, 3, 0);
}

TEST(MatCoo, AddsRepeatsInTheOrderGivenAndThenByRank) {
  const size_t count = 3000;
  const OwnedMat A = empty_mat(MATAIJOPENCL, 9, 9);
  const Coordinates all = {Indices(count, 0), Indices(count, 8)};
  ok(preallocate(A, all));
  set_values(A, all, 0);
  PetscScalar expected = 0;
  for (int rank = 0; rank < ranks(); rank++)
    for (size_t k = 0; k < count; k++) expected += random_scalar(rank, PetscInt(k));
  EXPECT_TRUE(local_rows(A).values == (PetscGlobalRank ? Scalars() : Scalars{expected}));
}

TEST(MatCoo, GivesTheSameBitsFiftyTimes) {
  const Coordinates all = random_coordinates(200, 150, 9000, 3);
  Scalars first;
  for (int run = 0; run < 50; run++) {
    const OwnedMat A = empty_mat(MATAIJOPENCL, 200, 150);
    ok(preallocate(A, all));
    set_values(A, all, 1);
    const Scalars found = local_values(product_of(A, MatMultTranspose));
    if (run == 0) first = found;
    EXPECT_TRUE(found == first);
  }
}

TEST(MatCoo, LeavesTheResultOnTheDevice) {
  const Coordinates all = random_coordinates(90, 90, 700, 4);
  const OwnedMat A = empty_mat(MATAIJOPENCL, 90, 90);
  ok(preallocate(A, all));
  for (const uint64_t off_diagonal_uploads : {uint64_t(ranks() > 1), uint64_t(0)}) {
    set_values(A, all, 1);
    const Meter meter;
    product_of(A);
    EXPECT_EQ(meter.uploads(OCL_CARGO_VALUES), off_diagonal_uploads);
    EXPECT_EQ(meter.uploads(OCL_CARGO_PATTERN), 2 * off_diagonal_uploads);
  }
}

using Step = std::function<void(OwnedMat &, const Coordinates &)>;

void expect_as_on_stock(const Step &before, const Step &after) {
  const Coordinates all = random_coordinates(40, 40, 500, 5);
  OwnedMat both[] = {empty_mat(MATAIJ, 40, 40), empty_mat(MATAIJOPENCL, 40, 40)};
  for (OwnedMat &A : both) {
    before(A, all);
    set_values(A, all, 1);
    product_of(A);
    after(A, all);
  }
  expect_same_mat(both[1], both[0]);
}

void plain(OwnedMat &A, const Coordinates &all) {
  ok(preallocate(A, all));
}

void add_more(OwnedMat &A, const Coordinates &all) {
  set_values(A, all, 2, ADD_VALUES);
}

TEST(MatCoo, TakesLocalIndices) {
  expect_as_on_stock(
      [](OwnedMat &A, Coordinates all) {
        Owned<ISLocalToGlobalMapping, ISLocalToGlobalMappingDestroy> mapping;
        Indices reversed(40);
        std::iota(reversed.rbegin(), reversed.rend(), 0);
        ok(ISLocalToGlobalMappingCreate(PETSC_COMM_WORLD, 1, 40, reversed.data(), PETSC_COPY_VALUES,
                                        mapping.out()));
        ok(MatSetLocalToGlobalMapping(A, mapping, mapping));
        ok(MatSetPreallocationCOOLocal(A, PetscCount(all.rows.size()), all.rows.data(),
                                       all.columns.data()));
      },
      add_more);
}

TEST(MatCoo, IgnoresOtherRanksRowsIfAsked) {
  expect_as_on_stock(
      [](OwnedMat &A, const Coordinates &all) {
        ok(MatSetOption(A, MAT_IGNORE_OFF_PROC_ENTRIES, PETSC_TRUE));
        plain(A, all);
      },
      add_more);
}

TEST(MatCoo, MixesWithOrdinaryInsertionAndConversion) {
  expect_as_on_stock(plain, [](OwnedMat &A, const Coordinates &all) {
    for (size_t k = 0; k < all.rows.size(); k += 7)
      ok(MatSetValue(A, all.rows[k], all.columns[k], 3, ADD_VALUES));
    assemble(A);
    add_more(A, all);
    product_of(A);
    ok(MatConvert(A, MATAIJ, MAT_INPLACE_MATRIX, A.out()));
    add_more(A, all);
  });
}

TEST(MatCoo, ADuplicateTakesValuesToo) {
  const Coordinates all = random_coordinates(30, 30, 200, 6);
  OwnedMat A = empty_mat(MATAIJOPENCL, 30, 30), copy;
  ok(preallocate(A, all));
  set_values(A, all, 1);
  const OwnedVec expected = product_of(A);
  ok(MatDuplicate(A, MAT_DO_NOT_COPY_VALUES, copy.out()));
  A = OwnedMat();
  set_values(copy, all, 1);
  expect_same_vec(product_of(copy), expected);
}

TEST(MatCoo, AnIndexOutOfRangeIsNamedOnEveryRankAndTheMatrixStaysUsable) {
  const Coordinates all = random_coordinates(30, 20, 200, 7);
  const OwnedMat A = empty_mat(MATAIJOPENCL, 30, 20);
  const auto error_with = [&](PetscInt row, PetscInt column) {
    const Coordinates bad = {{0, row}, {0, column}};
    return error_of([&] { return preallocate(A, PetscGlobalRank ? Coordinates() : bad); });
  };
  EXPECT_EQ(error_with(30, 0),
            "On rank 0, COO entry 1 has the row index 30, but there are 30 rows");
  ok(preallocate(A, all));
  set_values(A, all, 1);
  const OwnedVec expected = product_of(A);
  EXPECT_NE(error_with(0, 20).find("column index 20"), std::string::npos);
  ok(MatSetOption(A, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));
  if (ranks() > 1) {
    EXPECT_NE(error_with(29, 0).find("MAT_NO_OFF_PROC_ENTRIES"), std::string::npos);
  }
  expect_same_vec(product_of(A), expected);
  set_values(A, all, 1);
  expect_same_vec(product_of(A), expected);
}

TEST(MatCoo, APatternThatHasGrownSinceIsAnError) {
  const OwnedMat A = empty_mat(MATAIJOPENCL, 12, 12);
  ok(preallocate(A, {}));
  set_values(A, {}, 1);
  ok(MatSetOption(A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
  ok(MatShift(A, 1));
  const std::string error = error_of([&] { return MatSetValuesCOO(A, nullptr, INSERT_VALUES); });
  EXPECT_NE(error.find("pattern has changed"), std::string::npos);
}

TEST(MatCoo, ValuesWithNoCoordinatesAreAnError) {
  const OwnedMat A = laplacian(MATAIJOPENCL, 3);
  const std::string error = error_of([&] { return MatSetValuesCOO(A, nullptr, INSERT_VALUES); });
  EXPECT_NE(error.find("Call MatSetPreallocationCOO()"), std::string::npos);
}

void expect_stock_vector(PetscInt size, size_t count) {
  const Indices rows = random_coordinates(size, 1, count, 8).rows;
  Scalars seen[2];
  for (const bool ours : {false, true}) {
    const OwnedVec v = random_vec(ours ? VECOPENCL : VECSTANDARD, size, 1);
    ok(VecSetOption(v, VEC_IGNORE_NEGATIVE_INDICES, PETSC_TRUE));
    ok(VecSetPreallocationCOO(v, PetscCount(rows.size()), rows.data()));
    ok(VecScale(v, 2));
    for (const InsertMode mode : {ADD_VALUES, INSERT_VALUES, ADD_VALUES}) {
      const Meter meter;
      ok(VecSetValuesCOO(v, random_values(rows.size(), mode).data(), mode));
      EXPECT_EQ(meter.vector_transfers(), 0U);
      for (const PetscScalar value : local_values(v)) seen[ours].push_back(value);
    }
  }
  expect_close(seen[1], seen[0]);
}

TEST(VecCoo, MatchesStockAlsoWhenTiny) {
  for (const auto &[size, count] : {std::pair(500, 700), {3, 40}, {3, 0}})
    expect_stock_vector(size, count);
}

TEST(VecCoo, NamesItsErrors) {
  const OwnedVec v = random_vec(VECOPENCL, 10, 1);
  const auto error_with = [&](PetscInt row) {
    return error_of([&] { return VecSetPreallocationCOO(v, 1, &row); });
  };
  EXPECT_NE(error_with(10).find("index 10"), std::string::npos);
  EXPECT_NE(error_with(-2).find("negative index -2"), std::string::npos);
  const std::string error = error_of([&] { return VecSetValuesCOO(v, nullptr, ADD_VALUES); });
  EXPECT_NE(error.find("VecSetPreallocationCOO"), std::string::npos);
}

TEST(MatCoo, IsStocksBelowTheSizeOfTakeover) {
  const Coordinates all = random_coordinates(20, 20, 90, 1);
  const OwnedMat stock = empty_mat(MATAIJ, 20, 20);
  const Takeover takeover(true, 1000);
  const OwnedMat small = empty_mat(MATAIJ, 20, 20);
  const Meter meter;
  for (Mat A : {Mat(stock), Mat(small)}) ok(preallocate(A, all)), set_values(A, all, 1);
  EXPECT_EQ(meter.launches(), 0U);
  expect_same_mat(small, stock);
}

TEST(MatCoo, ADuplicateGoesOnIgnoringOtherRanksRows) {
  const OwnedMat A = laplacian(MATAIJOPENCL, 4);
  OwnedMat copy;
  MatInfo info;
  ok(MatSetOption(A, MAT_IGNORE_OFF_PROC_ENTRIES, PETSC_TRUE));
  ok(MatDuplicate(A, MAT_DO_NOT_COPY_VALUES, copy.out()));
  const Coordinates in_first_row = {{0}, {PetscGlobalRank}};
  ok(preallocate(copy, in_first_row));
  set_values(copy, in_first_row, 1);
  ok(MatGetInfo(copy, MAT_GLOBAL_SUM, &info));
  EXPECT_EQ(info.nz_used, 1);
}

#if defined(PETSC_HAVE_HYPRE) && !defined(PETSC_HAVE_HYPRE_DEVICE)
TEST(MatCoo, OfHypreStillWorksUnderTakeover) {
  const PetscInt first = 4 * PetscGlobalRank;
  const Coordinates all = {{first, first + 1, first + 2, first + 3, first},
                           {first, first + 1, first + 2, first + 3, first + 2}};
  Scalars seen[2];
  for (const bool ours : {false, true}) {
    const Takeover takeover(ours);
    const OwnedMat A = empty_mat(MATHYPRE, 4 * ranks(), 4 * ranks());
    ok(preallocate(A, all));
    set_values(A, all, 1);
    seen[ours] = local_values(product_of(A));
  }
  expect_close(seen[1], seen[0]);
}
#endif

} // namespace
