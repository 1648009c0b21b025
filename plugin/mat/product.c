// Matrix-matrix products run on the host. PETSc finds those of mixed types by exact type names,
// so we repeat its search under the stock names.
#include "plugin/mat/state.h"

#include <string.h>

typedef PetscErrorCode ProductSetUp(Mat);

static const char any_type[] = "MatProductSetFromOptions_anytype_C";

static ProductSetUp MatProductSetFromOptions_AIJOpenCL;

static PetscErrorCode TryOperands(Mat C, int count, const Mat operands[], const char name[]) {
  PetscFunctionBegin;
  for (int i = 0; i < count && !C->ops->productsymbolic; i++) {
    ProductSetUp *set_up;
    PetscCall(PetscObjectQueryFunction((PetscObject)operands[i], name, &set_up));
    if (set_up && set_up != MatProductSetFromOptions_AIJOpenCL) PetscCall(set_up(C));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductSetFromOptions_AIJOpenCL(Mat C) {
  const Mat operands[] = {C->product->A, C->product->B, C->product->C};
  const int count = C->product->type == MATPRODUCT_ABC ? 3 : 2;
  char name[256] = "MatProductSetFromOptions_";
  PetscFunctionBegin;
  for (int i = 0; i < count; i++) {
    PetscCall(PetscStrlcat(name, ((PetscObject)operands[i])->type_name, sizeof name));
    char *suffix = strstr(name, "opencl");
    if (suffix) *suffix = '\0';
    PetscCall(PetscStrlcat(name, i + 1 < count ? "_" : "_C", sizeof name));
  }
  PetscCall(TryOperands(C, count, operands, name));
  // PETSc stopped at our function, and would have gone on to the other operands'.
  PetscCall(TryOperands(C, count, operands, any_type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatComposeProducts(Mat A, bool present) {
  ProductSetUp *set_up = present ? MatProductSetFromOptions_AIJOpenCL : NULL;
  return PetscObjectComposeFunction((PetscObject)A, any_type, set_up);
}
