#include "plugin/takeover/holds.h"

#include "plugin/petsc/nest_internals.h"
#include "plugin/vec/vec.h"

static PetscErrorCode HoldParts(Holds *holds, VecParts parts, bool are_zero) {
  ocl_vector data;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < parts.count; i++) {
    if (!VecIsOpenCL(parts.vecs[i])) continue;
    PetscCall(VecGetData(parts.vecs[i], &data));
    if (!ocl_host_hold(data)) continue;
    holds->held[holds->count++] = ocl_vector_share(data, 0, data.length);
    if (are_zero) (void)ocl_vector_try_set_uniform(data, (ocl_scalar){0});
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HoldsBegin(Holds *holds, KSP ksp, bool is_zero) {
  const VecParts x = VecPartsAt(&ksp->vec_sol), b = VecPartsAt(&ksp->vec_rhs);
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(x.count + b.count, &holds->held));
  PetscCall(HoldParts(holds, x, is_zero));
  PetscCall(HoldParts(holds, b, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HoldsEnd(Holds *holds) {
  ocl_status outcome = OCL_OK;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < holds->count; i++) {
    const ocl_status status = ocl_host_release_hold(holds->held[i]);
    ocl_vector_release(&holds->held[i]);
    if (outcome == OCL_OK) outcome = status;
  }
  holds->count = 0;
  PetscCall(PetscFree(holds->held));
  PetscCallOpenCL(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}
