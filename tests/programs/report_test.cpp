// The forms of -opencl_view, as a whole program prints them.
#include "tests/programs/run.h"

namespace {

std::string reported_solve() {
  return std::string("poisson -da_grid_x 9 -da_grid_y 9 -da_grid_z 9") + load_plugin +
         " -dm_mat_type aijopencl -dm_vec_type opencl -ksp_type cg -pc_type jacobi ";
}

TEST(Report, IsJsonWhosePartsAddUpBesidePetscsOwnLog) {
  const ScratchDirectory scratch;
  const std::string json = scratch.path() + "/report.json";
  const Finished done =
      run_successfully(on_ranks(2) + reported_solve() + "-log_view -opencl_view " + json);
  EXPECT_GT(number_after(done.out, "\nKSPSolve "), 0);
  EXPECT_EQ(count_of(done.out, "petsc-opencl report"), 0U);
  const std::string script = scratch.write("read.py", R"(import json, math, sys
report = json.load(open(sys.argv[1]))
parts = report["parts"].values()
assert report["ranks"] == 2
assert math.isclose(sum(part["seconds"] for part in parts), report["wall"]["seconds"])
for part in parts:
    assert math.isclose(sum(item["seconds"] for item in part["items"]), part["seconds"])
    assert part["least"] <= part["most"]
assert "steps of cg" in [item["name"] for item in report["parts"]["host"]["items"]]
assert report["counters"]["launches"]["least"] > 0
print(*report, *report["parts"]))");
  const std::string keys = run_successfully("'" PYTHON "' " + script + " " + json).out;
  const std::string page = read_file(SOURCE_DIR "/docs/report.md");
  for (const std::string &key : split(keys.substr(0, keys.find('\n')), ' '))
    EXPECT_TRUE(has(page, "`" + key + "`"));
}

TEST(Report, GoesToStdoutIfItsFileCannotBeWritten) {
  const ScratchDirectory scratch;
  const Finished done =
      run_successfully(reported_solve() + "-opencl_view " + scratch.path() + "/absent/report.json");
  EXPECT_TRUE(has(done.err, "cannot write the report"));
  EXPECT_TRUE(has(done.out, "\"accelerated_share\""));
}

} // namespace
