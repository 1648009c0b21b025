#include "tests/kernels/support.h"
#include "tests/support/files.h"

extern "C" {
#include "kernels/runtime/compile.h"
#include "kernels/vector/elementwise.h"
}

#include <cstring>
#include <numeric>

namespace {

struct Listed {
  const char *name;
  cl_device_type type;
  int platform;
  bool has_fp64;
};

// The index that the rank takes, or the message.
std::string choose(const std::vector<Listed> &devices, const char *request, int rank = 0) {
  static ocl_device_list list;
  static char platforms[4];
  list.count = 0;
  for (const Listed &listed : devices) {
    ocl_device &device = list.devices[list.count++] = {};
    (void)snprintf(device.name, sizeof device.name, "%s", listed.name);
    device.type = listed.type;
    device.platform = reinterpret_cast<cl_platform_id>(&platforms[listed.platform]);
    device.has_fp64 = listed.has_fp64;
  }
  ocl_choice choice;
  return ocl_choose_device(&list, request, true, rank, &choice) ? ocl_message()
                                                                : std::to_string(choice.index);
}

std::vector<Listed> node() {
  return {{"Xeon", CL_DEVICE_TYPE_CPU, 0, true},
          {"Iris", CL_DEVICE_TYPE_GPU, 1, false},
          {"Card 4090", CL_DEVICE_TYPE_GPU, 2, true},
          {"Card 4090", CL_DEVICE_TYPE_GPU, 2, true},
          {"Card through Mesa", CL_DEVICE_TYPE_GPU, 3, true}};
}

TEST(DeviceChoice, SpreadsRanksOverTheGpusOfOnePlatformThatHaveThePrecision) {
  EXPECT_EQ(choose(node(), "", 0), "2");
  EXPECT_EQ(choose(node(), "", 1), "3");
  EXPECT_EQ(choose(node(), "gpu", 2), "2");
  EXPECT_EQ(choose({node()[1], node()[0]}, ""), "1");
}

TEST(DeviceChoice, TakesAKindAnIndexOrPartOfAName) {
  EXPECT_EQ(choose(node(), "CPU"), "0");
  EXPECT_EQ(choose(node(), "3", 4), "3");
  EXPECT_EQ(choose(node(), "mesa"), "4");
  EXPECT_EQ(choose(node(), "4090", 1), "3");
}

TEST(DeviceChoice, SaysWhyNoneFits) {
  EXPECT_NE(choose(node(), "iris").find("Iris has no double precision"), std::string::npos);
  EXPECT_NE(choose(node(), "7").find("0: Xeon (cpu)"), std::string::npos);
  EXPECT_NE(choose({node()[0]}, "gpu").find("no OpenCL device matches"), std::string::npos);
}

TEST(Pool, ReusesWhatWasReleasedAndNamesTheLargestBuffer) {
  ocl_buffer buffer{};
  ok(ocl_buffer_acquire(12345, &buffer));
  const auto allocations = ocl.counters.allocations;
  ocl_buffer_release(&buffer);
  ok(ocl_buffer_acquire(12340, &buffer));
  EXPECT_EQ(ocl.counters.allocations, allocations);

  EXPECT_EQ(ocl_buffer_acquire(ocl.device.largest_buffer + 1, &buffer), OCL_ERROR_LIMIT);
  EXPECT_NE(strstr(ocl_message(), "largest buffer"), nullptr);
  ocl_pool_drain();
  EXPECT_EQ(ocl.counters.bytes_held, ocl.counters.bytes_in_use);
}

TEST(Transfer, NarrowsAndReturnsIndicesOfAnyLength) {
  const size_t chunk = (4 << 20) / sizeof(cl_int);
  for (const size_t count : {size_t(1), chunk, chunk + 1, 3 * chunk - 3}) {
    if (small_cases_only && count > 1) continue;
    std::vector<int64_t> wide(count);
    std::vector<cl_int> expected(count), found(count);
    std::iota(wide.begin(), wide.end(), 5);
    std::iota(expected.begin(), expected.end(), 5);
    for (const bool is_wide : {true, false}) {
      ocl_buffer buffer{};
      const void *indices = is_wide ? static_cast<void *>(wide.data()) : expected.data();
      ok(ocl_upload_indices(OCL_CARGO_OTHER, &buffer, indices, is_wide ? 8 : 4, count));
      ok(ocl_download(OCL_CARGO_OTHER, found.data(), buffer, 0, count * sizeof(cl_int)));
      ocl_buffer_release(&buffer);
      EXPECT_TRUE(found == expected) << count;
    }
  }
}

class DiskCache : public testing::Test {
protected:
  void SetUp() override {
    ocl.settings.cache_directory = directory_.c_str();
    ASSERT_TRUE(compiles());
    file = std::filesystem::directory_iterator(directory_)->path();
  }
  void TearDown() override {
    ocl.settings.cache_directory = nullptr;
  }

