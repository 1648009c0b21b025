#include "tests/programs/run.h"

namespace {

TEST(Command, PrintsThePathOfTheLibrary) {
  EXPECT_EQ(run("test -f \"$(cd / && petsc-opencl path)\"").status, 0);
}

TEST(Command, ExplainsItself) {
  const std::string help = run("petsc-opencl --help").out;
  EXPECT_TRUE(has(help, "petsc-opencl solve"));
  EXPECT_TRUE(has(help, "petsc-opencl check"));
  EXPECT_TRUE(has(run("petsc-opencl --version").out, "for PETSc 3."));
  EXPECT_TRUE(has(run("petsc-opencl run").err, "run needs a program"));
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

TEST(Command, RefusesBadInputInOneMessage) {
  const ScratchDirectory scratch;
  const std::string square = scratch.write("square.mtx", small_matrix);
  const std::string wide =
      scratch.write("A.mtx", "%%MatrixMarket matrix array real general\n1 2\n1\n2\n");
  const std::pair<std::string, const char *> cases[] = {
      {"solve", "needs a matrix"},
      {"solve " + scratch.path() + "/absent.mtx", "No such file"},
      {"solve " + wide, "needs a square matrix"},
      {"solve " + square + " " + wide, "one column of 3 values"},
      {"solve " + square + " " + square + " extra", "does not take 'extra'"},
      {"solve " + square + " --compair", "does not take '--compair'"},
      {"solve " + square + " -o", "-o needs"},
      {"solve " + square + " -o " + square, "would be overwritten"},
      {"solve " + square + " -o " + scratch.path() + "/absent/x", "cannot write"},
      {"solve " + square + " -mat_block_size 2", "does not divide"},
      {"bench " + square + " -cases cg", "nothing to measure"},
      {"bench -matrices cube", "7-point 27-point"}};
  for (const auto &[arguments, cause] : cases) {
    const Finished done = run(on_ranks(2) + "petsc-opencl " + arguments);
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(count_of(done.err, cause), 1U);
    EXPECT_EQ(count_of(done.err, "PETSC ERROR"), 0U);
  }
  EXPECT_EQ(read_file(square), small_matrix);
}

TEST(Command, BenchmarksEveryCaseAndChecksEachResult) {
  const ScratchDirectory scratch;
  const std::string json = scratch.path() + "/results.json";
  // On so small a matrix of jumps, stock GAMG's own bound can fall below the largest eigenvalue.
  const Finished done = run(
      on_ranks(2) + "petsc-opencl bench -rows 600 -grids 6 -length 999 -orders 40" +
      " -mg_levels_ksp_chebyshev_esteig 0,0.1,0,1.3 -opencl_fusion off -samples 1 -json " + json);
  ASSERT_EQ(done.status, 0) << done.out;
  for (const char *part :
       {"graph", "CG + Jacobi", "VecMDot", "BiCGStab", "Runge-Kutta", "triad", "halo exchange",
        "Stokes", "block SOR", "A times 8 columns", "| aij ", "| aijopencl"})
    EXPECT_TRUE(has(done.out, part));
  EXPECT_GE(count_of(read_file(json), "\"correct\": true"),
            2U * (5 * 9 + 5 * 4 + 2 + 4) + 1 + 3 + 2);
}

TEST(Command, BenchmarksTakeoverOurMultigridAndShuffledEntries) {
  const Finished done =
      run("petsc-opencl bench -cases coo,cg,baij,multigrid -matrices mesh -rows 600 "
          "-grids 6 -mat_type takeover,amgopencl -opencl_device 0 "
          "-opencl_min_size 0 -opencl_fusion off -samples 1 -shuffle -progress");
  EXPECT_EQ(done.status, 0) << done.out;
  for (const char *part : {"mesh, takeover: ", "6^3, takeover: ", "ILU(1), 7-point 6^3, takeover: ",
                           "mesh, amgopencl: "})
    EXPECT_TRUE(has(done.err, part));
}

TEST(Command, BenchmarksWithARankThatHasNoRowsAndWritesJsonToStdout) {
  const Finished done =
      run(on_ranks(2) + "petsc-opencl bench -cases rk -grids 1 -samples 1 --json");
  EXPECT_EQ(done.status, 0);
  EXPECT_TRUE(has(done.out, "\"correct\": true"));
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

// Each rank checks a dense LU of its own.
TEST(Command, MarksAResultThatIsWrongOnALaterRankOnly) {
  // Through a cache, the ranks would get each other's kernels, and so would later tests.
  const std::string bench = "petsc-opencl bench -cases dense -orders 8 -samples 1 -json - "
                            "-opencl_cache_dir none -opencl_builders 0";
  const Finished done = run(on_ranks(1) + bench + " : -n 1 " + with_fault("wrong-kernels") + bench);
  EXPECT_EQ(done.status, 3);
  EXPECT_TRUE(has(done.out, "\"correct\": false"));
}

} // namespace
