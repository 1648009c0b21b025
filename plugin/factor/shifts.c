// The numeric phase, with diagonal shifts. At the first bad pivot, stock starts again with a larger
// shift. So the device need only tell whether there is a bad one, and stock's own functions can
// choose the shifts.
#include "plugin/factor/sparse_factor.h"
#include "plugin/petsc/aij_hooks.h"
#include "plugin/residency/mat_store.h"

enum { MOST_HALVINGS = 5, MOST_ATTEMPTS = 200 };

// After the scaling, the pivots of a blocked matrix are near 1. Small ones need pivoting.
#define SMALL_SCALED_PIVOT (100 * PETSC_SQRT_MACHINE_EPSILON)

// A little over the shift that makes every row diagonally dominant.
static PetscReal LargestShift(Mat A, PetscReal least) {
  const AIJArrays host = MatSeqAIJPeek(A);
  for (PetscInt row = 0; row < A->rmap->n; row++) {
    PetscReal deficit = 0;
    for (PetscInt k = host.row_start[row]; k < host.row_start[row + 1]; k++)
      deficit +=
          host.column[k] == row ? -PetscRealPart(host.values[k]) : PetscAbsScalar(host.values[k]);
    least = PetscMax(least, deficit);
  }
  return (PetscReal)1.1 * least;
}

static ocl_pivoting PivotingOf(const SparseFactor *factor) {
  const MatFactorInfo *info = &factor->numeric_info;
  ocl_pivoting pivoting = {
      .test = OCL_PIVOT_ABSOLUTE, .zero = info->zeropivot, .mend = info->shiftamount};
  if (factor->lu.blocks.count) return (ocl_pivoting){.zero = SMALL_SCALED_PIVOT};
  if (info->shifttype == (PetscReal)MAT_SHIFT_NONZERO) pivoting.test = OCL_PIVOT_RELATIVE;
  if (info->shifttype == (PetscReal)MAT_SHIFT_POSITIVE_DEFINITE) pivoting.test = OCL_PIVOT_POSITIVE;
  if (info->shifttype == (PetscReal)MAT_SHIFT_INBLOCKS) pivoting.test = OCL_PIVOT_MENDED;
  return pivoting;
}

// In LU, a shift that makes the factor positive is halved back towards the last that did not.
static bool TriesSmallerShift(FactorShiftCtx *shifts) {
  if (shifts->shift_fraction <= 0 || shifts->nshift >= shifts->nshift_max) return false;
  shifts->shift_hi = shifts->shift_fraction;
  shifts->shift_fraction = (shifts->shift_hi + shifts->shift_lo) / 2;
  shifts->shift_amount = shifts->shift_fraction * shifts->shift_top;
  shifts->nshift++;
  return true;
}

PetscErrorCode FactorOnDevice(Mat F, SparseFactor *factor, const ocl_csr *matrix, bool *is_done) {
  const MatFactorInfo *info = &factor->numeric_info;
  ocl_pivoting pivoting = PivotingOf(factor);
  FactorShiftCtx shifts = {.nshift_max = MOST_HALVINGS, .shift_hi = 1};
  PetscFunctionBegin;
  for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    pivoting.shift = shifts.shift_amount;
    PetscCallOpenCL(ocl_lu_factor(&factor->lu, matrix, pivoting, is_done));
    const bool refines = pivoting.test == OCL_PIVOT_POSITIVE && !FactorIsSymmetric(F);
    if (*is_done && refines && TriesSmallerShift(&shifts)) continue;
    if (*is_done || pivoting.test == OCL_PIVOT_ABSOLUTE) break;
    PetscCall(MatStoreGetHost(factor->matrix, OCL_READ));
    if (attempt == 0) shifts.shift_top = LargestShift(factor->matrix, info->zeropivot);
    PetscCall(MatPivotCheck(F, factor->matrix, info, &shifts, 0)); // with a pivot of zero
  }
  if (*is_done && shifts.nshift)
    PetscCall(PetscInfo(F, "%" PetscInt_FMT " shifts were tried, and the last was %g\n",
                        shifts.nshift, (double)shifts.shift_amount));
  PetscFunctionReturn(PETSC_SUCCESS);
}
