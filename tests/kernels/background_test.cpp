// Builds in the background. Each test opens the device anew, so they need a process of their own.
#include "tests/kernels/support.h"
#include "tests/support/files.h"

extern "C" {
#include "kernels/runtime/builder_process.h"
#include "kernels/runtime/early_start.h"
#include "kernels/runtime/launch.h"
#include "kernels/runtime/runtime.h"
#include "kernels/vector/elementwise.h"
}

#include <cstring>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

class Background : public testing::Test {
protected:
  void SetUp() override {
    if (is_simulated) GTEST_SKIP() << "it runs no kernel that others do not";
    reopen(cache.path().c_str());
  }

  void TearDown() override {
    ocl.settings.shape = original_.shape;
    faked_group_limit = original_limit_;
    if (!is_simulated) reopen(original_.cache_directory, original_.builders, original_.fusion);
  }

  static void reopen(const char *directory, int builders = 2, ocl_fusion fusion = OCL_FUSION_AUTO) {
    const ocl_device device = ocl.device;
    ocl_settings settings = ocl.settings;
    settings.cache_directory = directory;
    settings.builders = builders;
    settings.fusion = fusion;
    ok(ocl_close());
    ok(ocl_open(&device, &settings));
  }

  // Closes the device, and goes half the way to opening it again.
  static void keep_only_a_context() {
    const ocl_device device = ocl.device;
    const ocl_settings settings = ocl.settings;
    ok(ocl_close());
    ok(ocl_open_context(&device, &settings));
  }

  static ocl_kernel writer(const char *defines) {
    return {"KERNEL void put(global uint *word) { *word = WORD; }", "put", defines, 1};
  }

  static uint64_t prepare(const ocl_kernel &kernel, ocl_demand demand = OCL_FOR_THIS_RUN) {
    uint64_t key = 0;
    ok(ocl_kernel_prepare(&kernel, ocl_group_of(&kernel), demand, &key));
    return key;
  }

  static cl_uint word_of(const ocl_kernel &kernel) {
    const TestBuffer buffer(std::vector<cl_uint>{0});
    const ocl_arg argument = ocl_mem(buffer);
    cl_uint word = 0;
    ok(ocl_launch(&kernel, {1, 0}, &argument, 1));
    ok(ocl_download(OCL_CARGO_OTHER, &word, buffer, 0, sizeof word));
    return word;
  }

  // Texts that no driver has in a cache of its own, so that the builders are busy for a while.
  static void keep_busy() {
    std::random_device random;
    for (int i = 0; i < 3; i++)
      prepare(writer(("#define WORD " + std::to_string(random()) + "\n").c_str()));
  }

  // The builders' processes then find no such device, as when it admits only one process.
  static void hide_device_from_processes() {
    (void)snprintf(ocl.device.pci_address, sizeof ocl.device.pci_address, "nowhere");
  }

  // Two steps that can share a kernel. Returns how many of the repeats did.
  static uint64_t fused_in(int repeats, const TestVector &u, const TestVector &v) {
    const uint64_t before = ocl.counters.fused_launches;
    const ocl_scalar scalars[] = {{0.75, 0}, {}, {}};
    for (int i = 0; i < repeats; i++) {
      const ocl_vector first[] = {v, u, v}, second[] = {u, u, {}};
      ok(ocl_elementwise("a test", OCL_AXPY, first, scalars));
      ok(ocl_elementwise("a test", OCL_SCALE, second, scalars));
      ok(ocl_settle());
    }
    return ocl.counters.fused_launches - before;
  }

  const ScratchDirectory cache;
  const ocl_kernel one = writer("#define WORD 1\n"), two = writer("#define WORD 2\n");

private:
  const ocl_settings original_ = ocl.settings;
  const size_t original_limit_ = faked_group_limit;
};

TEST_F(Background, AProcessCompilesSurvivesAWrongTextAndIsNoChild) {
  const char *text = "kernel void k(global int *a) { *a = 1; }";
  int connection = ocl_builder_process_start();
  ASSERT_NE(connection, OCL_NO_PROCESS);
  ASSERT_TRUE(ocl_builder_process_await_start(connection));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
  ocl_build build{};
  EXPECT_TRUE(ocl_builder_process_compile(connection, "#error wrong", &build));
  EXPECT_EQ(build.program, nullptr);
  for (const bool is_first : {true, false}) {
    EXPECT_TRUE(ocl_builder_process_compile(connection, text, &build));
    EXPECT_EQ(build.was_compiled, is_first);
    EXPECT_EQ(clReleaseProgram(build.program), CL_SUCCESS);
  }
  ocl_builder_process_interrupt(connection);
  EXPECT_FALSE(ocl_builder_process_compile(connection, text, &build));
  ocl_builder_process_dismiss(&connection);
}

