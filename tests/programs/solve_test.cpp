// petsc-opencl solve.
#include "tests/programs/run.h"

namespace {

// With small_matrix, this gives x = (1, 2, 3) / 3.
const char *const right_side = "%%MatrixMarket matrix array real general\n3 1\n"
                               "0.66666666666666663\n2\n2.3333333333333335\n";

void expect_thirds(const std::string &text) {
  const auto lines = split(text, '\n');
  ASSERT_EQ(lines.size(), 5U) << text;
  EXPECT_TRUE(has(lines[0], "%%MatrixMarket matrix array "));
  EXPECT_EQ(lines[1], "3 1");
  for (int i = 1; i <= 3; i++) {
    EXPECT_NEAR(std::stod(lines[i + 1]), i / 3.0, 1e-13);
    EXPECT_EQ(lines[i + 1].find('e'), 18U) << "17 digits and a point";
  }
}

class Solve : public testing::Test {
protected:
  const ScratchDirectory scratch;
  const std::string A = scratch.write("A.mtx", small_matrix),
                    b = scratch.write("b.mtx", right_side);
  const std::string x = scratch.path() + "/x.mtx";
  const std::string solve = "petsc-opencl solve -ksp_rtol 1e-14 ";

  size_t file_count() const {
    const std::filesystem::directory_iterator files(scratch.path());
    return std::distance(begin(files), end(files));
  }
};

TEST_F(Solve, Summarises) {
  const Finished done = run(on_ranks(2) + solve + A + " -ksp_type cg -pc_type jacobi");
  ASSERT_EQ(done.status, 0);
  for (const char *part : {"device:", "mpiaijopencl", "cg with jacobi", "CONVERGED_", "to solve"})
    EXPECT_TRUE(has(done.out, part));
  EXPECT_NEAR(number_after(done.out, "iterations:"), 2, 1);
  EXPECT_LT(number_after(done.out, "true residual:"), 1e-5);

  const Finished cut_short = run(solve + A + " -pc_type none -ksp_max_it 1 -ksp_rtoll 1");
  EXPECT_EQ(cut_short.status, 2);
  EXPECT_TRUE(has(cut_short.out, "DIVERGED_ITS"));
  EXPECT_TRUE(has(cut_short.err, "-ksp_max_it"));
  EXPECT_TRUE(has(cut_short.err, "-ksp_rtoll had no effect"));
}

TEST_F(Solve, WritesTheSolutionFromAnyNumberOfRanks) {
  for (const int ranks : {1, 2, 4}) {
    std::filesystem::remove(x);
    ASSERT_EQ(run(on_ranks(ranks) + solve + A + " " + b + " -o " + x).status, 0);
    expect_thirds(read_file(x));
  }
  EXPECT_EQ(file_count(), 3U);
}

TEST_F(Solve, TakesADenseTypeAndAPipe) {
  expect_thirds(run("cat " + A + " | " + solve + "/dev/stdin " + b +
                    " -mat_type denseopencl -pc_type lu -o -")
                    .out);
}

TEST_F(Solve, TakesBothFromAnArchiveOrFromOneBinaryFile) {
  const std::string here = "cd " + scratch.path() + " && ";
  ASSERT_EQ(run(here + "mkdir m && cp A.mtx m/m.mtx && cp b.mtx m/m_b.mtx && tar czf m.tar.gz "
                       "m/m_b.mtx m/m.mtx && tar czf two.tgz A.mtx b.mtx && tar cf one.tar A.mtx")
                .status,
            0);
  expect_thirds(run(here + solve +
                    "m.tar.gz m.tar.gz -o - -ksp_view_mat binary:saved::append "
                    "-ksp_view_rhs binary:saved::append")
                    .out);
  expect_thirds(run(here + "gzip saved && " + on_ranks(2) + solve + "saved.gz saved.gz -o -").out);
  expect_thirds(run(here + solve + "one.tar b.mtx -o -").out);
  EXPECT_TRUE(has(run(here + solve + "two.tgz").err, "2 files that end in .mtx"));
  EXPECT_TRUE(has(run(here + solve + "one.tar one.tar").err, "no file that ends in _b.mtx"));
}

TEST_F(Solve, TakesTheAppendedRightSideUnlessItIsGivenAnother) {
  const std::string amgx =
      scratch.write("amgx.mtx", "%%MatrixMarket matrix coordinate real general\n"
                                "%%NVAMG 3 3 diagonal rhs\n3 3 0\n0 3 0 3 0 0 0 0 3\n3\n2\n1\n3\n");
  const Finished done =
      run_successfully("cat " + amgx + " | " + solve + "/dev/stdin -pc_type pbjacobi -o " + x);
  EXPECT_TRUE(has(done.out, "3 rows in blocks of 3"));
  expect_thirds(read_file(x));
  const std::string column = scratch.write("b.txt", "6\n3\n9\n");
  const auto lines = split(run(solve + amgx + " " + column + " -pc_type pbjacobi -o -").out, '\n');
  EXPECT_NEAR(std::stod(lines.at(4)), 3, 1e-13);
  EXPECT_TRUE(has(run(solve + A + " --json " + column).err, "would be overwritten"));
}

TEST_F(Solve, PrintsACommandThatConvertsAFileOfScipyOrMatlab) {
  const std::string python = "'" PYTHON "'", here = "cd " + scratch.path() + " && ";
  scratch.write("save.py", "from scipy import io, sparse\n"
                           "sparse.save_npz('my A', io.mmread('A.mtx').tocsr())\n"
                           "io.savemat('my.mat', {'P': {'name': 'x', 'b': io.mmread('b.mtx')}})\n");
  if (run(here + python + " save.py").status != 0) GTEST_SKIP() << "there is no SciPy";
  for (const char *files : {"'my A.npz'", "A.mtx my.mat"}) {
    const Finished refused = run(here + solve + files);
    EXPECT_EQ(refused.status, 1);
    const std::string line = lines_with(refused.err, "python3 -c");
    run_successfully(here + python + line.substr(line.find(" -c")));
  }
  expect_thirds(run(here + solve + "'my A.npz.mtx' my.mat.P.b.mtx -o -").out);
}

TEST_F(Solve, OffersBlocksWhenAFactorNeedsOneRank) {
  const Finished done = run(on_ranks(2) + solve + A + " -pc_type icc");
  EXPECT_EQ(done.status, 1);
  EXPECT_TRUE(has(done.err, "-pc_type bjacobi -sub_pc_type icc"));
}

TEST_F(Solve, NamesTheCauseWhenHostMemoryRunsOut) {
  // The dense copy would take 8 TB.
  const std::string large = scratch.write(
      "large.mtx", "%%MatrixMarket matrix coordinate real general\n1000000 1000000 0\n");
  if (count_of(run("ldd '" BIN_DIR "/petsc-opencl'").out, "libasan"))
    GTEST_SKIP() << "the sanitizer cannot start under a limit on memory";
  const Finished done = run("ulimit -v 16000000 && " + solve + large + " -mat_type dense");
  EXPECT_EQ(done.status, 1);
  EXPECT_TRUE(has(done.err, "out of host memory"));
  EXPECT_TRUE(has(done.err, "A dense -mat_type"));
  EXPECT_TRUE(has(done.err, "limited to 16384 MB"));

  // A driver may abort instead. The pipe tells when the command has started to read.
  const Finished aborted =
      run("cd " + scratch.path() + " && mkfifo pipe && ulimit -c 0 && ulimit -v 16000000 && { " +
          solve + "pipe & exec 3>pipe; kill -ABRT $!; wait $!; echo $?; }");
  EXPECT_EQ(aborted.out, "134\n") << "the signal ends it as usual";
  EXPECT_TRUE(has(aborted.err, "probably because host memory ran out"));
}

TEST_F(Solve, KeepsTheOldSolutionWhenItHasNoWholeNewOne) {
  scratch.write("x.mtx", "old");
  const Finished cut_short = run(solve + A + " -pc_type none -ksp_max_it 1 -o " + x);
  EXPECT_TRUE(has(cut_short.err, "x was not written"));
  const Finished disk_full = run(on_ranks(2) + solve + A + " -o /dev/full");
  EXPECT_EQ(disk_full.status, 1);
  EXPECT_TRUE(has(disk_full.err, "cannot write /dev/full: No space"));
  EXPECT_EQ(read_file(x), "old");
  EXPECT_EQ(file_count(), 3U);
}

TEST_F(Solve, OverwritesNothingThatItWasNotMeantTo) {
  const std::string here = "cd " + scratch.path() + " && ";
  EXPECT_TRUE(has(run(solve + A + " --json " + b).err, "would be overwritten"));
  EXPECT_EQ(read_file(b), right_side);
  EXPECT_TRUE(has(run(here + solve + A + " -o ./y --json y").err, "both name"));
  EXPECT_TRUE(has(run("echo before; " + solve + A + " -o /dev/fd/1").out, "before\n%%Matrix"));
  scratch.write("A.mtx.info", "my notes");
  ASSERT_EQ(run(here + "ln -s x.mtx link && " + solve + "A.mtx b.mtx -o link").status, 0);
  expect_thirds(read_file(x));
}

TEST_F(Solve, RefusesToSolveAnotherMatrixThanTheOneMeant) {
  const std::string here = "cd " + scratch.path() + " && ";
  for (const std::string values : {"2\n1\n0\n2\n", "2e-12\n1e-12\n0\n2e-12\n"}) {
    scratch.write("B.mtx", "%%MatrixMarket matrix array real general\n2 2\n" + values);
    EXPECT_TRUE(has(run(here + solve + "B.mtx -mat_type sbaij").err, "needs a symmetric matrix"));
  }
  EXPECT_EQ(run(solve + A + " -mat_type sbaij").status, 0);
  const std::string pack =
      "mkdir p q && cp A.mtx p/p.mtx && cp B.mtx q/q.mtx && tar czf two p q && ";
  EXPECT_TRUE(has(run(here + pack + solve + "two").err, "also holds q/q.mtx"));
}

TEST_F(Solve, ComparesItselfWithStockAndReportsInJson) {
  const std::string json = scratch.path() + "/summary.json";
  const Finished done = run(on_ranks(2) + solve + "--compare " + A + " --json " + json);
  EXPECT_GT(number_after(done.out, "speed-up:"), 0);
  EXPECT_LT(number_after(done.out, "difference:"), 1e-13);
  const std::string fields = "s['entries'], s['mat_type'], s['stock']['mat_type'], s['converged']";
  EXPECT_EQ(run("'" PYTHON "' -c \"import json; s = json.load(open('" + json + "')); print(" +
                fields + ")\"")
                .out,
            "7 mpiaijopencl mpiaij True\n");
  EXPECT_EQ(run(solve + A + " --json").out.rfind("{\"device\"", 0), 0U);
}

TEST_F(Solve, ComparesOurMultigridWithGamg) {
  const Finished done = run(solve + A + " --compare -pc_type amgopencl");
  EXPECT_TRUE(has(lines_with(done.out, "stock aij:"), "with gamg"));
}

TEST_F(Solve, SaysWhatToTryWhenAPivotIsZero) {
  const std::string banner = "%%MatrixMarket matrix coordinate pattern symmetric\n";
  const std::string swap = scratch.write("swap.mtx", banner + "2 2 1\n2 1\n");
  const std::string ones = scratch.write("ones.mtx", banner + "2 2 3\n1 1\n2 1\n2 2\n");
  for (const std::string &arguments : {swap, ones + " -mat_type denseopencl -pc_type lu"}) {
    const Finished done = run(solve + arguments);
    EXPECT_EQ(done.status, 2);
    EXPECT_TRUE(has(done.err, "-pc_type"));
  }
  // Stock's sparse LU does not pivot.
  const Finished pivoted = run(
      solve + swap + " -mat_type denseopencl -pc_type lu --compare -ksp_error_if_not_converged");
  EXPECT_EQ(pivoted.status, 0);
  EXPECT_TRUE(has(lines_with(pivoted.out, "stock aij:"), "DIVERGED"));
  EXPECT_EQ(count_of(pivoted.out, "speed-up"), 0U);
}

TEST_F(Solve, AdvisesOnEachWayOfFallingShort) {
  const std::string indefinite = scratch.write(
      "indefinite.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n0\n0\n-1\n");
  const std::pair<std::string, const char *> cases[] = {
      {indefinite + " -ksp_type cg -pc_type none", "needs a symmetric positive definite"},
      {A + " -ksp_type richardson -ksp_richardson_scale 9 -pc_type none", "This method diverges"},
      {A + " -ksp_type preonly -pc_type none", "x is no solution"}};
  for (const auto &[arguments, advice] : cases)
    EXPECT_TRUE(has(run(solve + arguments).err, advice));
}

TEST_F(Solve, ShowsProgressOnlyWhenAskedOrOnATerminal) {
  // The solve lasts as long as its monitor's reader sleeps.
  const std::string slow = solve + A + " -mat_type aij -ksp_type richardson -ksp_max_it 3000 " +
                           "-ksp_convergence_test skip -ksp_monitor";
  const std::string reader = " | (read -r first; sleep 1; cat)";
  EXPECT_TRUE(has(run(slow + " --progress" + reader).err, "solving: iteration"));
  EXPECT_EQ(count_of(run_successfully(slow + reader).err, "solving"), 0U);
}

TEST(PublicMatrices, ThatArePositiveDefiniteSolve) {
  if (public_matrices().empty()) GTEST_SKIP() << no_public_matrices;
  for (const auto &matrix : public_matrices()) {
    if (matrix.at("spd") != "yes") continue;
    const Finished done = run("petsc-opencl solve " + matrix.at("file") +
                              " -ksp_type cg -pc_type jacobi -ksp_norm_type unpreconditioned");
    EXPECT_EQ(done.status, 0) << done.out;
    EXPECT_LT(number_after(done.out, "true residual:"), 1e-4) << matrix.at("file");
  }
}

} // namespace
