// A subvector is a view where the index set is contiguous, a copy made on the device where it
// names distinct entries of each rank's own, and otherwise a copy made by a scatter.
#include "plugin/vec/create.h"
#include "plugin/vec/operations.h"
#include "plugin/vec/selection.h"
#include "plugin/vec/state.h"

static const char scatter_key[] = "petsc-opencl scatter";

// What the ranks agree on.
typedef struct {
  int is_contiguous, is_local, keeps_blocks;
} Agreement;

// Also gives the place where a contiguous set starts on this rank, and the subvector's block size.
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

// Copies into the subvector, or back out of it.
static PetscErrorCode Move(Vec v, IS set, Vec part, bool back) {
  const ScatterMode mode = back ? SCATTER_REVERSE : SCATTER_FORWARD;
  VecScatter scatter;
  Selection *selection;
  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)part, scatter_key, (PetscObject *)&scatter));
  if (scatter) {
    PetscCall(VecScatterBegin(scatter, back ? part : v, back ? v : part, INSERT_VALUES, mode));
    PetscCall(VecScatterEnd(scatter, back ? part : v, back ? v : part, INSERT_VALUES, mode));
  } else {
    PetscCall(SelectionGet(v, set, &selection));
    PetscCall(SelectionApply(selection, back ? SELECTION_SCATTER : SELECTION_GATHER, v, part, 0));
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
