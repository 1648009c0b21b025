#include "mpi/multiply.h"

// The diagonal block multiplies while the halo travels. `of_ghosts` then takes the halo as its x,
// and adds the off-diagonal block's part to z.
static PetscErrorCode MultiplyBlocks(DistributedRows rows, ocl_product of_own,
                                     ocl_product of_ghosts) {
  PetscFunctionBegin;
  if (rows.halo) PetscCall(HaloBegin(rows.halo, of_own.x));
  PetscCallOpenCL(ocl_matrix_launch(rows.diagonal, &of_own));
  if (rows.halo) PetscCall(HaloEnd(rows.halo, &of_ghosts.x));
  if (rows.halo && rows.off_diagonal->csr.entries)
    PetscCallOpenCL(ocl_matrix_launch(rows.off_diagonal, &of_ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The step is linear in the product, so the other ranks' columns can correct it afterwards.
PetscErrorCode DistributedRelax(DistributedRows rows, ocl_product product) {
  const ocl_relaxation correction = {.earlier = product.z,
                                     .scales = product.relaxation->scales,
                                     .of_earlier = 1,
                                     .of_residual = product.relaxation->of_residual};
  const ocl_product of_ghosts = {
      .z = product.z, .is_rounded = product.is_rounded, .relaxation = &correction};
  PetscFunctionBegin;
  PetscCall(MultiplyBlocks(rows, product, of_ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyOffDiagonal(DistributedRows rows, ocl_product product) {
  PetscFunctionBegin;
  PetscCall(HaloBegin(rows.halo, product.x));
  PetscCall(HaloEnd(rows.halo, &product.x));
  PetscCallOpenCL(ocl_matrix_launch(rows.off_diagonal, &product));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The other ranks' part comes first, so that it travels while the diagonal block multiplies.
static PetscErrorCode MultiplyTransposed(DistributedRows rows, bool conjugates,
                                         ocl_product product) {
  ocl_matrix *transpose;
  PetscFunctionBegin;
  if (rows.halo) {
    const ocl_product for_others = {.x = product.x, .z = HaloGhosts(rows.halo)};
    PetscCallOpenCL(ocl_matrix_get_transpose(rows.off_diagonal, conjugates, &transpose));
    PetscCallOpenCL(ocl_matrix_launch(transpose, &for_others));
    PetscCall(HaloReturnBegin(rows.halo));
  }
  PetscCallOpenCL(ocl_matrix_get_transpose(rows.diagonal, conjugates, &transpose));
  PetscCallOpenCL(ocl_matrix_launch(transpose, &product));
  if (rows.halo) PetscCall(HaloReturnEnd(rows.halo, product.z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DistributedMultiply(DistributedRows rows, ProductForm form, ocl_vector x,
                                   ocl_vector addend, ocl_vector z) {
  ocl_product product;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_product_open(x, addend, z, &product));
  if (form == FORM_PLAIN)
    PetscCall(MultiplyBlocks(rows, product, (ocl_product){.addend = product.z, .z = product.z}));
  else if (form == FORM_OFF_DIAGONAL)
    PetscCall(MultiplyOffDiagonal(rows, product));
  else
    PetscCall(MultiplyTransposed(rows, form == FORM_HERMITIAN, product));
  PetscCallOpenCL(ocl_device_close(z, OCL_WRITE));
  PetscFunctionReturn(PETSC_SUCCESS);
}
