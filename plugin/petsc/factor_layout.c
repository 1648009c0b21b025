#include "plugin/petsc/factor_layout.h"

#include "plugin/petsc/mat_arrays.h"

// Stock keeps L by rows. U follows from its last row to its first, each ending with its diagonal.
PetscErrorCode FactorCreateLUPattern(Mat F, PetscInt *row_start[], PetscInt *column[]) {
  MatArrays stored;
  MatInfo info;
  PetscFunctionBegin;
  PetscCall(MatPeekArrays(F, &stored));
  PetscCall(MatGetInfo(F, MAT_LOCAL, &info));
  const PetscInt n = (PetscInt)stored.rows, *upper = stored.column + stored.row_start[n];
  const size_t entries = (size_t)info.nz_used / (stored.block_size * stored.block_size);
  PetscCall(PetscMalloc1(n + 1, row_start));
  PetscCall(PetscMalloc1(entries, column));
  PetscInt *starts = *row_start;
  starts[n] = (PetscInt)entries;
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
