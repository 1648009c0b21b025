#include "plugin/takeover/eigen/column_mat.h"

#include "plugin/petsc/attachment.h"

#include <petsc/private/matimpl.h>
#include <petsc/private/vecimpl.h>

static const char columns_key[] = "petsc-opencl columns";

typedef struct {
  Vec model;
  PetscInt count;
  Vec of[];
} Columns;

static PetscErrorCode ColumnsRelease(Columns *columns) {
  PetscFunctionBegin;
  PetscCall(VecDestroy(&columns->model));
  for (PetscInt j = 0; j < columns->count; j++) PetscCall(VecDestroy(&columns->of[j]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroyColumns, ColumnsRelease)

static Columns *ColumnsOf(Mat A) {
  return AttachmentOf(A, columns_key);
}

PetscErrorCode ColumnMatGetColumns(Mat A, PetscInt *count, const Vec *columns[]) {
  const Columns *found = ColumnsOf(A);
  *count = found ? found->count : 0;
  *columns = found ? found->of : NULL;
  return PETSC_SUCCESS;
}

static PetscErrorCode MatCopy_Columns(Mat from, Mat to, PETSC_UNUSED MatStructure structure) {
  const Columns *source = ColumnsOf(from), *target = ColumnsOf(to);
  PetscFunctionBegin;
  PetscCheck(target, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "petsc-opencl: a block of the basis cannot be copied to a dense matrix. Name a type "
             "of basis with -bv_type");
  for (PetscInt j = 0; j < source->count; j++) PetscCall(VecCopy(source->of[j], target->of[j]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDuplicate_Columns(Mat A, MatDuplicateOption option, Mat *copy) {
  const Columns *columns = ColumnsOf(A);
  Vec *vecs = NULL;
  PetscFunctionBegin;
  const PetscInt count = columns->count;
  if (count > 0) PetscCall(VecDuplicateVecs(columns->model, count, &vecs));
  const PetscErrorCode outcome = ColumnMatCreate(columns->model, count, vecs, copy);
  PetscCall(VecDestroyVecs(count, &vecs));
  PetscCall(outcome);
  if (option == MAT_COPY_VALUES) PetscCall(MatCopy_Columns(A, *copy, SAME_NONZERO_PATTERN));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDenseGetColumnVec_Columns(Mat A, PetscInt j, Vec *column) {
  *column = ColumnsOf(A)->of[j];
  return PETSC_SUCCESS;
}

static PetscErrorCode MatDenseRestoreColumnVec_Columns(PETSC_UNUSED Mat A, PETSC_UNUSED PetscInt j,
                                                       Vec *column) {
  if (column) *column = NULL;
  return PETSC_SUCCESS;
}

static PetscErrorCode InstallOperations(Mat A) {
  static const char *const getters[] = {"MatDenseGetColumnVecRead_C",
                                        "MatDenseGetColumnVecWrite_C"};
  static const char *const restorers[] = {"MatDenseRestoreColumnVecRead_C",
                                          "MatDenseRestoreColumnVecWrite_C"};
  const PetscObject object = (PetscObject)A;
  PetscFunctionBegin;
  A->ops->copy = MatCopy_Columns;
  A->ops->duplicate = MatDuplicate_Columns;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(getters); i++) {
    PetscCall(PetscObjectComposeFunction(object, getters[i], MatDenseGetColumnVec_Columns));
    PetscCall(PetscObjectComposeFunction(object, restorers[i], MatDenseRestoreColumnVec_Columns));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ColumnMatCreate(Vec model, PetscInt count, const Vec columns[], Mat *A) {
  Columns *own;
  PetscFunctionBegin;
  PetscCall(MatCreateShell(PetscObjectComm((PetscObject)model), model->map->n, PETSC_DECIDE,
                           model->map->N, count, NULL, A));
  PetscCall(InstallOperations(*A));
  PetscCall(AttachmentCreate((PetscObject)*A, columns_key,
                             sizeof *own + (size_t)count * sizeof(Vec), DestroyColumns, &own));
  PetscCall(PetscObjectReference((PetscObject)model));
  own->model = model;
  for (PetscInt j = 0; j < count; j++) {
    PetscCall(PetscObjectReference((PetscObject)columns[j]));
    own->of[own->count++] = columns[j];
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
