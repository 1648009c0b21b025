// A subvector is a view where the index set is contiguous, a copy made on the device where it
// names distinct entries of each rank's own, and otherwise a copy made by a scatter.
#include "kernels/runtime/transfer.h"
#include "kernels/vector/gather.h"
#include "plugin/petsc/attachment.h"
#include "plugin/vec/state.h"

#include <petscbt.h>

static const char selection_key[] = "petsc-opencl selection",
                  scatter_key[] = "petsc-opencl scatter";

// An index set on the device. It stays with the set, as solvers ask for it in every iteration.
typedef struct {
  PetscObjectState set_state;
  PetscInt first, end; // the range of the Vec that it was made for
  bool is_local;       // and without repeats
  ocl_buffer indices;
} Selection;

static PetscErrorCode SelectionDestroy(void *data) {
  ocl_buffer_release(&((Selection *)data)->indices);
  return PetscFree(data);
}

static PetscErrorCode SelectionFill(Selection *selection, IS set) {
  const PetscInt owned = selection->end - selection->first;
  const PetscInt *global;
  PetscInt count, *local;
  PetscBT seen;
  PetscFunctionBegin;
  PetscCall(ISGetLocalSize(set, &count));
  PetscCall(ISGetIndices(set, &global));
  PetscCall(PetscMalloc1(count, &local));
  PetscCall(PetscBTCreate(owned, &seen));
  selection->is_local = true;
  for (PetscInt i = 0; i < count && selection->is_local; i++) {
    local[i] = global[i] - selection->first;
    selection->is_local = local[i] >= 0 && local[i] < owned && !PetscBTLookupSet(seen, local[i]);
  }
  if (selection->is_local)
    PetscCallOpenCL(ocl_upload_indices(OCL_CARGO_OTHER, &selection->indices, local, sizeof *local,
                                       (size_t)count));
  PetscCall(PetscBTDestroy(&seen));
  PetscCall(PetscFree(local));
  PetscCall(ISRestoreIndices(set, &global));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SelectionGet(Vec v, IS set, Selection **selection) {
  const Selection wanted = {((PetscObject)set)->state, v->map->rstart, v->map->rend, false, {0}};
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)set, selection_key, selection));
  if (*selection && (*selection)->set_state == wanted.set_state &&
      (*selection)->first == wanted.first && (*selection)->end == wanted.end)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscNew(selection));
  **selection = wanted;
  PetscCall(SelectionFill(*selection, set));
  PetscCall(AttachmentSet((PetscObject)set, selection_key, *selection, SelectionDestroy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// What the ranks agree on.
typedef struct {
  int is_contiguous, is_local, keeps_blocks;
} Agreement;

static PetscErrorCode Agree(Vec v, IS set, Agreement *all, PetscInt *start, PetscInt *block) {
  PetscInt count, vec_block;
  PetscBool is_contiguous;
  Selection *selection = NULL;
  PetscFunctionBegin;
  PetscCall(ISGetLocalSize(set, &count));
  PetscCall(ISGetBlockSize(set, block));
  PetscCall(VecGetBlockSize(v, &vec_block));
  PetscCall(ISContiguousLocal(set, v->map->rstart, v->map->rend, start, &is_contiguous));
  if (!is_contiguous) PetscCall(SelectionGet(v, set, &selection));
  *all = (Agreement){is_contiguous, !selection || selection->is_local, count % vec_block == 0};
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, all, 3, MPI_INT, MPI_LAND, PetscObjectComm((PetscObject)set)));
  if (*block <= 1) *block = all->is_contiguous && all->keeps_blocks ? vec_block : 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A view needs no host array of its own.
static PetscErrorCode CreateView(Vec v, PetscInt start, PetscInt block, PetscInt count,
                                 PetscInt total, Vec *view) {
  MPI_Comm comm = PetscObjectComm((PetscObject)v);
  const char *type = ((PetscObject)v)->type_name;
  VecState *state;
  ocl_vector data;
  PetscInt locks = 0;
  PetscFunctionBegin;
  if (VecFamilyOf(v) == &vec_seq_family)
    PetscCall(VecCreateSeqWithArray(comm, block, count, NULL, view));
  else
    PetscCall(VecCreateMPIWithArray(comm, block, count, total, NULL, view));
  PetscCall(VecOpenCLAttach(*view));
  PetscCall(PetscObjectChangeTypeName((PetscObject)*view, type));
  PetscCall(VecGetData(v, &data));
  PetscCall(VecStateGet(*view, &state));
  ocl_vector_release(&state->data);
  state->data = ocl_vector_share(data, count ? (size_t)start : 0, (size_t)count);
  state->is_view = true;
  PetscCall(VecLockGet(v, &locks));
  if (locks) PetscCall(VecLockReadPush(*view));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_status move_selected(ocl_vector whole, ocl_vector part, ocl_buffer indices, bool back) {
  const ocl_access whole_access = back ? OCL_READ_WRITE : OCL_READ;
  const ocl_access part_access = back ? OCL_READ : OCL_WRITE;
  ocl_span whole_span, part_span;
  OCL_TRY(ocl_device_open(whole, whole_access, &whole_span));
  OCL_TRY(ocl_device_open(part, part_access, &part_span));
  OCL_TRY((back ? ocl_scatter : ocl_gather)(part_span, whole_span, indices, part.length));
  OCL_TRY(ocl_device_close(whole, whole_access));
  return ocl_device_close(part, part_access);
}

// Copies into the subvector, or back out of it.
static PetscErrorCode Move(Vec v, IS set, Vec part, bool back) {
  const ScatterMode mode = back ? SCATTER_REVERSE : SCATTER_FORWARD;
  VecScatter scatter;
  Selection *selection;
  ocl_vector whole, selected;
  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)part, scatter_key, (PetscObject *)&scatter));
  if (scatter) {
    PetscCall(VecScatterBegin(scatter, back ? part : v, back ? v : part, INSERT_VALUES, mode));
    PetscCall(VecScatterEnd(scatter, back ? part : v, back ? v : part, INSERT_VALUES, mode));
  } else {
    PetscCall(SelectionGet(v, set, &selection));
    PetscCall(VecGetData(v, &whole));
    PetscCall(VecGetData(part, &selected));
    PetscCallOpenCL(move_selected(whole, selected, selection->indices, back));
    PetscCall(PetscObjectStateIncrease((PetscObject)(back ? v : part)));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateCopy(Vec v, IS set, bool is_local, PetscInt block, PetscInt count,
                                 PetscInt total, Vec *copy) {
  VecScatter scatter;
  PetscFunctionBegin;
  PetscCall(VecCreate(PetscObjectComm((PetscObject)set), copy));
  PetscCall(VecSetSizes(*copy, count, total));
  PetscCall(VecSetBlockSize(*copy, block));
  PetscCall(VecSetTypeLike(*copy, v));
  if (!is_local) {
    PetscCall(VecScatterCreate(v, set, *copy, NULL, &scatter));
    PetscCall(PetscObjectCompose((PetscObject)*copy, scatter_key, (PetscObject)scatter));
    PetscCall(VecScatterDestroy(&scatter));
  }
  PetscCall(Move(v, set, *copy, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetSubVector_OpenCL(Vec v, IS set, Vec *part) {
  Agreement all;
  VecState *state;
  PetscInt start, block, count, total;
  PetscFunctionBegin;
  PetscCall(ISGetLocalSize(set, &count));
  PetscCall(ISGetSize(set, &total));
  PetscCall(Agree(v, set, &all, &start, &block));
  if (all.is_contiguous)
    PetscCall(CreateView(v, start, block, count, total, part));
  else
    PetscCall(CreateCopy(v, set, all.is_local, block, count, total, part));
  PetscCall(VecStateGet(*part, &state));
  state->state_when_got = ((PetscObject)*part)->state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc destroys the subvector afterwards.
static PetscErrorCode VecRestoreSubVector_OpenCL(Vec v, IS set, Vec *part) {
  VecState *state;
  PetscFunctionBegin;
  PetscCheck(VecIsOpenCL(*part), PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "Not a subvector of this vector");
  PetscCall(VecStateGet(*part, &state));
  if (((PetscObject)*part)->state == state->state_when_got) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecSetErrorIfLocked(v, 1));
  if (state->is_view)
    PetscCall(PetscObjectStateIncrease((PetscObject)v));
  else
    PetscCall(Move(v, set, *part, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecInstallSubvectors(VecOps ops) {
  ops->getsubvector = VecGetSubVector_OpenCL;
  ops->restoresubvector = VecRestoreSubVector_OpenCL;
}
