// Whole jobs whose ranks share a device.
#include "tests/programs/run.h"

namespace {

const std::string cells = "cells -n 24 -steps 2";

std::string gathered(const std::string &program) {
  static const std::string device = any_device();
  return "petsc-opencl run " + program + device + " -opencl_view ";
}

std::string steps_of(const Finished &done) {
  return lines_with(done.out, "Step");
}

TEST(Gathering, IsTheDefaultAndOpensTheDeviceOnTheLeaderAlone) {
  const std::string stock = steps_of(run_successfully(on_ranks(3) + cells));
  const Finished ours = run_successfully(on_ranks(3) + gathered(cells) + "-log_view");
  EXPECT_EQ(steps_of(ours), stock);
  EXPECT_EQ(count_of(ours.out, "launches:"), 1U);
  EXPECT_TRUE(has(ours.out, "gathered solves: 2"));
  EXPECT_TRUE(has(ours.out, "OpenCLGatherMat"));
  EXPECT_EQ(ours.err, "");

  const Finished in_turns = run_successfully(on_ranks(3) + gathered(cells) +
                                             "-opencl_gather false -opencl_min_size 1000");
  EXPECT_EQ(steps_of(in_turns), stock);
  EXPECT_EQ(count_of(in_turns.out, "launches:"), 3U);
}

TEST(Gathering, PrintsTheSameDigitsOnAnyNumberOfRanks) {
  const auto history_on = [](int ranks) {
    const std::string options = "-pc_type jacobi -ksp_monitor -opencl_min_size 1000";
    return lines_with(run_successfully(on_ranks(ranks) + gathered(cells) + options).out, "norm");
  };
  const std::string alone = history_on(1);
  EXPECT_GT(count_of(alone, "\n"), 100U);
  for (const int ranks : {2, 5}) EXPECT_EQ(history_on(ranks), alone) << ranks;
}

TEST(Gathering, FallsBackOnMessagesAndSaysSoOnceIfMemoryCannotBeShared) {
  const Finished done =
      run_successfully(on_ranks(3) + with_fault("no-shared-memory") + gathered(cells));
  EXPECT_EQ(steps_of(done), steps_of(run(on_ranks(3) + cells)));
  EXPECT_TRUE(has(done.out, "gathered solves: 2"));
  EXPECT_EQ(count_of(done.err, "cannot share"), 1U) << done.err;
}

TEST(Gathering, StopsRanksThatDisagreeAboutIt) {
  const Finished done = run("timeout 60 " + on_ranks(1) + gathered(cells) + ": -n 1 " +
                            gathered(cells) + "-opencl_gather false");
  EXPECT_NE(done.status, 0);
  EXPECT_TRUE(has(lines_with(done.err, "PETSC ERROR"), "-opencl_gather"));
}

// Each rank leaves its process's number in a file. The job is killed after its first step.
TEST(Gathering, LeavesNoSharedMemoryBehindAKill) {
  const ScratchDirectory scratch;
  const std::string job = "timeout 100 " + on_ranks(3) + "sh -c 'echo $$ >>ranks; exec " +
                          gathered("cells -n 24 -steps 100000") + "' >out 2>&1 &";
  const std::string script = scratch.write("kill", "cd '" + scratch.path() + "'\n" + job + R"(
segments() { awk 'NR == FNR { ours[$1] } $5 in ours' ranks /proc/sysvipc/shm | wc -l; }
for attempt in $(seq 1000); do grep -q 'Step 1' out && break; sleep 0.1; done
echo before: $(segments)
kill -KILL $(cat ranks)
wait
echo after: $(segments))");
  const std::string out = run_successfully("sh " + script).out;
  EXPECT_GT(number_after(out, "before:"), 0);
  EXPECT_EQ(number_after(out, "after:"), 0);
}

} // namespace
