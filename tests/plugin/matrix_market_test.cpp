// The Matrix Market reader, and every kernel on the public matrices.
#include "tests/plugin/reading.h"

extern "C" {
#include "plugin/command/files/decimal.h"
#include "plugin/command/files/lines.h"
}

#include <cstring>
#include <random>
#include <zlib.h>

namespace {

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
      {"%%MatrixMarket matrix array real general\r%\r1 2\r\r3\r4\r", {3, 4}},
      {banner("coordinate real general") + "1 3 4\n1 3 1e16\n1 1 2\n1 3 1\n1 3 -1e16\n", {2, 0, 0}},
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
      {banner("coordinate real general symmetric"), "line 1: 'symmetric' is more"},
      {general + "2 2\n", "line 2: the number of entries is missing"},
      {general + "99999999999999999999 1 0\n", "not a whole number in range"},
      {general + "2 2 1\n0 1 1\n", "line 3: row index 0 is out of range: indices start at 1"},
      {general + "2 2 1\n1 3 1\n", "column index 3 is out of range"},
      {general + "2 2 1\n1 1 1,5\n", "'1,5' is not a number; write a decimal point"},
      {general + "2 2 1\r\n\r\n1 1 \xe2\x88\x92"
                 "1\r\n",
       "line 4: the value"},
      {general + "2 2 1\n1 1 nan\n", "'nan' is not a number"},
      {general + "2 2 1\n1 1 0x10\n", "'0x10' is not a number"},
      {general + "2 2 1\n1 1 1e\n", "'1e' is not a number"},
      {general + "2 2 1\n1 1 1e999\n", "too large"},
      {general + "2 2 1\n1 1 1" + std::string(9, '\0'), "line 3: it holds a zero byte"},
      {general + std::string(LONGEST_LINE, '1'), "line 2: it is longer"},
      {"\xff\xfe%", "UTF-16"},
      {"BZh91AY", "bzip2"},
      {general + "2000000000 2000000000 1\n1 1 1\n", "most of it would be empty"},
      {banner("array real general") + "2000000000 2000000000\n1\n",
       "line 2: the file is too short"},
      {banner("coordinate real skew-symmetric") + "2 2 1\n1 1 1\n", "zero diagonal"},
      {general + "2 2 1\n1 1 1 2\n", "more than the banner allows"},
      {general + "2 2 9000000000\n1 1 1\n", "line 2: the file is too short for the 9000000000"},
      {general + "2 2 90\n1 1 1\n", "ends after 1 of 90 entries"},
      {general + "2 2 1\n1 1 1\n2 2 1\n", "more than the 1 entries"},
      {banner("coordinate integer general") + "1 1 1\n1 1 0.5\n", "not an integer"},
      {banner("coordinate real symmetric") + "2 2 2\n2 1 1\n1 2 1\n", "both triangles"},
      {banner("coordinate real symmetric") + "2 3 0\n", "must be square"}};
  const ScratchDirectory scratch;
  for (const auto &[text, cause] : cases) expect_refusal(scratch.write("A.mtx", text), cause);
  expect_refusal(scratch.path() + "/absent", "No such file");
  expect_refusal(scratch.path(), "Is a directory");
}

TEST(MatrixMarket, RoundsEveryNumberAsStrtodDoes) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 50000; i++) {
    char text[512];
    const double number = std::ldexp(double(int64_t(random())), int(random() % 260) - 190);
    (void)std::snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", int(random() % 20), number);
    const double expected = std::strtod(text, nullptr);
    double found = 0;
    ASSERT_EQ(ParseReal(text, &found), text + std::strlen(text)) << text;
    ASSERT_EQ(found, expected) << text;
  }
}

