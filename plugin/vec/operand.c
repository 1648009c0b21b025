#include "plugin/vec/operand.h"

#include "plugin/report/host_work.h"
#include "plugin/report/timeline.h"
#include "plugin/vec/state.h"

static PetscErrorCode Borrow(VecOperand *operand, size_t length) {
  PetscFunctionBegin;
  HostWorkBegin(operand->vec, HOST_STOCK_VECTOR, length);
  // Never write-only, in case the same array is also another operand.
  if (operand->access & OCL_WRITE)
    PetscCall(VecGetArray(operand->vec, &operand->lent));
  else
    PetscCall(VecGetArrayRead(operand->vec, (const PetscScalar **)&operand->lent));
  operand->is_foreign = PETSC_TRUE;
  PetscCallOpenCL(ocl_vector_wrap(operand->lent, length, OCL_ALWAYS_OPEN, &operand->vector));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecOperandGet(Vec v, ocl_access access, PetscInt length, VecOperand *operand) {
  PetscFunctionBegin;
  *operand = (VecOperand){0};
  if (!v || access == OCL_UNUSED) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(v->map->n == length, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "Incompatible local lengths: a vector has %" PetscInt_FMT
             " entries where %" PetscInt_FMT " are needed",
             v->map->n, length);
  TimelineNoteDeviceOperation();
  operand->vec = v;
  operand->access = access;
  if (VecIsOpenCL(v)) {
    VecState *state;
    PetscCall(VecStateGet(v, &state));
    ForecastNoteUse(&state->history, false);
    operand->vector = state->data;
    if (ocl_host_may_write(operand->vector)) HostWorkBegin(v, HOST_OPEN_ARRAY, (size_t)length);
  } else {
    PetscCall(Borrow(operand, (size_t)length));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GiveBack(VecOperand *operand) {
  const bool written = operand->access & OCL_WRITE;
  Vec v = operand->vec;
  PetscFunctionBegin;
  operand->vec = NULL;
  HostWorkEnd(v);
  if (operand->is_foreign) ocl_vector_release(&operand->vector);
  if (operand->is_foreign && written)
    PetscCall(VecRestoreArray(v, &operand->lent));
  else if (operand->is_foreign)
    PetscCall(VecRestoreArrayRead(v, (const PetscScalar **)&operand->lent));
  else if (written)
    PetscCall(PetscObjectStateIncrease((PetscObject)v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecOperandsRestore(size_t count, VecOperand operands[]) {
  PetscFunctionBegin;
  for (size_t i = 0; i < count; i++)
    if (operands[i].vec) PetscCall(GiveBack(&operands[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The error that caused the early return is the one to report.
void VecOperandsAbandon(VecOperand (*operands)[MOST_OPERANDS]) {
  (void)VecOperandsRestore(MOST_OPERANDS, *operands);
}

void VecBatchAbandon(VecBatch *batch) {
  (void)VecOperandsRestore(batch->count, batch->operands);
}

PetscErrorCode VecBatchGet(PetscInt count, const Vec vecs[], PetscInt length, VecBatch *batch) {
  PetscFunctionBegin;
  batch->count = ocl_min((size_t)count, OCL_MULTI_VECTORS);
  for (size_t j = 0; j < batch->count; j++) {
    PetscCall(VecOperandGet(vecs[j], OCL_READ, length, &batch->operands[j]));
    batch->vectors[j] = batch->operands[j].vector;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
