// The start of a leader's device in the background. It needs a process in which nothing has used
// the device.
#include "tests/plugin/support.h"

extern "C" {
#include "kernels/runtime/early_start.h"
#include "plugin/residency/device.h"
}

#include <thread>

namespace {

TEST(EarlyStart, RequestsProgramsBeforeTheDeviceIsOpenedAndKeepsTheirContext) {
  static std::thread::id requester;
  static cl_context context_of_requests;
  ASSERT_FALSE(ocl_is_open());
  ok(PluginDeviceRequestPrograms([] {
    requester = std::this_thread::get_id();
    context_of_requests = ocl.context;
    return OCL_OK;
  }));

  PluginDeviceStartEarly();
  ocl_await_early_start();

  cl_context early_context = context_of_requests;
  ASSERT_NE(early_context, nullptr);
  EXPECT_NE(requester, std::this_thread::get_id());
  EXPECT_FALSE(ocl_is_open());
  ASSERT_EQ(clRetainContext(early_context), CL_SUCCESS); // so that no other can have its address
  ok(PluginDeviceStartForGroup());
  EXPECT_TRUE(ocl_is_open());
  EXPECT_EQ(ocl.context, early_context);
  EXPECT_EQ(clReleaseContext(early_context), CL_SUCCESS);
}

} // namespace
