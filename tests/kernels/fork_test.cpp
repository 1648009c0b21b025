// A child of fork() has none of the driver's threads, so it must fail at once and never wait.
#include "tests/kernels/support.h"

extern "C" {
#include "kernels/runtime/compile.h"
#include "kernels/runtime/host_copy.h"
#include "kernels/runtime/pinned.h"
#include "kernels/vector/elementwise.h"
#include "kernels/vector/reduction.h"
}

#include <cstring>
#include <functional>
#include <sys/wait.h>
#include <unistd.h>

namespace {

// Gives the child's wait status, which is 0 if `work` returned true in time.
int status_of_child(const std::function<bool()> &work) {
  (void)fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(!work());
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

bool names_fork_and_a_remedy(ocl_status status) {
  return status == OCL_ERROR_MISUSE && strstr(ocl_message(), "fork()") &&
         strstr(ocl_message(), "spawn");
}

ocl_status double_entries(ocl_vector x) {
  const ocl_vector vectors[] = {x, x, {}};
  const ocl_scalar scalars[] = {{2, 0}, {}, {}};
  return ocl_elementwise("a test", OCL_SCALE, vectors, scalars);
}

TEST(Fork, EveryUseOfTheDeviceFailsInTheChildAndTheParentGoesOn) {
  static ocl_device_list list;
  static const ocl_kernel idle = {"KERNEL void idle(void) {}", "idle", nullptr, 1};
  const char *source = "kernel void k(void) {}";
  const TestVector x({1, 2});
  const TestBuffer words(std::vector<cl_uint>{1, 2});
  TestBuffer spare(std::vector<cl_uint>{3}); // the pool could hand this out with no driver
  ocl_pinned pinned{};
  ocl_scalar sum{};
  ocl_build build{};
  cl_uint word = 0;
  ok(ocl_reduce(OCL_SUM, x, {}, &sum));
  ok(ocl_launch(&idle, {1, 0}, nullptr, 0));
  ok(double_entries(x));
  const std::pair<const char *, std::function<ocl_status()>> uses[] = {
      {"list", [&] { return ocl_list_devices(&list); }},
      {"open", [&] { return ocl_open(&ocl.device, &ocl.settings); }},
      {"acquire", [&] { return ocl_buffer_acquire(sizeof word, spare.out()); }},
      {"pin", [&] { return ocl_pinned_create(8, &pinned); }},
      {"compile", [&] { return ocl_compile("k", source, &build); }},
      {"launch",
       [&] {
         return ocl_launch(&idle, {1, 0}, nullptr, 0);
       }},
      {"record", [&] { return double_entries(x); }},
      {"reduce", [&] { return ocl_reduce(OCL_SUM, x, {}, &sum); }},
      {"fill", [&] { return ocl_buffer_fill(words, &word, sizeof word, 1); }},
      {"upload", [&] { return ocl_upload(OCL_CARGO_OTHER, words, 0, &word, sizeof word); }},
      {"download", [&] { return ocl_host_update(x); }},
      {"flush", ocl_flush},
      {"finish", ocl_finish}};

  for (const auto &use : uses)
    EXPECT_EQ(status_of_child([&] { return names_fork_and_a_remedy(use.second()); }), 0)
        << use.first;

  EXPECT_FALSE(ocl_is_forked_child());
  EXPECT_EQ(x.read(), (Numbers{2, 4}));
}

// The child's handles are replaced by an address that nothing may read, so that it crashes if it
// passes one to the driver.
TEST(Fork, ReleasingAndClosingLeaveTheDriverAlone) {
  if (is_simulated) GTEST_SKIP() << "the simulation makes calls of its own";
  const auto release_and_close = [] {
    void *const unreadable = reinterpret_cast<void *>(8); // NOLINT(performance-no-int-to-ptr)
    ocl_buffer early = {static_cast<cl_mem>(unreadable), 4}, late = early;
    ocl_pinned pinned = {early.mem, nullptr, static_cast<cl_event>(unreadable), UINT64_MAX};
    ocl.queue = static_cast<cl_command_queue>(unreadable);
    ocl.context = static_cast<cl_context>(unreadable);
    ocl_pinned_destroy(&pinned);
    ocl_buffer_release(&early);
    const ocl_status closed = ocl_close();
    ocl_buffer_release(&late);
    return ocl_is_forked_child() && closed == OCL_OK;
  };

  EXPECT_EQ(status_of_child(release_and_close), 0);
}

TEST(Fork, ALargeHostCopyDoesNotWaitForTheParentsThreads) {
  const auto copies = [] {
    const std::vector<char> from(4 << 20, 7);
    std::vector<char> to(from.size());
    ocl_host_copy(to.data(), from.data(), from.size(), OCL_COPY_PLAIN);
    return to == from;
  };
  ASSERT_TRUE(copies());

  EXPECT_EQ(status_of_child(copies), 0);
  EXPECT_TRUE(copies());
}

} // namespace
