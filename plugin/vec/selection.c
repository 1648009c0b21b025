#include "plugin/vec/selection.h"

#include "kernels/runtime/transfer.h"
#include "kernels/vector/gather.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/index_sets.h"
#include "plugin/residency/device.h"
#include "plugin/residency/scope.h"
#include "plugin/vec/operand.h"

static const char selection_key[] = "petsc-opencl selection";

static PetscErrorCode SelectionClear(Selection *selection) {
  ocl_buffer_release(&selection->indices);
  return PETSC_SUCCESS;
}
ATTACHMENT_DESTRUCTOR(DestroySelection, SelectionClear)

static PetscErrorCode SelectionFill(Selection *selection, IS set, PetscLayout layout) {
  const PetscInt *global;
  PetscInt count;
  SCRATCH_ARRAY(PetscInt, local);
  SCRATCH_ARRAY(bool, is_taken);
  PetscFunctionBegin;
  PetscCall(ISGetLocalSize(set, &count));
  PetscCall(PetscMalloc1(count, &local));
  PetscCall(PetscCalloc1(layout->n, &is_taken));
  PetscCall(ISGetIndices(set, &global));
  selection->count = count;
  selection->is_local = true;
  for (PetscInt i = 0; i < count && selection->is_local; i++) {
    local[i] = global[i] - layout->rstart;
    selection->is_local = local[i] >= 0 && local[i] < layout->n && !is_taken[local[i]];
    if (selection->is_local) is_taken[local[i]] = true;
  }
  PetscCall(ISRestoreIndices(set, &global));
  if (selection->is_local)
    PetscCallOpenCL(ocl_upload_indices(OCL_CARGO_OTHER, &selection->indices, local, sizeof *local,
                                       (size_t)count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The indices are compared at each use, or once in a quiet stretch.
PetscErrorCode SelectionGet(Vec v, IS set, Selection **result) {
  const PetscObject object = (PetscObject)set;
  Selection *selection;
  PetscInt count;
  uint64_t fingerprint = 0;
  PetscFunctionBegin;
  PetscCall(ISGetLocalSize(set, &count));
  PetscCall(AttachmentGet(object, selection_key, &selection));
  const bool fits = selection && selection->is_filled && selection->count == count &&
                    selection->first == v->map->rstart && selection->end == v->map->rend;
  *result = selection;
  if (fits && QuietStretch() && selection->quiet_stretch == QuietStretch())
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ISGetFingerprint(set, &fingerprint));
  if (!fits || selection->fingerprint != fingerprint) {
    PetscCall(
        AttachmentCreate(object, selection_key, sizeof *selection, DestroySelection, &selection));
    PetscCall(SelectionFill(selection, set, v->map));
    selection->fingerprint = fingerprint;
    selection->first = v->map->rstart;
    selection->end = v->map->rend;
    selection->is_filled = true;
  }
  selection->quiet_stretch = QuietStretch();
  *result = selection;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_status Launch(SelectionUse use, ocl_span part, ocl_span whole, ocl_buffer indices,
                         size_t count, ocl_scalar a) {
  if (use == SELECTION_GATHER) return ocl_gather(part, whole, indices, count);
  if (use == SELECTION_SCATTER) return ocl_scatter(part, whole, indices, count);
  return ocl_set_or_add(part, whole, indices, count, a);
}

PetscErrorCode SelectionApply(const Selection *selection, SelectionUse use, Vec whole, Vec part,
                              PetscScalar a) {
  const bool gathers = use == SELECTION_GATHER;
  const int written = gathers ? 1 : 0;
  ocl_span spans[2];
  SCOPED_OPERANDS(operands);
  PetscFunctionBegin;
  PetscCheck(selection->is_local, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The index set has changed while its subvector was in use. Restore that first");
  PetscCall(VecOperandGet(whole, gathers ? OCL_READ : OCL_READ_WRITE, whole->map->n, &operands[0]));
  PetscCall(VecOperandGet(part, gathers ? OCL_WRITE : OCL_READ, selection->count, &operands[1]));
  for (int i = 0; i < 2; i++)
    PetscCallOpenCL(ocl_device_open(operands[i].vector, operands[i].access, &spans[i]));
  PetscCallOpenCL(Launch(use, spans[1], spans[0], selection->indices, (size_t)selection->count,
                         ScalarToDevice(a)));
  PetscCallOpenCL(ocl_device_close(operands[written].vector, operands[written].access));
  PetscCall(VecOperandsRestore(2, operands));
  PetscFunctionReturn(PETSC_SUCCESS);
}
