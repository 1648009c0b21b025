// The files of AmgX, dune-istl and hypre, plain columns, and the formats that are refused by name.
#include "tests/plugin/reading.h"

namespace {

const std::string real_general = "%%MatrixMarket matrix coordinate real general\n";

struct ReadSystem {
  OwnedMat A;
  OwnedVec b;
  PetscInt block_size = 0;
  PetscInt64 entries = 0;

  // Only the first rank's path is used.
  explicit ReadSystem(const std::string &path) {
    ok(OperatorRead(PETSC_COMM_WORLD, path.c_str(), A.out(), b.out(), &entries));
    ok(MatGetBlockSize(A, &block_size));
  }
};

void expect_whole_vector(Vec v, const Scalars &values) {
  PetscInt first = 0, end = 0;
  ASSERT_NE(v, nullptr);
  ok(VecGetOwnershipRange(v, &first, &end));
  EXPECT_EQ(local_values(v), Scalars(values.begin() + first, values.begin() + end));
}

// Gives the error, which is empty if the values are right.
std::string read_right_side(const std::string &path, const Scalars &values) {
  OwnedVec b;
  ok(VecCreateSeq(PETSC_COMM_SELF, PetscInt(values.size()), b.out()));
  std::string error = error_of([&] { return VectorRead(path.c_str(), b); });
  if (error.empty()) expect_whole_vector(b, values);
  return error;
}

testing::AssertionResult names(const std::string &message, const std::string &cause) {
  if (message.find(cause) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << cause << " is not in: " << message;
}

TEST(Amgx, ReadsEveryKeyword) {
  const std::string entries = "2 2 4\n1 1 1\n1 2 2\n2 1 3\n2 2 4\n";
  const struct {
    std::string text;
    PetscInt block_size;
    bool has_right_side;
  } cases[] = {{"%%NVAMG 2 2 sorted \n" + entries, 2, false},
               {"%%AMGX 2 1 unknown\n" + entries, 1, false},
               {"% AmgX took 9 iterations\n%% AMGX rhs\n" + entries, 1, false},
               {"%%amgx 2 RHS\n" + entries + "5 6", 2, true},
               {"%%AMGX rhs\n%%AMGX solution\n" + entries + "5\n6\n\n% x\n2\n0\n", 1, true},
               {"%%NVAMG 1 1 rhs solution\n" + entries + "2\n5\n6\n2\n7\n8\n", 1, true},
               {"%%NVAMG 1 1 solution\n" + entries + "2\n7\n8\n", 1, false},
               {"%%AMGX base0 diagonal\n2 2 2\n0 1 2\n1 0 3\n1\n4\n", 1, false},
               {"%%NVAMG 2 2 diagonal rhs \n2 2 0\n1 2 3 4 \n2\n5\n6\n", 2, true}};
  const ScratchDirectory scratch;
  for (const auto &[text, block_size, has_right_side] : cases) {
    SCOPED_TRACE(text);
    const std::string path = scratch.write("A.mtx", real_general + text);
    EXPECT_EQ(read_dense(path), (Scalars{1, 2, 3, 4}));
    const ReadSystem system(path);
    EXPECT_EQ(system.block_size, block_size);
    EXPECT_EQ(system.entries, 4);
    EXPECT_EQ(system.b != nullptr, has_right_side);
    if (!has_right_side) continue;
    expect_whole_vector(system.b, {5, 6});
    EXPECT_EQ(read_right_side(path, {5, 6}), "");
  }
}

TEST(Amgx, ReadsListsThatAreLongerThanABatch) {
  const int rows = 20000;
  std::string text = real_general + "%%NVAMG 2 2 diagonal rhs\n20000 20000 0\n";
  Scalars sums;
  for (int i = 0; i < rows; i++) text += std::to_string(i) + (i % 2 ? " 1\n" : " 1 ");
  text += "20000\n";
  for (int i = 0; i < rows; i++) {
    text += std::to_string(i + 1) + "\n";
    sums.push_back(PetscReal(i + 1));
  }
  const ScratchDirectory scratch;
  const ReadSystem system(scratch.write("A.mtx", text));
  expect_whole_vector(system.b, sums);
  ok(MatGetRowSum(system.A, system.b));
  expect_whole_vector(system.b, sums);
}

TEST(Amgx, ReadsComplexListsOrRefusesThem) {
  const ScratchDirectory scratch;
  const std::string path =
      scratch.write("A.mtx", "%%MatrixMarket matrix coordinate complex general\n"
                             "%%NVAMG 1 1 diagonal rhs\n1 1 0\n1 2 \n1\n3 4\n");
  if (!PetscDefined(USE_COMPLEX)) return expect_refusal(path, "complex");
  EXPECT_EQ(read_dense(path), (Scalars{ScalarFromDevice({1, 2})}));
  EXPECT_EQ(read_right_side(path, {ScalarFromDevice({3, 4})}), "");
}

TEST(Amgx, RefusesWhatCouldBeMisread) {
  const std::string entries = "\n2 2 1\n1 2 1\n";
  const std::pair<std::string, const char *> cases[] = {
      {"rsh" + entries + "5\n6\n", "line 5: the file holds more than the 1 entries"},
      {"0 0" + entries, "at least 1"},
      {"1 1 1" + entries, "gives more"},
      {"3 3 diagonal" + entries, "whole, square blocks"},
      {"diagonal" + entries + "1\n", "ends after 1 of the 2 values that AmgX's keyword diagonal"},
      {"rhs" + entries + "2\n5\n", "ends after 1 of the 2 values that AmgX's keyword rhs"},
      {"rhs" + entries + "2 1\n5\n6\n", "more values"},
      {"rhs" + entries + "5\n6,5\n", "line 6: the value '6,5'"},
      {"rhs solution" + entries + "2\n5\n6\n7\n8\n", "length of the solution '7'"},
      {"base0" + entries, "indices start at 0 and end at 1"}};
  const ScratchDirectory scratch;
  const std::string start = real_general + "%%AMGX ";
  for (const auto &[text, cause] : cases)
    expect_refusal(scratch.write("A.mtx", start + text), cause);
}

TEST(Istl, KeepsTheSizeOfSquareBlocksUnlessAnOptionGivesAnother) {
  const ScratchDirectory scratch;
  const auto block_size = [&](const std::string &sizes) {
    const std::string text = real_general + "% ISTL_STRUCT blocked " + sizes + "\n6 6 1\n1 1 1\n";
    return ReadSystem(scratch.write("A.mm", text)).block_size;
  };
  EXPECT_EQ(block_size("3 3"), 3);
  EXPECT_EQ(block_size("3 2"), 1);
  const ScopedOptions options("-mat_block_size 2");
  EXPECT_EQ(block_size("3 3"), 2);
  const std::string b =
      "%%MatrixMarket matrix array real general\n% ISTL_STRUCT blocked 2 1\n2 1\n5\n6\n";
  EXPECT_EQ(read_right_side(scratch.write("b.mm", b), {5, 6}), "");
}

TEST(Column, IsARightHandSideOfTheMatrixsLength) {
  const ScratchDirectory scratch;
  for (const char *text :
       {"1\n-2.5", "# b\n1.0e+00\n\n-2.5e+00 # last\n", "\xef\xbb\xbf  1\r\n -25D-1\r\n"})
    EXPECT_EQ(read_right_side(scratch.write("b", text), {1, -2.5}), "");
  const std::pair<const char *, const char *> cases[] = {
      {"1\n", "ends after 1 numbers, and the matrix has 2 rows"},
      {"2\n1\n2\n", "line 3: the file goes on"},
      {"2 1\n1\n2\n", "line 1: '1' follows a number"},
      {"1,5\n2,5\n", "write a decimal point"},
      {"b\n1\n2\n", "line 1: the value 'b' is not a number"}};
  for (const auto &[text, cause] : cases)
    EXPECT_TRUE(names(read_right_side(scratch.write("b", text), {0, 0}), cause));
}

TEST(Hypre, JoinsThePartsOfAllRanks) {
  const ScratchDirectory scratch;
  const std::string first = scratch.write("A.00000", "0 -1 0 -1\n");
  const std::string second = scratch.write("A.00001", "0 0 0 0\n0 0 1.0e+00\n0 1 2.0e+00\n");
  expect_refusal(first, "A.00001, line 3: column 1 is outside the 2 parts");
  scratch.write("A.00002", "1 1 1 1\n1 1 4.0e+00\n1 0 3.0e+00\n");
  for (const std::string &path :
       {first, second, scratch.write("from-1", "1 2 1 2\n1 1 1\n1 2 2\n2 1 3\n2 2 4\n")})
    EXPECT_EQ(read_dense(path), (Scalars{1, 2, 3, 4}));
  scratch.write("A.00003", "1 1 1 1\n1 1 9\n");
  expect_refusal(first, "A.00003, line 1: this part does not start where");

  scratch.write("b.00001", "1 2\n1 6.0e+00\n2 7.0e+00\n");
  EXPECT_EQ(read_right_side(scratch.write("b.00000", "0 0\n0 5.0e+00\n"), {5, 6, 7}), "");
  EXPECT_TRUE(
      names(read_right_side(scratch.write("c", "0 1\n0 5\n"), {5, 0}), "1 values for 2 rows"));
}

TEST(Hypre, RefusesAPartThatAGapCutsOffFromTheFirst) {
  const ScratchDirectory scratch;
  scratch.write("A.00000", "0 0 0 0\n0 0 1\n");
  expect_refusal(scratch.write("A.00002", "2 2 2 2\n2 2 1\n"), "part 00001, which lies between");
}

TEST(Hypre, RefusesBadEntriesAndIsNotTakenForATable) {
  const ScratchDirectory scratch;
  expect_refusal(scratch.write("A", "0 1 0 1\n2 0 1\n"), "line 2: row 2 is outside");
  expect_refusal(scratch.write("A", "0 1 0 1\n0 0\n"), "line 2: the value is missing");
  expect_refusal(scratch.write("A", "0 3 0 3\n1 2 3 4\n"), "not a Matrix Market file");
  const std::string complex = scratch.write("A", "0 0 0 0\n0 0 1.0e+00 , 2.0e+00\n");
  if (PetscDefined(USE_COMPLEX))
    EXPECT_EQ(read_dense(complex), (Scalars{ScalarFromDevice({1, 2})}));
  else
    expect_refusal(complex, "the values are complex");
}

std::string zip_starting_with(const std::string &member) {
  return "PK\x03\x04" + std::string(22, '\0') + char(member.size()) + std::string(3, '\0') +
         member + "x";
}

TEST(ForeignFormats, AreNamedWithTheLineThatConvertsThem) {
  const uint32_t level_4[] = {2, 8, 3, 0, 2, 'A'};
  const struct {
    std::string start, name, line;
  } cases[] = {
      {zip_starting_with("indices.npy"), "SciPy sparse", "load_npz(f)"},
      {zip_starting_with("row.npy"), "SciPy sparse", "load_npz(f)"},
      {zip_starting_with("A.npy"), "NumPy archive", "numpy.load(f).items()"},
      {zip_starting_with("A.mtx"), "zip archive", "unpack it"},
      {"\x93NUMPY\x01", "NumPy array", "numpy.load(f)"},
      {"MATLAB 5.0 MAT-file", "MATLAB", "loadmat(f,"},
      {{reinterpret_cast<const char *>(level_4), sizeof level_4}, "MATLAB 4", "loadmat(f,"},
      {"MATLAB 7.3 MAT-file", "MATLAB 7.3", "PetscBinaryWrite("},
      {"%%NVAMGBinary\n", "AmgX", "matrix_writer=matrixmarket"}};
  const ScratchDirectory scratch;
  for (const auto &[start, name, line] : cases) {
    const std::string path = scratch.write("file", start);
    EXPECT_TRUE(names(refusal(path), name));
    EXPECT_TRUE(names(refusal(path), line));
    EXPECT_EQ(read_right_side(path, {0}), refusal(path));
  }
}

TEST(ForeignFormats, IncludeWhatPetscsAsciiViewersWrite) {
  const ScratchDirectory scratch;
  const std::string path = scratch.path() + "/view";
  const ReadSystem system(scratch.write("A.mtx", real_general + "%%AMGX rhs\n1 1 1\n1 1 2\n3\n"));
  for (const PetscViewerFormat format :
       {PETSC_VIEWER_DEFAULT, PETSC_VIEWER_ASCII_MATLAB, PETSC_VIEWER_ASCII_DENSE})
    for (void *object : std::initializer_list<void *>{system.A, system.b}) {
      PetscViewer viewer = nullptr;
      ok(PetscViewerASCIIOpen(PETSC_COMM_WORLD, path.c_str(), &viewer));
      ok(PetscViewerPushFormat(viewer, format));
      ok(PetscObjectView(static_cast<PetscObject>(object), viewer));
      ok(PetscViewerPopFormat(viewer));
      ok(PetscViewerDestroy(&viewer));
      if (PetscGlobalRank == 0) expect_refusal(path, "-ksp_view_mat binary:A.dat");
    }
}

} // namespace
