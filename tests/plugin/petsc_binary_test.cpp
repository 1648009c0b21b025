// The command's reader of PETSc's binary files.
#include "tests/plugin/reading.h"

#include <cstring>

namespace {

template <typename Number> std::string big_endian(const std::vector<Number> &numbers) {
  std::string bytes;
  for (const Number number : numbers) {
    char own[sizeof number];
    std::memcpy(own, &number, sizeof number);
    if (!PetscBinaryBigEndian()) std::reverse(std::begin(own), std::end(own));
    bytes.append(own, sizeof own);
  }
  return bytes;
}

// `indices` are the sizes, the row lengths and the columns.
template <typename Index = int32_t>
std::string saved_matrix(std::vector<Index> indices, const std::vector<PetscReal> &values) {
  indices.insert(indices.begin(), MAT_FILE_CLASSID);
  return big_endian(indices) + big_endian(values);
}

TEST(PetscBinary, ReadsTheFilesOfAPetscWithAnyIndices) {
  const std::string vector =
      big_endian<int32_t>({VEC_FILE_CLASSID, 1}) + big_endian<PetscReal>({9});
  const std::string sparse = saved_matrix({3, 2, 3, 2, 0, 1, 0, 1, 1}, {1, 2, 3});
  const ScratchDirectory scratch;
  for (const std::string &bytes : {sparse, sparse + vector, vector + sparse,
                                   saved_matrix<int64_t>({3, 2, 3, 2, 0, 1, 0, 1, 1}, {1, 2, 3}),
                                   saved_matrix({3, 2, -1}, {1, 2, 0, 0, 0, 3})})
    EXPECT_EQ(read_dense(scratch.write("A", bytes)), (Scalars{1, 2, 0, 0, 0, 3}));
  expect_refusal(scratch.write("A", vector), "holds no Mat");
}

TEST(PetscBinary, CountsTheEntriesWhereTheHeaderHasTheLargestIndex) {
  const ScratchDirectory scratch;
  const std::string path =
      scratch.write("A", saved_matrix({3, 2, INT32_MAX, 2, 0, 1, 0, 1, 1}, {1, 2, 3}));
  EXPECT_EQ(read_dense(path), (Scalars{1, 2, 0, 0, 0, 3}));
  expect_refusal(scratch.write("A", saved_matrix({2, 2, INT32_MAX, 1, -1}, {})), "length of row 1");
  expect_refusal(scratch.write("A", saved_matrix({2, 2, INT32_MAX, 1}, {})), "truncated");
}

TEST(PetscBinary, TellsComplexValuesFromRealOnes) {
  const ScratchDirectory scratch;
  const std::string path = scratch.write("A", saved_matrix({1, 2, 2, 2, 0, 1}, {1, 2, 3, 4}));
  if (PetscDefined(USE_COMPLEX))
    EXPECT_EQ(read_dense(path), (Scalars{ScalarFromDevice({1, 2}), ScalarFromDevice({3, 4})}));
  else
    expect_refusal(path, "the values are complex");
}

TEST(PetscBinary, RefusesWhatMatLoadWouldTrust) {
  const std::pair<std::string, const char *> cases[] = {
      {saved_matrix({2, 2}, {}), "truncated"},
      {saved_matrix({2, 2, 2, 1, 1, 0, 1}, {1}), "truncated"},
      {saved_matrix({2, 2, 2000000000, 1, 1, 0, 1}, {1, 1}), "too short"},
      {saved_matrix({2000000000, 2000000000, -1}, {1}), "too short"},
      {saved_matrix({-2, 2, 0}, {}), "negative size"},
      {saved_matrix<int64_t>({INT64_MAX, 2, 0}, {}), "than an index can hold"},
      {saved_matrix({2, 2, 2, 1, 1, 0, 2}, {1, 1}), "column 2 in row 1 is out of range"},
      {saved_matrix({2, 2, 2, 2, 1, 0, 1}, {1, 1}), "length of row 1"},
      {saved_matrix({2, 2, 2, 1, 0, 0, 1}, {1, 1}), "fewer entries"},
      {saved_matrix({2, 2, 2, 1, 1, 0, 1}, {1, NAN}), "row 1, column 1 is NaN"},
      {big_endian<int32_t>({IS_FILE_CLASSID, 1, 0}), "neither a Mat nor a Vec"}};
  const ScratchDirectory scratch;
  for (const auto &[bytes, cause] : cases) expect_refusal(scratch.write("A", bytes), cause);
}

TEST(PetscBinary, GivesEachRankWholeBlocksOfWhatMatViewSaved) {
  const ScratchDirectory scratch;
  const std::string path = scratch.path() + "/A"; // only the first rank's is used
  OwnedMat saved, read;
  OwnedVec none;
  PetscViewer viewer = nullptr;
  PetscInt first = 0, end = 0, block_size = 0;
  PetscInt64 entries = 0;
  PetscBool is_equal = PETSC_FALSE;
  ok(MatCreateBAIJ(PETSC_COMM_WORLD, 2, PETSC_DECIDE, PETSC_DECIDE, 14, 14, 2, nullptr, 2, nullptr,
                   saved.out()));
  ok(MatGetOwnershipRange(saved, &first, &end));
  for (PetscInt i = first; i < end; i++) {
    ok(MatSetValue(saved, i, i, PetscReal(i + 1), INSERT_VALUES));
    ok(MatSetValue(saved, i, (i + 6) % 14, -1, INSERT_VALUES));
  }
  ok(MatAssemblyBegin(saved, MAT_FINAL_ASSEMBLY));
  ok(MatAssemblyEnd(saved, MAT_FINAL_ASSEMBLY));
  ok(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path.c_str(), FILE_MODE_WRITE, &viewer));
  ok(MatView(saved, viewer));
  ok(PetscViewerDestroy(&viewer));

  ok(OperatorRead(PETSC_COMM_WORLD, path.c_str(), read.out(), none.out(), &entries));
  ok(MatGetBlockSize(read, &block_size));
  ok(MatMultEqual(saved, read, 2, &is_equal));
  EXPECT_EQ(block_size, 2);
  EXPECT_EQ(entries, 14 * 4);
  EXPECT_TRUE(is_equal);
}

} // namespace
