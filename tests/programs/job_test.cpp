// Whole jobs that fail, and that start and end in unusual ways. tests/faults/job.c has the options.
#include "tests/programs/run.h"

namespace {

const std::string job = "timeout 60 fault_job -opencl_portable";

std::string stock_results() {
  static const std::string results = lines_with(run(job + " -type aij").out, "results: ");
  return results;
}

void expect_clean_end(const Finished &done, size_t results, size_t finalizes) {
  EXPECT_EQ(done.status, 0) << done.out;
  EXPECT_EQ(count_of(done.out, stock_results()), results) << done.out;
  EXPECT_EQ(count_of(done.out, "OpenCL objects left: 0\n"), finalizes) << done.out;
  EXPECT_EQ(count_of(done.out + done.err, " bytes "), 0U) << done.out;
}

TEST(Job, EndsWithTheCauseWhenOneRankFailsOrAll) {
  const std::pair<const char *, const char *> cases[] = {
      {" -fail allocation -at 150 -on_rank 1", "out of device memory"},
      {" -fail build -at 5", "failed to build"},
      {" -fail launch -at 300 -on_rank 0", "CL_OUT_OF_RESOURCES"},
      {" -fail transfer -at 60 -on_rank 1", "CL_OUT_OF_RESOURCES"}};
  for (const auto &[fault, cause] : cases) {
    const Finished done = run(on_ranks(2) + job + fault);
    EXPECT_EQ(done.status, 97) << fault; // PETSC_ERR_GPU
    EXPECT_TRUE(has(lines_with(done.err, "PETSC ERROR"), cause));
    EXPECT_EQ(count_of(done.out, "results"), 0U);
  }
}

const std::string taken_over = " -type aij -opencl_takeover -opencl_min_size 0 -opencl_device 0";

TEST(Job, EndsWithTheCauseWhenALeaderFailsWhileItsFollowersWait) {
  const std::string launch = on_ranks(3) + job + taken_over;
  for (const char *fault :
       {" -fail allocation -at 20", " -fail launch -at 30", " -fail transfer -at 9"}) {
    const Finished done = run(launch + fault);
    EXPECT_EQ(done.status, 97) << fault;
    EXPECT_TRUE(has(lines_with(done.err, "PETSC ERROR"), "petsc-opencl: "));
    EXPECT_EQ(count_of(done.out, "results"), 0U);
  }
}

TEST(Job, LeavesNothingBehindAfterGatheredSolves) {
  expect_clean_end(
      run(on_ranks(3) + job + taken_over + " -split -twice -malloc_debug -malloc_dump"), 4, 6);
}

TEST(Job, LeavesNothingBehindOnSubcommunicatorsAndStartsAgain) {
  expect_clean_end(run(on_ranks(3) + job + " -split -twice -malloc_debug -malloc_dump"), 4, 6);
}

TEST(Job, RaisesNoFloatingPointExceptionAlsoUnderTakeover) {
  const std::string trapped = job + " -fp_trap -twice -malloc_dump -opencl_check";
  expect_clean_end(run(trapped), 2, 2);
  expect_clean_end(run(trapped + taken_over), 2, 2);
}

} // namespace
