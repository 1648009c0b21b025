// What petsc-opencl check counts as a fault, beyond the wrong kernels of tests/programs.
#include "tests/plugin/support.h"

extern "C" {
#include "plugin/command/check/trial.h"
#include "plugin/residency/device.h"
}

namespace {

std::string fault_of(CheckFunction *check) {
  Trial trial{};
  trial.comm = PETSC_COMM_SELF;
  ok(PluginDeviceStart());
  ok(TrialRun(&trial, check));
  return trial.fault;
}

PetscErrorCode scale_on_host(Trial *trial) {
  Vec v = nullptr;
  PetscCall(TrialCreateVecs(trial, 9, 1, &v));
  ON_DEVICE(trial, VecStrideScale(v, 0, 2));
  return TrialKeepVec(trial, v);
}

PetscErrorCode keep_from_host(Trial *trial) {
  Vec v = nullptr;
  PetscCall(TrialCreateVecs(trial, 9, 1, &v));
  PetscCall(VecStrideScale(v, 0, 2));
  return TrialKeepVec(trial, v);
}

TEST(Trials, FailWhenARightResultComesFromTheHost) {
  EXPECT_EQ(fault_of(scale_on_host), "VecStrideScale did not run on the device");
  EXPECT_NE(fault_of(keep_from_host).find("was not on the device"), std::string::npos);
}

TEST(Trials, AllowRoundingButNoLargerErrorAndNoNaN) {
  static PetscReal ours;
  const auto keep = [](Trial *trial) {
    const PetscScalar value = trial->is_ours ? ours : 1;
    return TrialKeepScalars(trial, 1, &value);
  };
  ours = 1 + 8 * PETSC_MACHINE_EPSILON;
  EXPECT_EQ(fault_of(keep), "");
  for (const PetscReal wrong : {1 + 10000 * PETSC_MACHINE_EPSILON, PetscReal(NAN)}) {
    ours = wrong;
    EXPECT_NE(fault_of(keep).find("is off by"), std::string::npos) << wrong;
  }
}

} // namespace
