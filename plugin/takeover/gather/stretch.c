#include "plugin/takeover/gather/stretch.h"

#include "plugin/takeover/gather/vec.h"
#include "plugin/takeover/gather/vec_operations.h"

PetscErrorCode GatheredStretchBegin(GatheredStretch *stretch, Gathering *gathering) {
  GatheredVecsRegister(VecInstallGatheredArithmetic);
  SolveScopePush(&stretch->quiet, true);
  GatherScopePush(&stretch->scope, gathering);
  return GatheringStart(gathering);
}

PetscErrorCode GatheredStretchEnd(GatheredStretch *stretch, PetscErrorCode outcome) {
  const PetscErrorCode of_release =
      GatheredVecsRelease(stretch->scope.gathering, outcome != PETSC_SUCCESS);
  GatherScopePop(&stretch->scope);
  SolveScopePop(&stretch->quiet);
  return outcome ? outcome : of_release;
}
