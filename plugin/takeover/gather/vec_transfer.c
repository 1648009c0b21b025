#include "plugin/takeover/gather/vec_transfer.h"

#include "plugin/report/gathered_work.h"
#include "plugin/vec/vec.h"

PetscErrorCode TwinVecCreate(const Group *group, PetscLayout layout, Vec *twin) {
  SCRATCH_GROUP_NUMBERING(numbering);
  PetscLayout gathered;
  PetscFunctionBegin;
  *twin = NULL;
  if (!group->is_leader) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GroupNumberingCreate(group, layout, &numbering));
  PetscCall(PetscLayoutCreateFromRanges(group->leaders, numbering.first_of_group, PETSC_COPY_VALUES,
                                        1, &gathered));
  const PetscErrorCode outcome = VecCreateOnDevice(gathered, twin);
  PetscCall(PetscLayoutDestroy(&gathered));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Past the twin's own host array, which is never touched.
static PetscErrorCode Transfer(const Gathering *gathering, Vec v, Vec twin, ocl_access access) {
  const GroupArray own = {.cargo = OCL_CARGO_VECTOR,
                          .host = VecStockArray(v),
                          .count = (size_t)v->map->n,
                          .host_bytes = sizeof(PetscScalar),
                          .device_bytes = sizeof(PetscScalar)};
  SCOPED_OPERANDS(operand);
  ocl_span span = {0};
  PetscFunctionBegin;
  if (twin) PetscCall(VecOperandGet(twin, access, twin->map->n, operand));
  if (twin) PetscCallOpenCL(ocl_device_open(operand->vector, access, &span));
  PetscCall((access == OCL_WRITE ? GroupUpload : GroupDownload)(&gathering->group,
                                                                &gathering->stage, own, span));
  if (twin) PetscCallOpenCL(ocl_device_close(operand->vector, access));
  if (twin) PetscCall(VecOperandsRestore(1, operand));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TwinVecImport(const Gathering *gathering, Vec v, Vec twin) {
  LOGGED_AS(EVENT_GATHER_VEC);
  return Transfer(gathering, v, twin, OCL_WRITE);
}

PetscErrorCode TwinVecExport(const Gathering *gathering, Vec twin, Vec v) {
  LOGGED_AS(EVENT_RETURN_VEC);
  return Transfer(gathering, v, twin, OCL_READ);
}
