// What a program that knows nothing of the plugin sees of it.
#include "tests/programs/run.h"

namespace {

std::string poisson(const std::string &options = "-dm_vec_type opencl") {
  return std::string("poisson -da_grid_x 9 -da_grid_y 9 -da_grid_z 9") + load_plugin +
         " -dm_mat_type aijopencl -ksp_type cg -pc_type jacobi " + options;
}

TEST(Loading, ReportsEachRanksDeviceAndWhatRanOnTheHost) {
  const Finished done =
      run(on_ranks(2) + poisson("-dm_vec_type opencl -opencl_view -pc_type sor -dm_mat_type baij"));
  ASSERT_EQ(done.status, 0);
  EXPECT_TRUE(has(done.out, "rank 1: "));
  EXPECT_GT(number_after(done.out, "launches:"), 0);
  EXPECT_GT(number_after(done.out, "peak device memory:"), 0);
  EXPECT_TRUE(has(lines_with(done.out, "not AIJ on the device"), "MatSOR"));
}

TEST(Loading, RanksHostWorkByItsCostAndNamesAnOption) {
  const std::string direct = poisson("-dm_vec_type opencl -pc_type lu -opencl_view");
  const std::string out = run(direct).out;
  EXPECT_TRUE(has(lines_with(out, "MatSolve"), "the factor is on the host"));
  EXPECT_TRUE(has(out, "costliest first"));
  EXPECT_TRUE(has(lines_with(run(direct + " json").out, "\"change\""), "-pc_type amgopencl"));
  EXPECT_EQ(count_of(run_successfully(poisson("-dm_vec_type opencl -opencl_view")).out, "MatSolve"),
            0U);
}

TEST(Loading, WarnsOnceWhenManyRanksShareAGpu) {
  const std::string program = with_fault("one-gpu") + "linked -opencl_device 0";
  EXPECT_EQ(count_of(run(on_ranks(9) + program).err, "9 ranks share a GPU"), 1U);
  EXPECT_EQ(count_of(run_successfully(on_ranks(2) + program).err, "take turns"), 0U);
}

TEST(Loading, LogsItsEventsAndFreesItsMemory) {
  const Finished done = run(on_ranks(2) + poisson("-dm_vec_type opencl -log_view -malloc_dump"));
  for (const char *event : {"\nOpenCLBuild", "\nOpenCLUpload", "\nOpenCLWait"})
    EXPECT_GT(number_after(done.out, event), 0);
  EXPECT_EQ(count_of(done.out + done.err, " bytes "), 0U) << done.out;
}

TEST(Loading, SaysHowDeferredTimeIsCountedOrTimesEachEvent) {
  const std::string logged = poisson("-dm_vec_type opencl -log_view -opencl_view");
  const std::string deferred = run(logged).out, each = run(logged + " -opencl_synchronize").out;
  EXPECT_GT(number_after(deferred, "\nOpenCLDeferred"), 0);
  EXPECT_TRUE(has(deferred, "-opencl_synchronize times each event"));
  EXPECT_EQ(count_of(each, "OpenCLDeferred"), 0U);
  EXPECT_GE(number_after(each, "waits:"), number_after(each, "launches:") - 5); // but for fills
}

TEST(Loading, NamesTheDeferredOperationThatFailed) {
  const Finished done = run(with_fault("build-axpy") + poisson() + " -opencl_cache_dir none");
  EXPECT_NE(done.status, 0);
  EXPECT_TRUE(has(lines_with(done.err, "failed to build"), "in the deferred VecAXPY"));
}

TEST(Loading, KeepsKernelsOnDiskForTheNextRun) {
  const ScratchDirectory cache;
  const std::string command = "linked -opencl_view -opencl_cache_dir " + cache.path();
  EXPECT_TRUE(has(run(command).out, "2 compiled, 0 from the cache"));
  const Finished again = run(command);
  EXPECT_TRUE(has(again.out, "0 compiled, 2 from the cache"));
  EXPECT_TRUE(has(again.out, "The norm is 300"));
}

TEST(Loading, WarnsOnceOfHostVectorsAndNamesTheOption) {
  const Finished done = run(on_ranks(2) + poisson("-opencl_view json"));
  EXPECT_EQ(done.status, 0);
  EXPECT_EQ(count_of(done.err, "Add -dm_vec_type opencl"), 1U);
  EXPECT_TRUE(has(done.out, "not of type opencl"));
  EXPECT_TRUE(has(lines_with(done.out, "\"change\""), "-dm_vec_type opencl"));
  EXPECT_EQ(count_of(run_successfully(poisson()).err, "host vectors"), 0U);
}

TEST(Loading, SaysOnceThatThereIsNoGpuUnlessTheCpuWasAskedFor) {
  const std::string command = on_ranks(2) + with_fault("no-gpu") + "linked";
  EXPECT_EQ(count_of(run(command).err, "no usable GPU"), 1U);
  EXPECT_EQ(count_of(run_successfully(command + " -opencl_device cpu").err, "no usable GPU"), 0U);
}

void expect_petsc_error(const std::string &command, const char *cause, const char *remedy) {
  const Finished done = run(command);
  EXPECT_NE(done.status, 0);
  const std::string error = lines_with(done.err, "PETSC ERROR");
  EXPECT_TRUE(has(error, cause));
  EXPECT_TRUE(has(error, remedy));
}

TEST(Loading, NamesTheCauseAndTheRemedyOfEachFailure) {
  const ScratchDirectory no_drivers;
  expect_petsc_error("OCL_ICD_VENDORS=" + no_drivers.path() + " " + poisson(), "no OpenCL platform",
                     "Install");
  expect_petsc_error(with_fault("no-fp64") + poisson(), "no double precision", "-opencl_device");
  expect_petsc_error(with_fault("build") + poisson() + " -opencl_cache_dir none", "failed to build",
                     "-opencl_portable");
  expect_petsc_error(poisson() + " -opencl_device abacus", "abacus", "Give gpu, cpu");
  expect_petsc_error(poisson() + " -opencl_spmv fastest", "fastest", "balanced");
}

TEST(Loading, NamesTheOnlyDriverIfItFailsToLoad) {
  const ScratchDirectory drivers;
  const std::string library = drivers.write("libgpu.so", "no library");
  for (const std::string &named : {drivers.path(), drivers.write("gpu.icd", library), library})
    EXPECT_TRUE(has(run("LC_ALL=C OCL_ICD_VENDORS=" + named + " petsc-opencl devices").err,
                    "failed to load: " + library + ": file too short"));
}

TEST(Loading, FollowsAKernelsOwnGroupLimitOrNamesIt) {
  const std::string program = "linked -opencl_shape gpu";
  EXPECT_TRUE(has(run(with_fault("low-group-limit") + program).out, "The norm is 300"));
  expect_petsc_error(with_fault("enforced-group-limit") + program, "allows this kernel only 2",
                     "-opencl_shape cpu");
  EXPECT_TRUE(has(run(with_fault("enforced-group-limit") + "linked -opencl_shape cpu").out,
                  "The norm is 300"));
  EXPECT_TRUE(has(run(with_fault("idle-group-limit") + program).out, "The norm is 300"));
}

void expect_stock_iterations_without_transfers(const std::string &program, const char *types) {
  for (const int ranks : {1, 2, 3}) {
    for (const char *method : {" -ksp_type cg", " -ksp_type gmres"}) {
      const std::string stock = on_ranks(ranks) + program + method +
                                " -pc_type jacobi -ksp_converged_reason -ksp_rtol 1e-7";
      const std::string ours = stock + load_plugin + types + " -opencl_view -opencl_check";
      SCOPED_TRACE(ours);
      const Finished whole = run(ours), cut_short = run(ours + " -ksp_max_it 2");
      ASSERT_EQ(whole.status, 0);
      const double iterations = number_after(whole.out, "CONVERGED_RTOL iterations");
      EXPECT_NEAR(iterations, number_after(run(stock).out, "CONVERGED_RTOL iterations"), 1);
      EXPECT_GT(number_after(whole.out, "launches:"), iterations);
      EXPECT_EQ(count_of(whole.out, "  vectors: "), size_t(ranks));
      EXPECT_EQ(lines_with(whole.out, "  vectors: "), lines_with(cut_short.out, "  vectors: "));
    }
  }
}

class Tutorials : public testing::Test {
  void SetUp() override {
    if (!std::filesystem::exists(BIN_DIR "/ksp_ex2"))
      GTEST_SKIP() << "PETSC_EXAMPLES was not found";
  }
};

TEST_F(Tutorials, KspEx2) {
  expect_stock_iterations_without_transfers("ksp_ex2 -m 20 -n 20",
                                            " -mat_type aijopencl -vec_type opencl");
}

TEST_F(Tutorials, KspEx2MovesNoVectorWithTheUsualPreconditioners) {
  for (const int ranks : {1, 3}) {
    for (const char *pc : {"", ranks > 1 ? " -sub_pc_type icc" : " -pc_type icc", " -pc_type sor",
                           " -pc_type pbjacobi"}) {
      const std::string stock = on_ranks(ranks) + "ksp_ex2" + pc;
      const Finished ours =
          run(stock + load_plugin + " -mat_type aijopencl -vec_type opencl -opencl_view");
      EXPECT_EQ(number_after(ours.out, "iterations"), number_after(run(stock).out, "iterations"))
          << stock;
      EXPECT_EQ(count_of(ours.out, "vectors: 0 uploads (0.000 MB), 0 downloads"), size_t(ranks))
          << stock;
    }
  }
}

TEST_F(Tutorials, KspEx45) {
  expect_stock_iterations_without_transfers("ksp_ex45 -da_refine 1",
                                            " -dm_mat_type aijopencl -dm_vec_type opencl");
}

} // namespace