TEST_F(Background, BuildsAheadWithOrWithoutProcessesAndCountsAtFirstUse) {
  const ocl_device device = ocl.device;
  for (const bool has_processes : {true, false}) {
    reopen(nullptr);
    if (!has_processes) hide_device_from_processes();
    const uint64_t keys[] = {prepare(one), prepare(two)};
    ocl_background_finish();
    EXPECT_TRUE(ocl_background_is_ready(keys[0]) && ocl_background_is_ready(keys[1]));
    EXPECT_EQ(ocl.counters.programs_compiled, 0U);
    EXPECT_EQ(word_of(two), 2U);
    EXPECT_EQ(word_of(one), 1U);
    EXPECT_EQ(ocl.counters.programs_compiled, 2U);
  }
  ocl.device = device;
}

TEST_F(Background, BuildsBeforeTheDeviceIsOpenAndKeepsThatUnlessAnotherIsOpened) {
  reopen(nullptr);
  const ocl_device device = ocl.device;
  const ocl_settings settings = ocl.settings;
  for (const bool is_same_device : {true, false}) {
    keep_only_a_context();
    const uint64_t key = prepare(one);
    ocl_background_finish();
    EXPECT_TRUE(ocl_background_is_ready(key));
    EXPECT_FALSE(ocl_is_open());
    if (!is_same_device) ocl.device.id = nullptr;

    ok(ocl_open(&device, &settings));

    EXPECT_EQ(ocl_background_is_ready(key), is_same_device);
    EXPECT_EQ(word_of(one), 1U);
  }
}

// A lock is held by an open file, so a thread is as good as a rank.
TEST_F(Background, OneOfThoseWhoNeedAProgramAtOnceCompilesIt) {
  ocl.can.needs_build_lock = false; // as on every driver but PoCL
  ocl_build builds[2] = {};
  const auto compile = [](ocl_build *build) {
    ok(ocl_compile("k", "kernel void k(global int *a) { *a = 1; }", build));
  };
  std::thread other(compile, &builds[1]);
  compile(&builds[0]);
  other.join();
  EXPECT_NE(builds[0].was_compiled, builds[1].was_compiled);
  for (const ocl_build &build : builds) EXPECT_EQ(clReleaseProgram(build.program), CL_SUCCESS);
}

TEST_F(Background, GivesAProgramThatIsNeededBeforeItIsReady) {
  prepare(one);
  prepare(two);
  EXPECT_EQ(word_of(two), 2U);
  EXPECT_EQ(word_of(one), 1U);
  EXPECT_EQ(ocl.counters.programs_compiled, 2U);
}

TEST_F(Background, LeavesAFailureToWhoeverNeedsTheProgram) {
  const ocl_kernel wrong = writer("#error no such word\n");
  const ocl_built_kernel *built = nullptr;
  ocl_set_message("an earlier message");
  const uint64_t key = prepare(wrong);
  ocl_background_finish();
  EXPECT_FALSE(ocl_background_is_ready(key));
  EXPECT_STREQ(ocl_message(), "an earlier message");
  EXPECT_EQ(ocl_kernel_build(&wrong, 1, &built), OCL_ERROR_BUILD);
  EXPECT_NE(strstr(ocl_message(), "no such word"), nullptr);
  EXPECT_EQ(word_of(one), 1U);
}

TEST_F(Background, LoadsWhatTheLastRunUsedAndCompilesNothingUnasked) {
  const uint64_t used = prepare(one, OCL_IF_CACHED), unused = prepare(two);
  ocl_background_finish();
  EXPECT_FALSE(ocl_background_is_ready(used));
  EXPECT_EQ(word_of(one), 1U);

  reopen(cache.path().c_str());
  ocl_background_finish();

  EXPECT_TRUE(ocl_background_is_ready(used));
  EXPECT_FALSE(ocl_background_is_ready(unused));
  EXPECT_EQ(word_of(one), 1U);
  EXPECT_EQ(ocl.counters.programs_cached, 1U);
}

