#include "plugin/takeover/gather/trial.h"

#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/vec/noise.h"
#include "plugin/vec/vec.h"

#include <petsc/private/matimpl.h>

// Below this, bringing the vectors home costs more than the leader's core needs for the work.
enum { MOST_ROWS_FOR_ONE_CORE = 4096 };

// A result that is valid only on the leader's host came from its one core. A small one passes
// anyway.
static PetscErrorCode WasComputedOnDevice(Vec y, bool *was) {
  ocl_vector data;
  Vec twin;
  PetscFunctionBegin;
  PetscCall(VecGetTwin(y, OCL_READ, &twin));
  *was = !twin || twin->map->n <= MOST_ROWS_FOR_ONE_CORE;
  if (*was) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGetData(twin, &data));
  *was = !ocl_device_needs_upload(data, OCL_READ);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyPaused(PC pc, bool transposes, PCApplication *apply, Vec x, Vec y) {
  PAUSE_GATHERING();
  return apply(pc, transposes, x, y);
}

PetscErrorCode PCTryTwin(PC pc, bool transposes, PCApplication *on_host, PCApplication *gathered,
                         bool *passes) {
  const Group *group = &ActiveGatheringOf(pc)->group;
  SCRATCH_VEC(noise);
  SCRATCH_VEC(expected);
  SCRATCH_VEC(found);
  PetscFunctionBegin;
  PetscCall(VecCreateNoiseOnHost(pc->pmat->rmap, &noise));
  PetscCall(VecDuplicate(noise, &expected));
  PetscCall(VecDuplicate(noise, &found));
  PetscCall(ApplyPaused(pc, transposes, on_host, noise, expected));
  *passes = !pc->failedreason;
  PetscCall(GroupEveryRank(group, passes));
  if (!*passes) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGather(noise));
  PetscCall(gathered(pc, transposes, noise, found));
  PetscCall(WasComputedOnDevice(found, passes));
  PetscCall(VecBringHome(found));
  *passes = *passes && VecsAgreeHere(found, expected, PETSC_SQRT_MACHINE_EPSILON / 10);
  PetscCall(GroupEveryRank(group, passes));
  PetscFunctionReturn(PETSC_SUCCESS);
}
