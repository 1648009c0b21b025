// The coarsest level's solve as one product with a dense inverse, which also takes the singular
// matrices of Neumann problems.
#include "kernels/dense/dense_inverse.h"
#include "plugin/dense/dense.h"
#include "plugin/pc/amg/hierarchy.h"

static PetscErrorCode SetUp(PC pc) {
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

static PetscErrorCode Apply(PC pc, Vec b, Vec x) {
  return Solve(pc, FORM_PLAIN, b, x);
}

static PetscErrorCode ApplyTranspose(PC pc, Vec b, Vec x) {
  return Solve(pc, FORM_TRANSPOSE, b, x);
}

static PetscErrorCode Destroy(PC pc) {
  ocl_buffer *inverse;
  PetscFunctionBegin;
  PetscCall(PCShellGetContext(pc, &inverse));
  ocl_buffer_release(inverse);
  PetscCall(PetscFree(inverse));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode UseDenseInverse(PC pc) {
  ocl_buffer *inverse;
  PetscFunctionBegin;
  PetscCall(PCSetType(pc, PCNONE)); // releases an earlier inverse
  PetscCall(PCSetType(pc, PCSHELL));
  PetscCall(PetscNew(&inverse));
  PetscCall(PCShellSetContext(pc, inverse));
  PetscCall(PCShellSetDestroy(pc, Destroy));
  PetscCall(PCShellSetName(pc, "dense inverse on the device"));
  PetscCall(PCShellSetSetUp(pc, SetUp));
  PetscCall(PCShellSetApply(pc, Apply));
  PetscCall(PCShellSetApplyTranspose(pc, ApplyTranspose));
  PetscFunctionReturn(PETSC_SUCCESS);
}
