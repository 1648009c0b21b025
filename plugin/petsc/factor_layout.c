#include "plugin/petsc/factor_layout.h"

#include "plugin/petsc/aij_hooks.h"

const PetscInt *FactorLowerRowStarts(Mat F) {
  return MatSeqAIJPeek(F).row_start;
}

// Stock keeps L by rows. U follows from its last row to its first, each ending with its diagonal.
PetscErrorCode FactorCreateLUPattern(Mat F, PetscInt *row_start[], PetscInt *column[]) {
  const AIJArrays stored = MatSeqAIJPeek(F);
  const PetscInt n = F->rmap->n, *upper = stored.column + stored.row_start[n];
  MatInfo info;
  PetscFunctionBegin;
  PetscCall(MatGetInfo(F, MAT_LOCAL, &info));
  PetscCall(PetscMalloc1(n + 1, row_start));
  PetscCall(PetscMalloc1((size_t)info.nz_used, column));
  PetscInt *starts = *row_start;
  starts[n] = (PetscInt)info.nz_used;
  for (PetscInt row = n - 1; row >= 0; row--) {
    const PetscInt before = stored.row_start[row + 1] - stored.row_start[row];
    PetscInt after = 0;
    while (upper[after] != row) after++;
    starts[row] = starts[row + 1] - before - 1 - after;
    PetscInt *joined = *column + starts[row];
    PetscCall(PetscArraycpy(joined, stored.column + stored.row_start[row], before));
    joined[before] = row;
    PetscCall(PetscArraycpy(joined + before + 1, upper, after));
    upper += after + 1;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The factor is SBAIJ. Unshifted and unsymmetrized, it lends its own arrays.
PetscErrorCode FactorGetCholeskyPattern(Mat F, const PetscInt *row_start[],
                                        const PetscInt *column[]) {
  PetscInt rows;
  PetscBool done;
  return F->ops->getrowij(F, 0, PETSC_FALSE, PETSC_TRUE, &rows, row_start, column, &done);
}
