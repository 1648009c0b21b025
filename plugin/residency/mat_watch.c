#include "plugin/residency/mat_watch.h"

#include "plugin/petsc/mat_arrays.h"
#include "plugin/residency/mat_loans.h"
#include "plugin/residency/mat_mutators.h"

PetscErrorCode MatWatch(Mat A) {
  PetscBool is_stock;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &is_stock, MATSEQAIJ, MATMPIAIJ, MATSEQBAIJ,
                                      MATMPIBAIJ, MATSEQDENSE, MATMPIDENSE, ""));
  if (!is_stock) PetscFunctionReturn(PETSC_SUCCESS);
  if (!MatIsMPI(A)) {
    PetscCall(MatLearnArrayAccess(A));
    PetscCall(MatWatchLoans(A));
  }
  PetscCall(MatWatchMutators(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
