#include "plugin/takeover/holds.h"

#include "plugin/vec/vec.h"

static PetscErrorCode Hold(Vec v, ocl_vector *held) {
  ocl_vector data;
  PetscFunctionBegin;
  if (!v || !VecIsOpenCL(v)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGetData(v, &data));
  if (ocl_host_hold(data)) *held = ocl_vector_share(data, 0, data.length);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HoldsBegin(Holds *holds, KSP ksp, bool is_zero) {
  ocl_vector *x = &holds->held[0], *b = &holds->held[1];
  PetscFunctionBegin;
  PetscCall(Hold(ksp->vec_sol, x));
  PetscCall(Hold(ksp->vec_rhs, b));
  if (is_zero && x->array) (void)ocl_vector_try_set_uniform(*x, (ocl_scalar){0});
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_status release(ocl_vector *held) {
  const ocl_status status = held->array ? ocl_host_release_hold(*held) : OCL_OK;
  ocl_vector_release(held);
  return status;
}

PetscErrorCode HoldsEnd(Holds *holds) {
  const ocl_status of_x = release(&holds->held[0]), of_b = release(&holds->held[1]);
  PetscFunctionBegin;
  PetscCallOpenCL(of_x != OCL_OK ? of_x : of_b);
  PetscFunctionReturn(PETSC_SUCCESS);
}
