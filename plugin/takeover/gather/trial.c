#include "plugin/takeover/gather/trial.h"

#include "kernels/runtime/hash.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/vec/vec.h"

#include <petsc/private/matimpl.h>

// Below this, bringing the vectors home costs more than the leader's core needs for the work.
enum { MOST_ROWS_FOR_ONE_CORE = 4096 };

// Not from a PetscRandom, whose sequence the program may share.
static PetscErrorCode FillWithNoise(Vec v) {
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(VecGetArrayWrite(v, &values));
  for (PetscInt i = 0, index = v->map->rstart; i < v->map->n; i++, index++)
    values[i] = (PetscReal)(ocl_hash(OCL_HASH_SEED, &index, sizeof index) % 2001) / 1000 - 1;
  PetscCall(VecRestoreArrayWrite(v, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WasComputedWell(Vec y, bool *was) {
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

// Each rank compares its own part, as the blocks may differ widely in scale.
static bool AgreeHere(Vec found, Vec expected) {
  PetscReal size = 0, difference = 0;
  for (PetscInt i = 0; i < found->map->n; i++) {
    const PetscScalar a = VecStockArray(found)[i], b = VecStockArray(expected)[i];
    if (PetscIsInfOrNanScalar(a) || PetscIsInfOrNanScalar(b)) return false;
    size = PetscMax(size, PetscAbsScalar(b));
    difference = PetscMax(difference, PetscAbsScalar(a - b));
  }
  return difference <= PETSC_SQRT_MACHINE_EPSILON / 10 * size;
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
  PetscCall(VecCreateStandard(pc->pmat->rmap, &noise));
  PetscCall(VecDuplicate(noise, &expected));
  PetscCall(VecDuplicate(noise, &found));
  PetscCall(FillWithNoise(noise));
  PetscCall(ApplyPaused(pc, transposes, on_host, noise, expected));
  *passes = !pc->failedreason;
  PetscCall(GroupEveryRank(group, passes));
  if (!*passes) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGather(noise));
  PetscCall(gathered(pc, transposes, noise, found));
  PetscCall(WasComputedWell(found, passes));
  PetscCall(VecBringHome(found));
  *passes = *passes && AgreeHere(found, expected);
  PetscCall(GroupEveryRank(group, passes));
  PetscFunctionReturn(PETSC_SUCCESS);
}
