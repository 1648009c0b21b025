// The Galerkin matrix of the next level.
#include "plugin/mat/assembly/device_only.h"
#include "plugin/pc/amg/hierarchy.h"
#include "plugin/petscopencl.h"
#include "plugin/vec/vec.h"

static ProductOperands GalerkinOperands(const Level *level) {
  return (ProductOperands){
      .kind = PRODUCT_PHAP, .a = &level->coarsening->a, .b = &level->coarsening->p};
}

PetscErrorCode CoarseMatrixCreate(Level *level, bool stays_on_device) {
  PetscLayout layout = level->coarsening->p.column_layout;
  const MatFill *fill = &level->galerkin.fill;
  Level *next = level + 1;
  PetscFunctionBegin;
  PetscCall(MatCreate(PetscObjectComm((PetscObject)level->A), &next->A));
  PetscCall(MatSetLayouts(next->A, layout, layout));
  PetscCall(MatSetType(next->A, MATAIJOPENCL));
  PetscCall(
      stays_on_device && layout->size == 1
          ? MatSymbolicProductCreateOnDevice(next->A, GalerkinOperands(level), &level->galerkin)
          : MatSymbolicProductCreate(next->A, GalerkinOperands(level), false, &level->galerkin));
  next->entries = (double)(fill->entries[0] + fill->entries[1]);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &next->entries, 1, MPI_DOUBLE, MPI_SUM, layout->comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReplaceDiagonal(Mat A, Vec diagonal) {
  SCOPED_OPERANDS(operand);
  bool is_device_only = false;
  DistributedRows rows;
  ocl_buffer values[2];
  PetscFunctionBegin;
  PetscCall(MatIsDeviceOnly(A, &is_device_only));
  PetscCall(MatStoreGetDevice(A, OCL_READ, &rows));
  PetscCall(is_device_only ? MatDeviceOnlyGetValues(A, values)
                           : MatStoreGetValues(A, OCL_READ_WRITE, values));
  PetscCall(VecOperandGet(diagonal, OCL_READ, A->rmap->n, operand));
  PetscCallOpenCL(ocl_csr_set_diagonal(&rows.diagonal->csr, operand->vector));
  PetscCall(VecOperandsRestore(1, operand));
  PetscCall(is_device_only ? MatDeviceOnlyRestoreValues(A) : MatStoreRestoreValues(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Replaces by 1 or -1 each diagonal entry that is mere rounding error, and gives the least
// magnitude that the diagonal had. Before smoothing, the columns of P have length 1 as weighted by
// A's diagonal. So such an entry belongs to a linearly dependent mode or to a null vector, and its
// row has nothing to solve. Rounding errors grow from level to level, and an entry of the wrong
// sign would make the cycle indefinite, so those have a wider bound.
//
// A null vector means that a part of the domain has no boundary condition. Larger parts may have
// none either, and coarser levels would solve for them from rounding errors alone. So all other
// entries get a shift of that size, which passes through the Galerkin products and bounds those
// solutions.
static PetscErrorCode RegulariseDiagonal(Mat A, PetscReal *least) {
  const PetscReal rounding = 4096 * PETSC_MACHINE_EPSILON,
                  of_wrong_sign = PetscMax(rounding, (PetscReal)1e-6);
  PetscScalar *entries, trace;
  SCRATCH_VEC(diagonal);
  PetscFunctionBegin;
  PetscCall(VecCreateOnDevice(A->rmap, &diagonal));
  PetscCall(MatGetDiagonal(A, diagonal));
  PetscCall(VecAbs(diagonal));
  PetscCall(VecMin(diagonal, NULL, least));
  if (*least > of_wrong_sign) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetDiagonal(A, diagonal));
  PetscCall(VecSum(diagonal, &trace));
  const PetscReal sign = PetscRealPart(trace) < 0 ? -1 : 1;
  PetscCall(VecGetArray(diagonal, &entries));
  const PetscReal shift = *least <= rounding && PetscDefined(USE_REAL_DOUBLE) ? sign * rounding : 0;
  for (PetscInt i = 0; i < A->rmap->n; i++) {
    const bool is_empty = PetscAbsScalar(entries[i]) <=
                          (sign * PetscRealPart(entries[i]) < 0 ? of_wrong_sign : rounding);
    entries[i] = is_empty ? sign : entries[i] + shift;
  }
  PetscCall(VecRestoreArray(diagonal, &entries));
  PetscCall(ReplaceDiagonal(A, diagonal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CoarseMatrixFill(Level *level) {
  Level *next = level + 1;
  ocl_matrix *block;
  PetscFunctionBegin;
  PetscCall(MatSymbolicProductFill(next->A, GalerkinOperands(level), &level->galerkin));
  PetscCall(MatStoreGetDeviceBlock(next->A, &block, NULL));
  block->saves_memory = true;
  PetscCall(RegulariseDiagonal(next->A, &next->least_diagonal));
  next->A->spd = level->A->spd;
  PetscFunctionReturn(PETSC_SUCCESS);
}
