// PETSc's MATHYPRE assembles COO entries through an AIJ matrix, whose insides it then rearranges.
// Older versions give that matrix no name to know it by, so takeover pauses while it is made.
#include "plugin/options.h"
#include "plugin/takeover/interpose.h"

#include <petscmat.h>

static const char function_name[] = "MatSetPreallocationCOO_C";

static PetscErrorCode (*stock_preallocate)(Mat, PetscCount, PetscInt[], PetscInt[]);

static PetscErrorCode Preallocate(Mat A, PetscCount count, PetscInt rows[], PetscInt columns[]) {
  PluginOptionsScope scope;
  PluginOptionsPush(&scope);
  scope.options.takeover = PETSC_FALSE;
  const PetscErrorCode outcome = stock_preallocate(A, count, rows, columns);
  PluginOptionsPop(&scope);
  return outcome;
}

PetscErrorCode InterposeHypre(PetscObject object) {
  PetscFunctionBegin;
  PetscCall(PetscObjectQueryFunction(object, function_name, &stock_preallocate));
  if (stock_preallocate) PetscCall(PetscObjectComposeFunction(object, function_name, Preallocate));
  PetscFunctionReturn(PETSC_SUCCESS);
}
