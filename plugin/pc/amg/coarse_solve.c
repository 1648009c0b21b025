// The coarsest level's solve as one product with a dense inverse, which also takes the singular
// matrices of Neumann problems.
#include "kernels/dense/dense_inverse.h"
#include "plugin/dense/dense.h"
#include "plugin/pc/amg/hierarchy.h"
#include "plugin/residency/scope.h"

static PetscErrorCode PCSetUp_DenseInverse(PC pc) {
  ocl_buffer *inverse;
  const ocl_csr *csr;
  Mat A;
  PetscFunctionBegin;
  PetscCall(PCShellGetContext(pc, &inverse));
  PetscCall(PCGetOperators(pc, NULL, &A));
  PetscCall(MatGetDeviceCSR(A, &csr));
  PetscCheck(csr, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "petsc-opencl: amgopencl's coarse solve needs its own matrix. For another, set "
             "-mg_coarse_pc_type");
  PetscCallOpenCL(ocl_dense_invert(csr, inverse));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(PC pc, ProductForm form, Vec b, Vec x) {
  ocl_buffer *inverse;
  PetscFunctionBegin;
  PetscCall(PCShellGetContext(pc, &inverse));
  PetscCall(DenseApplyInverse(*inverse, form, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_DenseInverse(PC pc, Vec b, Vec x) {
  return Solve(pc, FORM_PLAIN, b, x);
}

static PetscErrorCode PCApplyTranspose_DenseInverse(PC pc, Vec b, Vec x) {
  return Solve(pc, FORM_TRANSPOSE, b, x);
}

static PetscErrorCode PCDestroy_DenseInverse(PC pc) {
  ocl_buffer *inverse;
  PetscFunctionBegin;
  PetscCall(PCShellGetContext(pc, &inverse));
  ocl_buffer_release(inverse);
  PetscCall(PetscFree(inverse));
  PetscCall(ShellSetIsOurs((PetscObject)pc, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode UseDenseInverse(PC pc) {
  ocl_buffer *inverse;
  PetscFunctionBegin;
  PetscCall(PCSetType(pc, PCNONE)); // releases an earlier inverse
  PetscCall(PCSetType(pc, PCSHELL));
  PetscCall(PetscNew(&inverse));
  PetscCall(PCShellSetContext(pc, inverse));
  PetscCall(PCShellSetDestroy(pc, PCDestroy_DenseInverse));
  PetscCall(ShellSetIsOurs((PetscObject)pc, true));
  PetscCall(PCShellSetName(pc, "dense inverse on the device"));
  PetscCall(PCShellSetSetUp(pc, PCSetUp_DenseInverse));
  PetscCall(PCShellSetApply(pc, PCApply_DenseInverse));
  PetscCall(PCShellSetApplyTranspose(pc, PCApplyTranspose_DenseInverse));
  PetscFunctionReturn(PETSC_SUCCESS);
}
