#include "plugin/petsc/baij_products.h"

#include "plugin/petsc/composed_hooks.h"

static const char multiply_name[] = "petsc-opencl stock MatMult";
static const char sweep_name[] = "petsc-opencl stock MatSOR";
static const char multiply_add_name[] = "petsc-opencl stock MatMultAdd";

static PetscErrorCode (*stock_preallocate)(Mat, PetscInt, PetscInt, const PetscInt[]);
static const struct _MatOps *kept;

static PetscErrorCode MatSeqBAIJSetPreallocation_Watched(Mat A, PetscInt size, PetscInt length,
                                                         const PetscInt lengths[]) {
  const bool had_ours = A->ops->multadd == kept->multadd;
  PetscFunctionBegin;
  PetscCall(stock_preallocate(A, size, length, lengths));
  if (!had_ours || A->ops->multadd == kept->multadd) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectComposeFunction((PetscObject)A, multiply_name, A->ops->mult));
  PetscCall(PetscObjectComposeFunction((PetscObject)A, multiply_add_name, A->ops->multadd));
  PetscCall(PetscObjectComposeFunction((PetscObject)A, sweep_name, A->ops->sor));
  A->ops->sor = kept->sor;
  A->ops->mult = kept->mult;
  A->ops->multadd = kept->multadd;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSeqBAIJKeepProducts(Mat A, const struct _MatOps *ours) {
  const ComposedHook hook = COMPOSED_HOOK("MatSeqBAIJSetPreallocation_C",
                                          MatSeqBAIJSetPreallocation_Watched, stock_preallocate);
  kept = ours;
  return ComposeHooks((PetscObject)A, 1, &hook);
}

PetscErrorCode MatSeqBAIJGetChosenProducts(Mat A, MatOps ops) {
  PetscErrorCode (*multiply)(Mat, Vec, Vec);
  PetscFunctionBegin;
  PetscCall(PetscObjectQueryFunction((PetscObject)A, multiply_name, &multiply));
  if (!multiply) PetscFunctionReturn(PETSC_SUCCESS);
  ops->mult = multiply;
  PetscCall(PetscObjectQueryFunction((PetscObject)A, multiply_add_name, &ops->multadd));
  PetscCall(PetscObjectQueryFunction((PetscObject)A, sweep_name, &ops->sor));
  PetscFunctionReturn(PETSC_SUCCESS);
}
