#include "plugin/residency/mat_watch.h"

#include "plugin/petsc/mat_arrays.h"
#include "plugin/petsc/names.h"
#include "plugin/residency/mat_loans.h"
#include "plugin/residency/mat_mutators.h"

PetscErrorCode MatWatch(Mat A) {
  const bool is_stock = MatIsPlainSparse(A) || IsOfType(A, MATSEQDENSE " " MATMPIDENSE);
  PetscFunctionBegin;
  if (!is_stock) PetscFunctionReturn(PETSC_SUCCESS);
  if (!MatIsMPI(A)) {
    PetscCall(MatLearnArrayAccess(A));
    PetscCall(MatWatchLoans(A));
  }
  PetscCall(MatWatchMutators(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
