// Keeps plugin/pc/amg/expected.inc true. It needs a process of its own, in the GPU's shape.
#include "tests/plugin/multigrid_support.h"
#include "tests/support/files.h"

extern "C" {
#include "kernels/runtime/mailbox.h"
#include "kernels/runtime/program.h"
#include "plugin/pc/amg/expected.h"
#include "plugin/residency/device.h"
}

#include <algorithm>
#include <fstream>
#include <numeric>
#include <set>

namespace {

// The arguments of PROGRAM() after the first.
std::string row_of(const ocl_kernel &kernel) {
  const std::string source = kernel.source, mark = "#line 1 \"";
  const size_t begin = source.rfind(mark) + mark.size();
  std::string row = source.substr(begin, source.find('.', begin) - begin) + "_cl, ";
  row += std::to_string(kernel.group == ocl.can.group ? 0 : kernel.group) + ", \"";
  for (const char letter : std::string(kernel.defines)) {
    if (letter == '"' || letter == '\\') row += '\\';
    row += letter == '\n' ? "\\n" : std::string(1, letter);
  }
  return row + "\"";
}

struct Sample {
  MatrixClass matrix;
  PetscInt rows;
  const char *method = KSPCG;
};

// A level's layout follows from its size, so large problems take other programs than small ones. In
// the largest, the restriction's columns lie too far apart for 16-bit codes.
const Sample small_grid = {SEVEN_POINT, 64000, KSPGMRES};
const Sample samples[] = {{SEVEN_POINT, 2500000}, {SEVEN_POINT, 2000000}, {SEVEN_POINT, 1000000},
                          {MESH, 300000},         {BLOCK, 200000},        small_grid,
                          {ELASTICITY, 200000}};

class ExpectedPrograms : public testing::Test {
protected:
  void SetUp() override {
    ok(PluginDeviceStart());
    if (PetscDefined(USE_COMPLEX) || !PetscDefined(USE_REAL_DOUBLE))
      GTEST_SKIP() << "the list is made in real double precision";
    ASSERT_TRUE(ocl.can.gpu_shaped) << "give -opencl_shape gpu";
    ocl.settings.fusion = OCL_FUSION_OFF; // as in a first run, until the fused kernels are ready
    take_the_size_of_an_h100();
  }

  // Some programs are chosen by the size of the device, and the list is for GPUs, whatever device
  // writes it. On a CPU's few compute units even a short vector would count as long.
  static void take_the_size_of_an_h100() {
    ocl_device h100 = ocl.device;
    h100.compute_units = 132;
    ocl.can.reduction_groups =
        ocl_capabilities_of(&h100, ocl.settings.precision, OCL_SHAPE_GPU, true).reduction_groups;
    ocl_mailbox_close(); // it has slots for each group of a reduction
    ocl.can.local_memory = std::min<size_t>(ocl.can.local_memory, 48 << 10);
  }

  static void forget_programs() {
    EXPECT_EQ(ocl_finish(), OCL_OK);
    free(std::exchange(ocl.recorder, nullptr)); // it holds kernels
    ocl.settle = nullptr;
    ocl_programs_close();
  }

  static void solve(Sample sample) {
    const OwnedMat A = problem(sample.matrix, sample.rows);
    EXPECT_GT(Solver(A, std::string("-pc_type amgopencl -ksp_type ") + sample.method).solve(), 0);
  }

  // In the order of first use, and once for each kernel.
  static std::vector<std::string> programs_of_solve(Sample sample) {
    std::vector<std::string> latest_first;
    forget_programs();
    solve(sample);
    ocl_each_kernel(
        [](const ocl_kernel *kernel, void *list) {
          static_cast<std::vector<std::string> *>(list)->push_back(row_of(*kernel));
        },
        &latest_first);
    return {latest_first.rbegin(), latest_first.rend()};
  }
};

TEST_F(ExpectedPrograms, AreThoseThatSolvesUse) {
  const std::string path = SOURCE_DIR "/plugin/pc/amg/expected.inc";
  std::vector<std::string> order;
  std::map<std::string, std::set<std::string>> kinds;
  for (const Sample sample : samples)
    for (const std::string &row : programs_of_solve(sample)) {
      if (!kinds.count(row)) order.push_back(row);
      kinds[row].insert(sample.matrix == ELASTICITY ? "MODES" : "PLAIN");
    }
  std::string text = "// Written by tests/plugin/expected_programs_test.cpp. See expected.c.\n";
  for (const std::string &row : order)
    text += "PROGRAM(" + (kinds[row].size() > 1 ? "PLAIN | MODES" : *kinds[row].begin()) + ", " +
            row + ")\n";
  if (getenv("WRITE_EXPECTED_PROGRAMS")) std::ofstream(path) << text;

  // Another order costs little time, so only another set fails.
  const auto sorted = [](const std::string &lines) {
    std::vector<std::string> rows = split(lines, '\n');
    std::sort(rows.begin(), rows.end());
    return std::accumulate(rows.begin(), rows.end(), std::string(),
                           [](const auto &all, const auto &row) { return all + row + "\n"; });
  };
  EXPECT_EQ(sorted(read_file(path)), sorted(text))
      << "To bring the list up to date: cmake --build build --target expected-programs";
}

// A first solve fills the cache, and the builders load from it. The second may not use it.
TEST_F(ExpectedPrograms, LeaveASolveNothingToCompile) {
  const char *const cache = ocl.settings.cache_directory;
  if (!cache) GTEST_SKIP() << "there is no cache";
  solve(small_grid);
  forget_programs();
  ocl.settings.builders = 2;
  ok(AMGExpectPrograms(false));
  ocl_background_finish();
  ocl.settings.cache_directory = nullptr;
  const ocl_counters before = ocl.counters;

  solve(small_grid);

  EXPECT_EQ(ocl.counters.programs_compiled, before.programs_compiled);
  EXPECT_GT(ocl.counters.programs_cached, before.programs_cached + 20);
  forget_programs();
  ocl.settings.builders = 0;
  ocl.settings.cache_directory = cache;
}

} // namespace
