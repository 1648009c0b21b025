// The coarsest level's solve as one product with a dense inverse, which also takes the singular
// matrices of Neumann problems.
#include "kernels/dense/dense_inverse.h"
#include "plugin/dense/dense.h"
#include "plugin/factor/dense_of_sparse.h"
#include "plugin/mat/residual.h"
#include "plugin/pc/amg/hierarchy.h"
#include "plugin/residency/scope.h"
#include "plugin/vec/create.h"

// The inverse is computed without pivoting. If it is inaccurate and an LU factor with partial
// pivoting is not, the factor solves in its place.
typedef struct {
  ocl_buffer inverse;
  ocl_dense_lu lu;
} CoarseSolve;

// A generalized inverse must solve for any right-hand side in the matrix's range.
static PetscErrorCode InvertsWell(Mat block, ocl_buffer inverse, bool *does) {
  SCRATCH_VEC(x);
  SCRATCH_VEC(b);
  PetscReal residual = PETSC_MAX_REAL;
  PetscFunctionBegin;
  PetscCall(VecCreateNoise(block->rmap, &x));
  PetscCall(VecDuplicate(x, &b));
  PetscCall(MatMult(block, x, b));
  PetscCall(DenseApplyInverse(inverse, FORM_PLAIN, b, x));
  PetscCall(MatRelativeResidual(block, b, x, &residual));
  *does = residual <= (PetscReal)1e-3;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_DenseInverse(PC pc) {
  bool is_good = true;
  CoarseSolve *self;
  const ocl_csr *csr;
  MatBlocks blocks;
  Mat A;
  PetscFunctionBegin;
  PetscCall(PCShellGetContext(pc, &self));
  PetscCall(PCGetOperators(pc, NULL, &A));
  PetscCall(MatGetDeviceCSR(A, &csr));
  PetscCheck(csr, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "petsc-opencl: amgopencl's coarse solve needs its own matrix. For another, set "
             "-mg_coarse_pc_type");
  ocl_dense_lu_release(&self->lu);
  PetscCallOpenCL(ocl_dense_invert(csr, &self->inverse));
  PetscCall(MatGetBlocks(A, &blocks));
  if (csr->rows) PetscCall(InvertsWell(blocks.diagonal, self->inverse, &is_good));
  if (is_good) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(DenseFactorSparse(blocks.diagonal, &self->lu, &is_good));
  PetscCall(PetscInfo(NULL,
                      "petsc-opencl: the coarsest level's inverse is inaccurate, and pivoting %s\n",
                      is_good ? "mends that" : "does not help"));
  if (!is_good) ocl_dense_lu_release(&self->lu);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(PC pc, ProductForm form, Vec b, Vec x) {
  const CoarseSolve *self;
  PetscFunctionBegin;
  PetscCall(PCShellGetContext(pc, &self));
  PetscCall(self->lu.n ? DenseSolve(&self->lu, form == FORM_TRANSPOSE, b, x)
                       : DenseApplyInverse(self->inverse, form, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_DenseInverse(PC pc, Vec b, Vec x) {
  return Solve(pc, FORM_PLAIN, b, x);
}

static PetscErrorCode PCApplyTranspose_DenseInverse(PC pc, Vec b, Vec x) {
  return Solve(pc, FORM_TRANSPOSE, b, x);
}

static PetscErrorCode PCDestroy_DenseInverse(PC pc) {
  CoarseSolve *self;
  PetscFunctionBegin;
  PetscCall(PCShellGetContext(pc, &self));
  ocl_buffer_release(&self->inverse);
  ocl_dense_lu_release(&self->lu);
  PetscCall(PetscFree(self));
  PetscCall(ShellSetIsOurs((PetscObject)pc, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode UseDenseInverse(PC pc) {
  CoarseSolve *self;
  PetscFunctionBegin;
  PetscCall(PCSetType(pc, PCNONE)); // releases an earlier inverse
  PetscCall(PCSetType(pc, PCSHELL));
  PetscCall(PetscNew(&self));
  PetscCall(PCShellSetContext(pc, self));
  PetscCall(PCShellSetDestroy(pc, PCDestroy_DenseInverse));
  PetscCall(ShellSetIsOurs((PetscObject)pc, true));
  PetscCall(PCShellSetName(pc, "dense inverse on the device"));
  PetscCall(PCShellSetSetUp(pc, PCSetUp_DenseInverse));
  PetscCall(PCShellSetApply(pc, PCApply_DenseInverse));
  PetscCall(PCShellSetApplyTranspose(pc, PCApplyTranspose_DenseInverse));
  PetscFunctionReturn(PETSC_SUCCESS);
}