  // False if the program came from the cache.
  static bool compiles(const char *source = "kernel void k(global int *a) { *a = 1; }") {
    const auto before = ocl.counters.programs_compiled;
    cl_program program = nullptr;
    ok(ocl_compile("k", &source, 1, &program));
    ok(ocl_check(clReleaseProgram(program), "clReleaseProgram"));
    return ocl.counters.programs_compiled > before;
  }

  std::filesystem::path file;

private:
  ScratchDirectory scratch_;
  std::string directory_ = scratch_.path() + "/not/yet/there";
};

TEST_F(DiskCache, ServesTheSameSourceOnly) {
  EXPECT_FALSE(compiles());
  EXPECT_TRUE(compiles("kernel void k(global int *a) { *a = 2; }"));
}

TEST_F(DiskCache, MissesOnADamagedOrUntrustedFileAndMendsIt) {
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  EXPECT_TRUE(compiles());
  std::filesystem::resize_file(file, 0);
  EXPECT_TRUE(compiles());
  permissions(file, std::filesystem::perms::others_write, std::filesystem::perm_options::add);
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());
}

TEST_F(DiskCache, WorksWhereNothingCanBeWritten) {
  ocl.settings.cache_directory = "/dev/null/cache";
  EXPECT_TRUE(compiles());
}

void twice(ocl_vector x) {
  const ocl_vector vectors[] = {x, x, {}};
  const ocl_scalar scalars[] = {{2, 0}, {}, {}};
  ok(ocl_elementwise("a test", OCL_SCALE, vectors, scalars));
}

uint64_t transfers() {
  return ocl.counters.uploads[OCL_CARGO_VECTOR].count +
         ocl.counters.downloads[OCL_CARGO_VECTOR].count;
}

TEST(Coherence, MovesAnArrayOnlyWhenTheOtherSideNeedsIt) {
  const TestVector x({1, 2});
  const auto before = transfers();
  twice(x);
  twice(x);
  EXPECT_TRUE(std::isnan(x.peek(0).real())) << "the check did not spoil the stale copy";
  EXPECT_EQ(x.read(), (Numbers{4, 8}));
  twice(x);
  EXPECT_EQ(transfers() - before, 2U);
}

TEST(Coherence, MakesAUniformArrayOnEitherSideWithoutATransfer) {
  const TestVector x({1, 2});
  const auto before = transfers();
  ASSERT_TRUE(ocl_vector_try_set_uniform(x, {3, 0}));
  EXPECT_EQ(x.read(), (Numbers{3, 3}));
  twice(x);
  EXPECT_EQ(transfers(), before);
  EXPECT_EQ(x.read(), (Numbers{6, 6}));
}

TEST(Coherence, FollowsAnOpenPointerBothWays) {
  const TestVector x({1, 2}, 1);
  void *host = nullptr;
  ok(ocl_host_open(x, OCL_READ_WRITE, &host));
  twice(x);
  EXPECT_EQ(x.peek(1), Number(4));
  ocl_scalar_store(ocl.settings.precision, host, 0, {5, 0});
  twice(x);
  ocl_host_close(x, OCL_READ_WRITE);
  twice(x);
  EXPECT_EQ(x.read(), (Numbers{20, 16}));
}

} // namespace
