#include "tests/programs/run.h"

namespace {

const char *const small_matrix = "%%MatrixMarket matrix coordinate real symmetric\n"
                                 "3 3 5\n1 1 4\n2 1 -1\n2 2 5\n3 2 -1\n3 3 3\n";

TEST(Command, PrintsThePathOfTheLibrary) {
  EXPECT_EQ(run("test -f \"$(cd / && petsc-opencl path)\"").status, 0);
}

TEST(Command, ExplainsItself) {
  EXPECT_TRUE(has(run("petsc-opencl --help").out, "petsc-opencl solve"));
  EXPECT_TRUE(has(run("petsc-opencl --version").out, "for PETSc 3."));
  const Finished done = run("petsc-opencl slove");
  EXPECT_EQ(done.status, 1);
  EXPECT_TRUE(has(done.err, "no command 'slove'"));
}

TEST(Command, BindsEachRankToADeviceOfItsOwn) {
  const Finished listed = run("petsc-opencl devices");
  EXPECT_TRUE(has(listed.out, "compute units"));
  if (!count_of(listed.out, "Portable Computing Language")) GTEST_SKIP() << "PoCL is absent";
  const std::string out = run("POCL_DEVICES='pthread pthread' " + on_ranks(3) +
                              "petsc-opencl devices -opencl_device portable")
                              .out;
  const auto device_of = [&](const char *rank) {
    return number_after(lines_with(out, rank), "takes device");
  };
  EXPECT_NE(device_of("rank 0"), device_of("rank 1"));
  EXPECT_EQ(device_of("rank 0"), device_of("rank 2"));
}

TEST(Command, SolvesAndSummarises) {
  const ScratchDirectory scratch;
  const std::string solve = "petsc-opencl solve " + scratch.write("A.mtx", small_matrix);
  const Finished done = run(on_ranks(2) + solve + " -ksp_type cg -pc_type jacobi");
  ASSERT_EQ(done.status, 0) << done.err;
  for (const char *part : {"device:", "mpiaijopencl", "cg with jacobi", "CONVERGED_", "to solve"})
    EXPECT_TRUE(has(done.out, part));
  EXPECT_NEAR(number_after(done.out, "iterations:"), 2, 1);
  EXPECT_LT(number_after(done.out, "true residual:"), 1e-5);

  const Finished cut_short = run(solve + " -pc_type none -ksp_max_it 1");
  EXPECT_EQ(cut_short.status, 2);
  EXPECT_TRUE(has(cut_short.out, "DIVERGED_ITS"));
  EXPECT_TRUE(has(cut_short.err, "-ksp_max_it"));
}

TEST(Command, RefusesBadInputInOneMessage) {
  const ScratchDirectory scratch;
  const std::string wide =
      scratch.write("A.mtx", "%%MatrixMarket matrix array real general\n1 2\n1\n2\n");
  const std::pair<std::string, const char *> cases[] = {
      {"solve", "needs a matrix"},
      {"solve " + scratch.path() + "/absent.mtx", "No such file"},
      {"solve " + wide, "needs a square matrix"},
      {"bench -matrices cube", "7-point 27-point"}};
  for (const auto &[arguments, cause] : cases) {
    const Finished done = run(on_ranks(2) + "petsc-opencl " + arguments);
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(count_of(done.err, cause), 1U) << done.err;
    EXPECT_EQ(count_of(done.err, "PETSC ERROR"), 0U);
  }
}

TEST(Command, BenchmarksEveryCaseAndChecksEachResult) {
  const ScratchDirectory scratch;
  const std::string json = scratch.path() + "/results.json";
  const Finished done =
      run(on_ranks(2) + "petsc-opencl bench -rows 600 -grids 6 -length 999 -orders 40" +
          " -samples 1 -json " + json);
  ASSERT_EQ(done.status, 0) << done.out << done.err;
  for (const char *part : {"graph", "CG + Jacobi", "VecMDot", "triad", "| aij ", "| aijopencl"})
    EXPECT_TRUE(has(done.out, part));
  EXPECT_GE(count_of(read_file(json), "\"correct\": true"),
            2U * (5 * 9 + 5 * 4 + 2 + 4) + 1 + 3 + 2);
}

TEST(Command, BenchmarksAFileAndMarksAWrongResult) {
  const ScratchDirectory scratch;
  const std::string bench = "petsc-opencl bench " + scratch.write("A.mtx", small_matrix);
  EXPECT_TRUE(has(run(bench + " -samples 1 -cases multiply -mat_type baij,aijopencl:vector").out,
                  ", vector, "));

  // SBAIJ takes the lower triangle from the upper one.
  const std::string lopsided = scratch.write(
      "B.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n1 2 1\n2 2 1\n");
  const Finished done =
      run("petsc-opencl bench " + lopsided + " -samples 1 -cases multiply -mat_type sbaij");
  EXPECT_EQ(done.status, 3);
  EXPECT_TRUE(has(done.out, "WRONG"));
}

TEST(PublicMatrices, ThatArePositiveDefiniteSolve) {
  if (public_matrices().empty()) GTEST_SKIP() << no_public_matrices;
  for (const auto &matrix : public_matrices()) {
    if (matrix.at("spd") != "yes") continue;
    const Finished done = run("petsc-opencl solve " + matrix.at("file") +
                              " -ksp_type cg -pc_type jacobi -ksp_norm_type unpreconditioned");
    EXPECT_EQ(done.status, 0) << done.out << done.err;
    EXPECT_LT(number_after(done.out, "true residual:"), 1e-4) << matrix.at("file");
  }
}

} // namespace
