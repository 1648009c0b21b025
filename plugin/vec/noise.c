#include "plugin/vec/noise.h"

#include "kernels/runtime/hash.h"
#include "plugin/petsc/vec_internals.h"
#include "plugin/vec/create.h"

// Not from a PetscRandom, whose sequence the program may share.
PetscErrorCode VecCreateNoiseOnHost(PetscLayout layout, Vec *noise) {
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(VecCreateStandard(layout, noise));
  PetscCall(VecGetArrayWrite(*noise, &values));
  for (PetscInt i = 0, index = layout->rstart; i < layout->n; i++, index++) {
    const uint64_t odd = 2 * (ocl_hash(OCL_HASH_SEED, &index, sizeof index) % 2000) + 1;
    values[i] = (PetscReal)odd / 2000 - 1;
  }
  PetscCall(VecRestoreArrayWrite(*noise, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool VecsAgreeHere(Vec found, Vec expected, PetscReal tolerance) {
  PetscReal size = 0, difference = 0;
  for (PetscInt i = 0; i < found->map->n; i++) {
    const PetscScalar a = VecStockArray(found)[i], b = VecStockArray(expected)[i];
    if (PetscIsInfOrNanScalar(a) || PetscIsInfOrNanScalar(b)) return false;
    size = PetscMax(size, PetscAbsScalar(b));
    difference = PetscMax(difference, PetscAbsScalar(a - b));
  }
  return difference <= tolerance * size;
}
