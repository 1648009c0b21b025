// A multigrid cycle ends in a small exact solve. On the host it would stall the cycle, and on the
// device it would go row by row. One product with the matrix's inverse does neither.
#include "kernels/dense/dense_inverse.h"
#include "plugin/dense/dense.h"
#include "plugin/factor/sparse_factor.h"
#include "plugin/residency/placement.h"
#include "plugin/vec/vec.h"

// The work of inverting grows with the cube of the rows.
enum { MOST_ROWS_ON_A_GPU = 1024, MOST_ROWS_ON_A_CPU = 200 };

// Whether the inverse solves a random system as the factor does. It does not if the factor is
// shifted, or the matrix is nearly singular.
static PetscErrorCode ActsAsTheFactor(Mat F, ocl_buffer inverse, bool *acts_alike) {
  SCRATCH_VEC(b);
  SCRATCH_VEC(expected);
  SCRATCH_VEC(found);
  PetscReal size, difference;
  PetscFunctionBegin;
  PetscCall(VecCreateNoise(F->rmap, &b));
  PetscCall(VecDuplicate(b, &expected));
  PetscCall(VecDuplicate(b, &found));
  PetscCall(F->ops->solve(F, b, expected));
  PetscCall(DenseApplyInverse(inverse, FORM_PLAIN, b, found));
  PetscCall(VecAXPY(found, -1, expected));
  PetscCall(VecNorm(expected, NORM_2, &size));
  PetscCall(VecNorm(found, NORM_2, &difference));
  *acts_alike = difference < PETSC_SQRT_MACHINE_EPSILON / 100 * size;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FactorTryInverse(Mat F, SparseFactor *factor) {
  const ocl_csr *matrix = NULL;
  bool acts_alike = false;
  OCL_SCRATCH(inverse);
  PetscFunctionBegin;
  if (IsWithinHierarchy() && factor->is_complete && !F->factorerrortype && F->rmap->n > 0)
    PetscCall(MatGetDeviceCSR(factor->matrix, &matrix));
  if (!matrix || matrix->rows > (ocl.can.gpu_shaped ? MOST_ROWS_ON_A_GPU : MOST_ROWS_ON_A_CPU))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallOpenCL(ocl_dense_invert(matrix, &inverse));
  PetscCall(ActsAsTheFactor(F, inverse, &acts_alike));
  if (acts_alike) ocl_buffer_move(&inverse, &factor->inverse);
  PetscFunctionReturn(PETSC_SUCCESS);
}