TEST_F(Background, FusesWhenTheKernelIsReadyAndInTheNextRunAtFirstSight) {
  Numbers found[2];
  for (const bool is_first_run : {true, false}) {
    {
      const TestVector u(random_numbers(9, 1)), v(random_numbers(9, 2));
      EXPECT_EQ(fused_in(9, u, v), is_first_run ? 0U : 9U);
      ocl_background_finish();
      EXPECT_EQ(fused_in(1, u, v), is_first_run ? 0U : 1U) << "the tenth only asks for the kernel";
      ocl_background_finish();
      EXPECT_EQ(fused_in(3, u, v), 3U);
      found[is_first_run] = v.read();
    }
    EXPECT_EQ(ocl.counters.programs_compiled > 0, is_first_run);
    reopen(cache.path().c_str());
    ocl_background_finish();
  }
  EXPECT_TRUE(found[0] == found[1]);
}

TEST_F(Background, NarrowsAFusedKernelWithoutWaitingForIt) {
  Numbers found[2];
  for (const bool is_limited : {true, false}) {
    ocl.settings.shape = OCL_SHAPE_GPU;
    reopen(nullptr);
    faked_group_limit = is_limited ? 64 : 0;
    const TestVector u(random_numbers(9, 1)), v(random_numbers(9, 2));
    EXPECT_EQ(fused_in(10, u, v), 0U);
    ocl_background_finish();
    const uint64_t compiled = ocl.counters.programs_compiled;
    EXPECT_EQ(fused_in(1, u, v), is_limited ? 0U : 1U);
    EXPECT_EQ(ocl.counters.programs_compiled, compiled + 1) << "only the kernel for full groups";
    ocl_background_finish();
    EXPECT_EQ(fused_in(3, u, v), 3U);
    found[is_limited] = v.read();
  }
  EXPECT_TRUE(found[0] == found[1]);
}

TEST_F(Background, FusionAlwaysDoesNotWaitForIt) {
  reopen(nullptr, 2, OCL_FUSION_ALWAYS);
  const TestVector u(random_numbers(9, 1)), v(random_numbers(9, 2));
  EXPECT_EQ(fused_in(1, u, v), 1U);
}

TEST_F(Background, AForkedChildNeitherWaitsForItNorStopsIt) {
  reopen(nullptr);
  const uint64_t key = prepare(one);
  keep_busy();
  (void)fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    const ocl_built_kernel *built = nullptr;
    prepare(two);
    _exit(ocl_kernel_build(&one, 1, &built) != OCL_ERROR_MISUSE || ocl_close() != OCL_OK);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  while (!ocl_background_is_ready(key)) usleep(1000);
  EXPECT_EQ(word_of(one), 1U);
}

// The first program shows that the builders have got to work on the others.
TEST_F(Background, AProgramMayCloseTheDeviceOrExitDuringBuilds) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto end = [&](bool has_processes, bool closes) {
    alarm(60);
    reopen(nullptr);
    std::filesystem::remove_all(cache.path());
    if (!has_processes) hide_device_from_processes();
    const uint64_t key = prepare(one);
    keep_busy();
    while (!ocl_background_is_ready(key)) usleep(1000);
    exit(closes && ocl_close() != OCL_OK ? 1 : 7);
  };
  EXPECT_EXIT(end(true, false), testing::ExitedWithCode(7), "");
  EXPECT_EXIT(end(true, true), testing::ExitedWithCode(7), "");
  EXPECT_EXIT(end(false, false), testing::ExitedWithCode(7), "");
}

// The thread is still on its way to the first request when the program ends.
TEST_F(Background, AProgramMayEndDuringAnEarlyStart) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto end = [&](bool closes) {
    alarm(60);
    reopen(nullptr);
    std::filesystem::remove_all(cache.path());
    static const ocl_device device = ocl.device;
    static const ocl_settings settings = ocl.settings;
    if (ocl_close() != OCL_OK || !ocl_background_watch_for_exit()) exit(1);
    ocl_start_early([] {
      if (ocl_open_context(&device, &settings) != OCL_OK) _exit(1);
      hide_device_from_processes();
      keep_busy();
      (void)fputs("requested\n", stderr);
    });
    exit(closes && (ocl_close() != OCL_OK || ocl.context) ? 1 : 7);
  };
  EXPECT_EXIT(end(false), testing::ExitedWithCode(7), "requested");
  EXPECT_EXIT(end(true), testing::ExitedWithCode(7), "requested");
}

} // namespace
