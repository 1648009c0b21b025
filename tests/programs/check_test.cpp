// petsc-opencl check. tests/support/faulty_opencl.c lists the mistakes in the kernels.
#include "tests/programs/run.h"

namespace {

// The check's line, and the indented ones after it.
std::string entry_of(const std::string &report, const std::string &name) {
  std::string entry;
  for (const std::string &line : split(report, '\n')) {
    if (!entry.empty() && line.rfind("    ", 0) != 0) break;
    if (!entry.empty() || line.rfind(name + "  ", 0) == 0) entry += line + "\n";
  }
  return entry;
}

void expect_failure(const std::string &report, const char *name, const char *cause,
                    const char *remedy) {
  const std::string entry = entry_of(report, name);
  EXPECT_TRUE(has(entry, "FAILED")) << name;
  EXPECT_TRUE(has(entry, "on 1 of 2 ranks, first on rank 1"));
  EXPECT_TRUE(has(entry, cause));
  EXPECT_TRUE(has(lines_with(entry, "remedy: "), remedy));
}

TEST(Check, PassesOnASoundDeviceAndDescribesIt) {
  const ScratchDirectory cache;
  const Finished done = run(on_ranks(2) + "petsc-opencl check -opencl_takeover -opencl_min_size 0" +
                            " -malloc_dump -opencl_cache_dir " + cache.path());
  ASSERT_EQ(done.status, 0) << done.out;
  for (const char *part : {"petsc-opencl 0.", "PETSc 3.", "-bit indices", "; 2 ranks",
                           "platform: ", "device: ", "driver: ", "limits: ", "vendor paths: "})
    EXPECT_TRUE(has(done.out, part));
  for (const char *name : {"transfers", "MatMult, mesh", "dense LU", "COO assembly across ranks"})
    EXPECT_TRUE(has(entry_of(done.out, name), " ok ")) << name;
  EXPECT_TRUE(has(done.out, std::to_string(count_of(done.out, " ok ")) + " passed, 0 failed, 0 s"));
  EXPECT_EQ(count_of(done.out + done.err, " bytes "), 0U) << "memory was not freed";
  EXPECT_FALSE(has(done.out, "smaller work-groups"));
  EXPECT_TRUE(std::filesystem::is_empty(cache.path()));
}

TEST(Check, FindsEachWrongKernelOnOneRankAndNamesTheWayAroundIt) {
  const std::string check = "petsc-opencl check -opencl_portable 0";
  const Finished done = run(on_ranks(1) + check + " : -n 1 " + with_fault("wrong-kernels") + check);
  const std::string &report = done.out;
  EXPECT_EQ(done.status, 3);
  EXPECT_TRUE(has(lines_with(report, "vendor paths: "), "streaming loads"));
  expect_failure(report, "MatMult, balanced", "after MatMult, value", "run with -opencl_portable,");
  expect_failure(report, "MatMult, grid", "after MatMult, value", "run with -opencl_spmv scalar,");
  // On a GPU, another layout avoids the fused kernel too.
  const bool is_gpu = has(lines_with(report, "device: "), "(gpu)");
  expect_failure(report, "fused MatMult", "in the deferred MatMult",
                 is_gpu ? "run with -opencl_spmv vector," : "run with -opencl_fusion off,");
  expect_failure(report, "point-block Jacobi", "after PCApply", "another -pc_type");
  expect_failure(report, "scatters", "is off by", "only another device");
  expect_failure(report, "element-wise operations", "after VecAXPY", "only another device");
  EXPECT_TRUE(has(entry_of(report, "scatters across ranks"), "skipped"));
  EXPECT_TRUE(has(entry_of(report, "dense LU"), " ok "));
  EXPECT_TRUE(has(report, " passed, 7 failed, 7 skipped"));
}

TEST(Check, SkipsWhatReliesOnABrokenSortAndGoesOn) {
  const Finished done = run(with_fault("build-sort") + "petsc-opencl check");
  EXPECT_EQ(done.status, 3);
  EXPECT_TRUE(has(entry_of(done.out, "sort"), "FAILED"));
  EXPECT_TRUE(has(entry_of(done.out, "COO assembly"), "skipped: it relies on the sort"));
  EXPECT_TRUE(has(done.out, " passed, 1 failed, 10 skipped"));
}

TEST(Check, SaysThatTheDriverLimitsItsWorkGroups) {
  const Finished done = run(with_fault("idle-group-limit") + "petsc-opencl check");
  EXPECT_EQ(done.status, 0) << done.out;
  EXPECT_TRUE(has(done.out, "limits some of rank 0's kernels to smaller work-groups"));
}

TEST(Check, PrintsItsSummaryThoughAKernelEndsTheProcessOrTheDevice) {
  const std::pair<const char *, const char *> cases[] = {
      {"crashing-kernels", "crashed"},
      {"aborting-kernels", "aborted"},
      {"lost-device", "CL_DEVICE_NOT_AVAILABLE"}};
  for (const auto &[fault, cause] : cases) {
    const Finished done = run(with_fault(fault) + "petsc-opencl check");
    EXPECT_EQ(done.status, 3);
    EXPECT_TRUE(has(done.out, cause));
    EXPECT_TRUE(has(done.out, " passed, 1 failed, "));
  }
}

TEST(Check, PrintsOneSummaryThoughALaterRankOrEveryRankCrashes) {
  const std::string sound = "petsc-opencl check", crashing = with_fault("crashing-kernels") + sound;
  for (const std::string &first : {sound, crashing}) {
    const Finished done = run(on_ranks(1).append(first).append(" : -n 1 ").append(crashing));
    EXPECT_EQ(done.status, 3);
    EXPECT_TRUE(has(done.out, first == sound ? "on rank 1:" : "on rank 0:"));
    EXPECT_EQ(count_of(done.out, " passed, 1 failed, "), 1U) << done.out;
  }
}

TEST(Check, PassesUnderTheOptionsThatItAdvises) {
  const Finished done =
      run(with_fault("avoidable-wrong-kernels") +
          "petsc-opencl check -opencl_portable -opencl_spmv scalar -opencl_fusion off");
  EXPECT_EQ(done.status, 0) << done.out;
  EXPECT_TRUE(has(done.out, "vendor paths: none, under -opencl_portable"));
  EXPECT_TRUE(has(entry_of(done.out, "MatMult, scalar"), " ok "));
  EXPECT_TRUE(has(entry_of(done.out, "MatMult, grid"), "skipped"));
  EXPECT_TRUE(has(entry_of(done.out, "fused MatMult"), "skipped"));
}

} // namespace
