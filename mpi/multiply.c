#include "mpi/multiply.h"

PetscErrorCode DistributedMultiply(DistributedRows rows, ocl_vector x, ocl_vector addend,
                                   ocl_vector z) {
  ocl_product product;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_product_open(x, addend, z, &product));
  if (rows.halo) PetscCall(HaloBegin(rows.halo, product.x));
  PetscCallOpenCL(ocl_matrix_launch(rows.diagonal, &product));
  if (rows.halo) PetscCall(HaloEnd(rows.halo, &product.x));
  product.addend = product.z;
  if (rows.halo && rows.off_diagonal->csr.entries)
    PetscCallOpenCL(ocl_matrix_launch(rows.off_diagonal, &product));
  PetscCallOpenCL(ocl_device_close(z, OCL_WRITE));
  PetscFunctionReturn(PETSC_SUCCESS);
}
