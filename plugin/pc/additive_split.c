#include "plugin/pc/additive_split.h"

#include "plugin/petsc/attachment.h"
#include "plugin/petsc/index_sets.h"

#include <petsc/private/pcimpl.h>
#include <petscksp.h>

static const char splits_key[] = "petsc-opencl fieldsplit";

typedef struct {
  uint64_t key; // of the field that the rest was made for
  VecScatter scatter;
  Vec rhs, solution;
} Split;

typedef struct {
  PetscInt count;
  Split of[];
} Splits;

static PetscErrorCode SplitClear(Split *split) {
  PetscFunctionBegin;
  PetscCall(VecScatterDestroy(&split->scatter));
  PetscCall(VecDestroy(&split->rhs));
  PetscCall(VecDestroy(&split->solution));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SplitsClear(Splits *splits) {
  PetscFunctionBegin;
  for (PetscInt i = 0; i < splits->count; i++) PetscCall(SplitClear(&splits->of[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroySplits, SplitsClear)

static PetscErrorCode SplitsGet(PC pc, PetscInt count, Splits **splits) {
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)pc, splits_key, splits));
  if (*splits && (*splits)->count == count) PetscFunctionReturn(PETSC_SUCCESS);
  const size_t bytes = sizeof(Splits) + (size_t)count * sizeof(Split);
  PetscCall(AttachmentCreate((PetscObject)pc, splits_key, bytes, DestroySplits, splits));
  (*splits)->count = count;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SplitUpdate(Split *split, KSP ksp, IS fields, Vec whole) {
  Mat block;
  PetscFunctionBegin;
  if (split->key == KeyOfField(fields, ksp)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SplitClear(split));
  PetscCall(KSPGetOperators(ksp, NULL, &block));
  PetscCall(MatCreateVecs(block, &split->rhs, &split->solution));
  PetscCall(VecScatterCreate(whole, fields, split->rhs, NULL, &split->scatter));
  split->key = KeyOfField(fields, ksp);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Move(Split *split, Vec from, Vec to, InsertMode insert, ScatterMode mode) {
  PetscFunctionBegin;
  PetscCall(VecScatterBegin(split->scatter, from, to, insert, mode));
  PetscCall(VecScatterEnd(split->scatter, from, to, insert, mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCFieldSplitApplyByScatters(PC pc, bool transposes, Vec x, Vec y) {
  PetscInt count;
  SCRATCH_ARRAY(KSP, solvers);
  Splits *splits;
  IS fields;
  PetscFunctionBegin;
  PetscCall(PCFieldSplitGetSubKSP(pc, &count, &solvers));
  PetscCall(SplitsGet(pc, count, &splits));
  PetscCall(VecSet(y, 0));
  for (PetscInt i = 0; i < count; i++) {
    Split *split = &splits->of[i];
    PetscCall(PCFieldSplitGetISByIndex(pc, i, &fields));
    PetscCall(SplitUpdate(split, solvers[i], fields, x));
    PetscCall(Move(split, x, split->rhs, INSERT_VALUES, SCATTER_FORWARD));
    PetscCall((transposes ? KSPSolveTranspose : KSPSolve)(solvers[i], split->rhs, split->solution));
    PetscCall(KSPCheckSolve(solvers[i], pc, split->solution));
    PetscCall(Move(split, split->solution, y, ADD_VALUES, SCATTER_REVERSE));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
