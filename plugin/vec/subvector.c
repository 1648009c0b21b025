// A subvector is a view where the index set is contiguous, a copy made on the device where it
// names distinct entries of each rank's own, and otherwise a copy made by a scatter.
#include "kernels/runtime/transfer.h"
#include "kernels/vector/gather.h"
#include "plugin/petsc/attachment.h"
#include "plugin/vec/create.h"
#include "plugin/vec/operations.h"
#include "plugin/vec/state.h"

static const char selection_key[] = "petsc-opencl selection",
                  scatter_key[] = "petsc-opencl scatter";

// An index set on the device. It stays with the set, as solvers ask for it in every iteration.
typedef struct {
  bool is_filled;
  PetscObjectState set_state;
  PetscInt first, end; // the range of the Vec that it was made for
  bool is_local;       // and without repeats
  ocl_buffer indices;
} Selection;

static PetscErrorCode SelectionDestroy(void *data) {
  ocl_buffer_release(&((Selection *)data)->indices);
  return PetscFree(data);
}
COMPAT_DESTRUCTOR(DestroySelection, SelectionDestroy)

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

static PetscErrorCode SelectionGet(Vec v, IS set, Selection **result) {
  const PetscObject object = (PetscObject)set;
  Selection *selection;
  PetscFunctionBegin;
  PetscCall(AttachmentGet(object, selection_key, &selection));
  if (!selection || !selection->is_filled || selection->set_state != object->state ||
      selection->first != v->map->rstart || selection->end != v->map->rend) {
    PetscCall(
        AttachmentCreate(object, selection_key, sizeof *selection, DestroySelection, &selection));
    PetscCall(SelectionFill(selection, set, v->map));
    selection->set_state = object->state;
    selection->first = v->map->rstart;
    selection->end = v->map->rend;
    selection->is_filled = true;
  }
  *result = selection;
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
  *all = (Agreement){.is_contiguous = is_contiguous,
                     .is_local = !selection || selection->is_local,
                     .keeps_blocks = count % vec_block == 0};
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
  if (VecIsSequential(v))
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
