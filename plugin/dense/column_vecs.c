#include "plugin/dense/column_vecs.h"

#include "plugin/petsc/attachment.h"
#include "plugin/residency/mat_columns.h"
#include "plugin/vec/vec.h"

#include <petsc/private/matimpl.h>

static const char column_key[] = "petsc-opencl column";

typedef struct {
  Vec vec; // kept from one column to the next
  bool is_out;
  MatColumns access;
} Column;

static PetscErrorCode ColumnClear(Column *column) {
  return VecDestroy(&column->vec);
}
ATTACHMENT_DESTRUCTOR(DestroyColumn, ColumnClear)

// A transpose in place, or the next submatrix of an MPI matrix, comes with another layout.
static PetscErrorCode GetIdleColumn(Mat A, Column **result) {
  const PetscObject object = (PetscObject)A;
  Column *column;
  PetscFunctionBegin;
  PetscCall(AttachmentGet(object, column_key, &column));
  if (!column)
    PetscCall(AttachmentCreate(object, column_key, sizeof *column, DestroyColumn, &column));
  PetscCheck(!column->is_out, PetscObjectComm(object), PETSC_ERR_ORDER,
             "A column of the matrix is in use. Call MatDenseRestoreColumnVec() first");
  if (column->vec && column->vec->map != A->rmap) PetscCall(VecDestroy(&column->vec));
  if (!column->vec) PetscCall(VecCreateOnDevice(A->rmap, &column->vec));
  *result = column;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Get(Mat A, PetscInt j, ocl_access access, Vec *v) {
  SCOPED_COLUMNS(columns);
  Column *column = NULL;
  VecState *state;
  ocl_vector data;
  PetscFunctionBegin;
  PetscCall(GetIdleColumn(A, &column));
  PetscCall(VecStateGet(column->vec, &state));
  PetscCall(MatColumnsGetOne(A, access, (size_t)j, &columns, &data));
  state->hidden = state->data;
  state->data = data;
  state->is_view = column->is_out = true;
  column->access = columns;
  columns = (MatColumns){0};
  PetscCall(PetscObjectStateIncrease((PetscObject)column->vec)); // its cached norms are another's
  if (access == OCL_READ) PetscCall(VecLockReadPush(column->vec));
  *v = column->vec;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Restore(Mat A, ocl_access access, Vec *v) {
  Column *column;
  VecState *state;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)A, column_key, &column));
  PetscCheck(column && column->is_out, PetscObjectComm((PetscObject)A), PETSC_ERR_ORDER,
             "No column of the matrix is in use. Call MatDenseGetColumnVec() first");
  if (access == OCL_READ) PetscCall(VecLockReadPop(column->vec));
  PetscCall(VecStateGet(column->vec, &state));
  VecStateUnhide(state);
  column->is_out = false;
  PetscCall(MatColumnsRestore(&column->access));
  if (v) *v = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A column that is got to be written holds its old values too, as stock's does.
static PetscErrorCode MatDenseGetColumnVec_OpenCL(Mat A, PetscInt j, Vec *v) {
  return Get(A, j, OCL_READ_WRITE, v);
}

static PetscErrorCode MatDenseRestoreColumnVec_OpenCL(Mat A, PETSC_UNUSED PetscInt j, Vec *v) {
  return Restore(A, OCL_READ_WRITE, v);
}

static PetscErrorCode MatDenseGetColumnVecRead_OpenCL(Mat A, PetscInt j, Vec *v) {
  return Get(A, j, OCL_READ, v);
}

static PetscErrorCode MatDenseRestoreColumnVecRead_OpenCL(Mat A, PETSC_UNUSED PetscInt j, Vec *v) {
  return Restore(A, OCL_READ, v);
}

PetscErrorCode MatInstallColumnVecs(Mat A) {
  static const struct {
    const char *name;
    PetscErrorCode (*function)(Mat, PetscInt, Vec *);
  } functions[] = {{"MatDenseGetColumnVec_C", MatDenseGetColumnVec_OpenCL},
                   {"MatDenseRestoreColumnVec_C", MatDenseRestoreColumnVec_OpenCL},
                   {"MatDenseGetColumnVecWrite_C", MatDenseGetColumnVec_OpenCL},
                   {"MatDenseRestoreColumnVecWrite_C", MatDenseRestoreColumnVec_OpenCL},
                   {"MatDenseGetColumnVecRead_C", MatDenseGetColumnVecRead_OpenCL},
                   {"MatDenseRestoreColumnVecRead_C", MatDenseRestoreColumnVecRead_OpenCL}};
  PetscFunctionBegin;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(functions); i++)
    PetscCall(PetscObjectComposeFunction((PetscObject)A, functions[i].name, functions[i].function));
  PetscFunctionReturn(PETSC_SUCCESS);
}
