// The suites run once in each shape of kernels. That proves nothing unless the option is obeyed.
#include "tests/plugin/support.h"

extern "C" {
#include "plugin/residency/device.h"
}

namespace {

TEST(Shape, IsTheOneThatTheOptionNamesOrElseTheDevicesOwn) {
  char name[8] = "auto";
  ok(PetscOptionsGetString(nullptr, nullptr, "-opencl_shape", name, sizeof name, nullptr));
  ok(PluginDeviceStart());
  const std::string shape = name;
  EXPECT_EQ(ocl.can.gpu_shaped, shape == "auto" ? ocl_is_gpu(&ocl.device) : shape == "gpu");
}

} // namespace
