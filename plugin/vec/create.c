#include "plugin/vec/create.h"

#include "kernels/vector/noise.h"
#include "plugin/vec/operand.h"
#include "plugin/vec/operations.h"
#include "plugin/vec/state.h"

static PetscErrorCode SetStockTypeLike(Vec v, Vec model) {
  return VecFamilyOf(model)->create_stock(v);
}

PetscErrorCode VecSetTypeLike(Vec v, Vec model) {
  PetscFunctionBegin;
  PetscCall(SetStockTypeLike(v, model));
  PetscCall(VecOpenCLAttach(v));
  PetscCall(PetscObjectChangeTypeName((PetscObject)v, ((PetscObject)model)->type_name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetTypeLikeWithoutArray(Vec v, Vec model) {
  PetscFunctionBegin;
  PetscCall(VecSetTypeWithoutArray(v, model, VecSetTypeLike));
  PetscCall(VecFamilyOf(v)->stock.replacearray(v, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Zeroing a host array costs more than several iterations on the device, and a work vector's is
// seldom used. So the array is left untouched until the host asks for it.
static PetscErrorCode SetTypeLazily(Vec v, Vec model, VecTypeSetter *set_type) {
  PetscScalar *array = NULL;
  VecState *state;
  PetscFunctionBegin;
  PetscCall(VecSetTypeWithoutArray(v, model, set_type));
  PetscCall(PetscMalloc1(v->map->n, &array));
  PetscCall(VecFamilyOf(v)->stock.replacearray(v, array));
  PetscCall(VecStateGet(v, &state));
  PetscCall(VecStateWrapStockArray(v, state, OCL_HOLDS_NOTHING));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetTypeLikeLazily(Vec v, Vec model) {
  return SetTypeLazily(v, model, VecSetTypeLike);
}

PetscErrorCode VecCreateTwin(Vec model, VecTwinKind kind, Vec *twin) {
  static VecTypeSetter *const setters[] = {[TWIN_ON_HOST] = SetStockTypeLike,
                                           [TWIN_ON_DEVICE] = VecSetTypeLike,
                                           [TWIN_WITHOUT_ARRAY] = SetTypeLikeWithoutArray};
  const char *name = ((PetscObject)model)->name;
  PetscFunctionBegin;
  PetscCall(VecCreateAlike(model, setters[kind], twin));
  if (name) PetscCall(PetscObjectSetName((PetscObject)*twin, name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateWithoutType(PetscLayout layout, Vec *v) {
  PetscFunctionBegin;
  PetscCall(VecCreate(layout->comm, v));
  PetscCall(PetscLayoutReference(layout, &(*v)->map));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetStandardType(Vec v) {
  return VecFamilyGet(v->map->size == 1)->create_stock(v);
}

PetscErrorCode VecCreateStandard(PetscLayout layout, Vec *v) {
  PetscFunctionBegin;
  PetscCall(CreateWithoutType(layout, v));
  PetscCall(SetStandardType(*v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetDeviceType(Vec v, PETSC_UNUSED Vec model) {
  PetscFunctionBegin;
  PetscCall(SetStandardType(v));
  PetscCall(VecOpenCLAttach(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecCreateOnDevice(PetscLayout layout, Vec *v) {
  PetscFunctionBegin;
  PetscCall(CreateWithoutType(layout, v));
  PetscCall(SetTypeLazily(*v, NULL, SetDeviceType));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecCreateNoise(PetscLayout layout, Vec *noise) {
  SCOPED_OPERANDS(operand);
  PetscFunctionBegin;
  PetscCall(VecCreateOnDevice(layout, noise));
  PetscCall(VecOperandGet(*noise, OCL_WRITE, layout->n, operand));
  PetscCallOpenCL(ocl_fill_noise(operand->vector, layout->rstart));
  PetscCall(VecOperandsRestore(1, operand));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Duplicate(Vec v, VecTypeSetter *set_type, Vec *copy) {
  PetscFunctionBegin;
  PetscCall(VecCreateAlike(v, set_type, copy));
  *(*copy)->ops = *v->ops; // a program may have set its own
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDuplicate_OpenCL(Vec v, Vec *copy) {
  return Duplicate(v, VecSetTypeLike, copy);
}

// The stock one may allocate a single block for them all, to use in host products.
static PetscErrorCode VecDuplicateVecs_OpenCL(Vec v, PetscInt count, Vec *copies[]) {
  const bool is_plain = v->ops->duplicate == VecDuplicate_OpenCL;
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(count, copies));
  for (Vec *copy = *copies; copy < *copies + count; copy++)
    PetscCall(is_plain ? Duplicate(v, SetTypeLikeLazily, copy) : VecDuplicate(v, copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecInstallDuplication(VecOps ops) {
  ops->duplicate = VecDuplicate_OpenCL;
  ops->duplicatevecs = VecDuplicateVecs_OpenCL;
}