TEST(MatrixMarket, CountsLinesWhereverTheBufferEnds) {
  const ScratchDirectory scratch;
  const std::string start = banner("array real general") + "%";
  for (int shift = 0; shift < 12; shift++) {
    const std::string comment(LONGEST_LINE - start.size() - shift, 'x');
    const std::string text = start + comment + "\r\n1 2\r\n125\r\n";
    EXPECT_EQ(read_dense(scratch.write("A.mtx", text + "7")), (Scalars{125, 7}));
    expect_refusal(scratch.write("A.mtx", text + "x"), "line 5: ");
  }
}

TEST(MatrixMarket, ReadsGzipAndNoticesItsTruncation) {
  const ScratchDirectory scratch;
  const std::string path = scratch.path() + "/A.mtx.gz";
  gzFile file = gzopen(path.c_str(), "wb");
  gzputs(file, (banner("array real general") + "1 2\n3\n4\n").c_str());
  gzclose(file);
  EXPECT_EQ(read_dense(path), (Scalars{3, 4}));
  std::string damaged = read_file(path);
  damaged[damaged.size() - 6] ^= 1; // in the checksum
  expect_refusal(scratch.write("damaged.gz", damaged), "data is damaged");
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 10);
  expect_refusal(path, "truncated");
}

TEST(MatrixMarket, ConjugatesAHermitianFileOrRefusesComplexValues) {
  const ScratchDirectory scratch;
  const std::string path =
      scratch.write("A.mtx", banner("coordinate complex hermitian") + "2 2 1\n2 1 1 2\n");
#if defined(PETSC_USE_COMPLEX)
  EXPECT_EQ(read_dense(path), (Scalars{0, PetscCMPLX(1, -2), PetscCMPLX(1, 2), 0}));
#else
  expect_refusal(path, "complex");
#endif
}

// The values of "4x4: [0 1-2i; 0.5i 2]", row by row.
Scalars listed_values(const std::string &text) {
  Scalars values;
  const char *at = text.c_str() + text.find('[');
  for (char *end = nullptr; *at != ']'; at = end + (*end == ';')) {
    ocl_scalar value = {std::strtod(at + 1, &end), 0};
    if (*end == 'i') std::swap(value.re, value.im);
    if (*end == '+' || *end == '-') value.im = std::strtod(end, &end);
    end += *end == 'i';
    values.push_back(ScalarFromDevice(value));
  }
  return values;
}

TEST(PublicMatrices, InEachFormReadOrAreRefusedAsListed) {
  const std::map<std::string, std::string> causes = {
      {"symmetric-both-triangles.mtx", "both triangles"},
      {"zero-based.mtx", "line 3: row index 0"},
      {"integer-with-fractions.mtx", "line 4: the value '-0.5' is not an integer"},
      {"no-banner.mtx", "banner"},
      {"truncated.mtx", "ends after 7 of 12"},
      {"truncated.mtx.gz", "ends early"},
      {"harwell-boeing.rua", "not a Matrix Market file"}};
  const auto forms = public_matrices("forms/EXPECTED.tsv");
  if (forms.empty()) GTEST_SKIP() << no_public_matrices;
  std::map<std::string, std::string> expected;
  for (const auto &form : forms) {
    const std::string &path = form.at("file"), name = std::filesystem::path(path).filename();
    std::string &result = expected[name] = form.at("expected");
    if (result.rfind("same as ", 0) == 0) result = expected.at(split(result, ' ').back());
    if (result.rfind("refuse", 0) == 0)
      expect_refusal(path, causes.count(name) ? causes.at(name) : name);
    else if (result.find('i', result.find('[')) != std::string::npos && !PetscDefined(USE_COMPLEX))
      expect_refusal(path, "complex");
    else
      EXPECT_EQ(read_dense(path), listed_values(result)) << name;
  }
}

// For x_i = 1 + (i mod 7) / 8, as in the index.
PetscReal norm_of_product(Mat stock, ocl_spmv_kind kind, Product *product) {
  OwnedMat A;
  OwnedVec x, y;
  PetscInt first = 0, end = 0;
  PetscScalar *values = nullptr;
  const PushedOptions options;
  options->spmv = kind;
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
