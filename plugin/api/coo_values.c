// COO values that a program's own kernel has computed.
#include "kernels/runtime/transfer.h"
#include "plugin/api/user.h"
#include "plugin/mat/assembly/fill.h"
#include "plugin/vec/coo.h"
#include "plugin/vec/vec.h"

static PetscErrorCode Prepare(const void *object, InsertMode mode) {
  PetscFunctionBegin;
  PetscCheck(object, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "The matrix or vector is null");
  PetscCheck(mode == INSERT_VALUES || mode == ADD_VALUES, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "The mode must be INSERT_VALUES or ADD_VALUES");
  PetscCall(UserStartDevice());
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Downloads the whole buffer, since a stock object does not tell how many values it expects.
static PetscErrorCode Download(cl_mem values, PetscScalar **on_host) {
  ocl_buffer given;
  PetscFunctionBegin;
  PetscCall(UserBufferCheck(values, "values", 0, &given));
  const size_t count = given.bytes / sizeof **on_host;
  PetscCall(PetscMalloc1(count, on_host));
  PetscCallOpenCL(ocl_download(OCL_CARGO_VALUES, *on_host, given, 0, count * sizeof **on_host));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLSetValuesCOO(Mat A, cl_mem values, InsertMode mode) {
  SCRATCH_ARRAY(PetscScalar, on_host);
  ocl_buffer given;
  MatFill *fill;
  PetscFunctionBegin;
  PetscCall(Prepare(A, mode));
  PetscCall(MatFillGet(A, FILL_OF_COO, &fill));
  if (fill) {
    PetscCall(UserBufferCheck(values, "values", fill->assembly.given * sizeof *on_host, &given));
    PetscCall(MatFillSetValues(A, fill, given, mode));
    PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  } else {
    PetscCall(Download(values, &on_host));
    PetscCall(MatSetValuesCOO(A, on_host, mode));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecOpenCLSetValuesCOO(Vec v, cl_mem values, InsertMode mode) {
  const Assembly *assembly = NULL;
  SCRATCH_ARRAY(PetscScalar, on_host);
  ocl_buffer given;
  PetscFunctionBegin;
  PetscCall(Prepare(v, mode));
  if (VecIsOpenCL(v)) {
    PetscCall(VecGetAssembly(v, &assembly));
    PetscCall(UserBufferCheck(values, "values", assembly->given * sizeof *on_host, &given));
    PetscCall(VecAssemble(v, assembly, given, mode));
  } else {
    PetscCall(Download(values, &on_host));
    PetscCall(VecSetValuesCOO(v, on_host, mode));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
