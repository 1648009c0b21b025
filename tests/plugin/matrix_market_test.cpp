// The command's file reader, and every kernel on the public matrices.
#include "tests/plugin/support.h"
#include "tests/support/files.h"

extern "C" {
#include "plugin/tool/files/read.h"
}

#include <zlib.h>

namespace {

// Row by row.
Scalars read_dense(const std::string &path) {
  OwnedMat A;
  PetscInt rows = 0, columns = 0;
  ok(MatrixRead(PETSC_COMM_SELF, path.c_str(), A.out()));
  ok(MatGetSize(A, &rows, &columns));
  Scalars values(rows * columns);
  for (PetscInt i = 0; i < rows; i++)
    for (PetscInt j = 0; j < columns; j++)
      ok(MatGetValues(A, 1, &i, 1, &j, &values[i * columns + j]));
  return values;
}

std::string refusal(const std::string &path) {
  return error_of([&] {
    OwnedMat A;
    return MatrixRead(PETSC_COMM_SELF, path.c_str(), A.out());
  });
}

std::string banner(const std::string &words) {
  return "%%MatrixMarket matrix " + words + "\n";
}

TEST(MatrixMarket, ReadsEachFormatSymmetryAndSpelling) {
  const std::pair<std::string, Scalars> cases[] = {
      {banner("coordinate real general") + "2 2 3\n1 2 1.5\n2 1 -2\n1 2 1\n", {0, 2.5, -2, 0}},
      {banner("coordinate pattern symmetric") + "2 2 2\n1 1\n1 2", {1, 1, 1, 0}},
      {banner("coordinate integer skew-symmetric") + "2 2 1\n2 1 3\n", {0, -3, 3, 0}},
      {banner("array real general") + "2 2\n1\n2\n3\n4\n", {1, 3, 2, 4}},
      {banner("array real symmetric") + "2 2\n1\n2\n3\n", {1, 2, 2, 3}},
      {banner("array real skew-symmetric") + "2 2\n5\n", {0, -5, 5, 0}},
      {"%%MatrixMarket vector array real general\n2\n1\n2\n", {1, 2}},
      {"\xef\xbb\xbf %MATRIXMARKET MATRIX COORDINATE DOUBLE GENERAL\r\n%" + std::string(9000, 'x') +
           "\r\n\r\n 1\t2 2\r\n1 1 +1.25D+1\r\n% between\r\n1 2 .5 % after\r\n\r\n",
       {12.5, 0.5}}};
  const ScratchDirectory scratch;
  for (const auto &[text, values] : cases)
    EXPECT_EQ(read_dense(scratch.write("A.mtx", text)), values) << text;
}

TEST(MatrixMarket, RefusesBadInputWithTheLineAndTheCause) {
  const std::string general = banner("coordinate real general");
  const std::pair<std::string, const char *> cases[] = {
      {"", "not a Matrix Market file"},
      {"2 2 1\n1 1 1\n", "line 1: not a Matrix Market file"},
      {banner("coordinate quaternion general"), "field 'quaternion'"},
      {general + "2 2\n", "line 2: the number of entries is missing"},
      {general + "99999999999999999999 1 0\n", "not a whole number in range"},
      {general + "2 2 1\n0 1 1\n", "line 3: row index 0 is out of range: indices start at 1"},
      {general + "2 2 1\n1 3 1\n", "column index 3 is out of range"},
      {general + "2 2 1\n1 1 1,5\n", "'1,5' is not a number"},
      {general + "2 2 1\n1 1 1 2\n", "more than the banner allows"},
      {general + "2 2 9000000000\n1 1 1\n", "ends after 1 of 9000000000 entries"},
      {general + "2 2 1\n1 1 1\n2 2 1\n", "more than the 1 entries"},
      {banner("coordinate integer general") + "1 1 1\n1 1 0.5\n", "not an integer"},
      {banner("coordinate real symmetric") + "2 2 2\n2 1 1\n1 2 1\n", "both triangles"},
      {banner("coordinate real symmetric") + "2 3 0\n", "must be square"}};
  const ScratchDirectory scratch;
  for (const auto &[text, cause] : cases) {
    const std::string message = refusal(scratch.write("A.mtx", text));
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
  EXPECT_NE(refusal(scratch.path() + "/absent").find("No such file"), std::string::npos);
  EXPECT_NE(refusal(scratch.path()).find("Is a directory"), std::string::npos);
}

TEST(MatrixMarket, ReadsGzipAndNoticesItsTruncation) {
  const ScratchDirectory scratch;
  const std::string path = scratch.path() + "/A.mtx.gz";
  gzFile file = gzopen(path.c_str(), "wb");
  gzputs(file, (banner("array real general") + "1 2\n3\n4\n").c_str());
  gzclose(file);
  EXPECT_EQ(read_dense(path), (Scalars{3, 4}));
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 10);
  EXPECT_NE(refusal(path).find("truncated"), std::string::npos);
}

TEST(MatrixMarket, ConjugatesAHermitianFileOrRefusesComplexValues) {
  const ScratchDirectory scratch;
  const std::string path =
      scratch.write("A.mtx", banner("coordinate complex hermitian") + "2 2 1\n2 1 1 2\n");
#if defined(PETSC_USE_COMPLEX)
  EXPECT_EQ(read_dense(path), (Scalars{0, PetscCMPLX(1, -2), PetscCMPLX(1, 2), 0}));
#else
  EXPECT_NE(refusal(path).find("complex"), std::string::npos);
#endif
}

// For x_i = 1 + (i mod 7) / 8, as in the index.
PetscReal norm_of_product(Mat stock, ocl_spmv_kind kind, Product *product) {
  OwnedMat A;
  OwnedVec x, y;
  PetscInt first = 0, end = 0;
  PetscScalar *values = nullptr;
  plugin_options.spmv = kind;
  ok(MatConvert(stock, MATAIJOPENCL, MAT_INITIAL_MATRIX, A.out()));
  ok(MatCreateVecs(A, x.out(), y.out()));
  if (product != MatMult) std::swap(x, y);
  ok(VecGetOwnershipRange(x, &first, &end));
  ok(VecGetArrayWrite(x, &values));
  for (PetscInt i = first; i < end; i++) values[i - first] = 1 + PetscReal(i % 7) / 8;
  ok(VecRestoreArrayWrite(x, &values));
  const Meter meter;
  ok(product(A, x, y));
  EXPECT_GT(meter.launches(), 0U);
  plugin_options.spmv = OCL_SPMV_AUTO;
  return norm_of(y);
}

TEST(PublicMatrices, GiveTheirNormsWithEveryKernel) {
  if (public_matrices().empty()) GTEST_SKIP() << no_public_matrices;
  for (const auto &matrix : public_matrices()) {
    if (matrix.at("field") == "complex" && !PetscDefined(USE_COMPLEX)) continue;
    OwnedMat stock;
    ok(MatrixRead(PETSC_COMM_WORLD, matrix.at("file").c_str(), stock.out()));
    for (const auto &[column, product] :
         {std::pair("norm_Ax", &MatMult), {"norm_ATx", MatMultTranspose}}) {
      const double expected = std::stod(matrix.at(column));
      for (int kind = 0; kind < OCL_SPMV_KINDS; kind++)
        EXPECT_NEAR(norm_of_product(stock, ocl_spmv_kind(kind), product), expected,
                    1000 * PETSC_MACHINE_EPSILON * expected)
            << column << " of " << matrix.at("file") << " with " << ocl_spmv_names[kind];
    }
  }
}

} // namespace
