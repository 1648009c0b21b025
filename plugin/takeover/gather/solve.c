#include "plugin/takeover/gather/solve.h"

#include "plugin/mat/blocks.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/names.h"
#include "plugin/report/gathered_work.h"
#include "plugin/takeover/callbacks.h"
#include "plugin/takeover/gather/choice.h"
#include "plugin/takeover/gather/mat.h"
#include "plugin/takeover/gather/mat_twins.h"
#include "plugin/takeover/gather/pc.h"
#include "plugin/takeover/gather/set_up.h"
#include "plugin/takeover/gather/stretch.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/takeover/program_code.h"

#include <petsc/private/matimpl.h>

static const char operator_key[] = "petsc-opencl operator of a gathered solve";

// The outermost of the solves that are gathered.
typedef struct {
  KSP ksp;
  Vec x; // some methods put a work vector in its place for a while
  Gathering *gathering;
  GatheredStretch stretch;
  bool is_in_stretch;
  // An operator that cannot be gathered may be the program's code, so the stretch breaks off for
  // it.
  Mat foreign_operator;
  struct _MatOps own;
  bool has_callbacks;
} Root;

// An operation of stock's on a Vec that is not gathered would bring its other operands home.
static PetscErrorCode DivertParts(KSP ksp, const Mat foreign_operator) {
  PetscFunctionBegin;
  if (ksp->pc->mat != foreign_operator) PetscCall(MatDivert(ksp->pc->mat));
  PetscCall(PCDivert(ksp->pc));
  PetscCall(VecGather(ksp->vec_rhs));
  PetscCall(VecGather(ksp->vec_sol));
  // PETSc leaves the count as it was when it frees the work vectors.
  for (PetscInt i = 0; ksp->work && i < ksp->nwork; i++) PetscCall(VecGather(ksp->work[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Iterate(KSP ksp, KSPMethod *method) {
  PetscFunctionBegin;
  if (ksp->guess_zero && ksp->reason != KSP_DIVERGED_PC_FAILED)
    PetscCall(VecGatherZeros(ksp->vec_sol));
  PetscCall(method(ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A callback may have changed the matrix.
static PetscErrorCode EnterStretch(void *context) {
  Root *root = context;
  PetscFunctionBegin;
  PetscCall(PCCompleteSetUp(root->ksp->pc));
  root->is_in_stretch = true;
  PetscCall(GatheredStretchBegin(&root->stretch, root->gathering));
  PetscCall(VecGatherWorkVectors());
  PetscCall(DivertParts(root->ksp, root->foreign_operator));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EndStretch(Root *root, PetscErrorCode outcome) {
  if (!root->is_in_stretch) return outcome;
  if (!outcome) outcome = VecBringHome(root->x);
  if (!outcome) outcome = VecBringHome(root->ksp->vec_sol);
  root->is_in_stretch = false;
  return GatheredStretchEnd(&root->stretch, outcome);
}

static PetscErrorCode LeaveStretch(void *root) {
  return EndStretch(root, PETSC_SUCCESS);
}

static PetscErrorCode MultiplyOutsideStretch(Mat A, bool transposes, Vec x, Vec y) {
  Root **link;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)A, operator_key, &link));
  Root *root = *link;
  const bool breaks_off = root->is_in_stretch;
  PetscCall(VecBringHome(x));
  PetscCall(VecBringHome(y));
  if (breaks_off) PetscCall(LeaveStretch(root));
  PetscCall((transposes ? root->own.multtranspose : root->own.mult)(A, x, y));
  if (!breaks_off) PetscFunctionReturn(PETSC_SUCCESS);
  GatheredWorkNoteHostStep((PetscObject)A);
  PetscCall(EnterStretch(root));
  PetscCall(VecGather(x));
  PetscCall(VecGather(y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMult_OutsideStretch(Mat A, Vec x, Vec y) {
  return MultiplyOutsideStretch(A, false, x, y);
}

static PetscErrorCode MatMultTranspose_OutsideStretch(Mat A, Vec x, Vec y) {
  return MultiplyOutsideStretch(A, true, x, y);
}

static PetscErrorCode IterateWithForeignOperator(Root *root, KSPMethod *method) {
  Mat A = root->foreign_operator;
  Root **link;
  PetscFunctionBegin;
  PetscCall(AttachmentCreate((PetscObject)A, operator_key, sizeof(Root *), NULL, &link));
  *link = root;
  DIVERT(A->ops, &root->own, mult, MatMult_OutsideStretch);
  DIVERT(A->ops, &root->own, multtranspose, MatMultTranspose_OutsideStretch);
  const PetscErrorCode outcome = Iterate(root->ksp, method);
  UNDIVERT(A->ops, &root->own, mult, MatMult_OutsideStretch);
  UNDIVERT(A->ops, &root->own, multtranspose, MatMultTranspose_OutsideStretch);
  PetscCall(AttachmentDrop((PetscObject)A, operator_key));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GatherBlock(Mat block, void *are_all_gathered) {
  const GatheredRows *rows = NULL;
  PetscFunctionBegin;
  if (ActiveGatheringOf(block)) PetscCall(MatGetGatheredRows(block, PART_WHOLE, &rows));
  if (!rows) *(bool *)are_all_gathered = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// If the leaders cannot apply the preconditioner, the vectors would cross the bus for nothing.
static PetscErrorCode SolveInStretch(Root *root, KSPMethod *method, bool *has_solved) {
  Callbacks callbacks = {.before = LeaveStretch, .after = EnterStretch, .context = root};
  KSP ksp = root->ksp;
  PetscFunctionBegin;
  PetscCall(EnterStretch(root));
  PetscCall(PCRunsOnLeaders(ksp->pc, ksp->transpose_solve, has_solved));
  if (*has_solved && !root->foreign_operator)
    PetscCall(MatForEachBlock(ksp->pc->mat, GatherBlock, has_solved));
  PetscCall(PetscInfo(ksp, "petsc-opencl: the solve %s\n",
                      *has_solved ? "is gathered"
                                  : "stays on the host, as the leaders cannot do most of it"));
  if (!*has_solved) PetscFunctionReturn(PETSC_SUCCESS);
  GatheredWorkNoteSolve();
  if (root->has_callbacks) PetscCall(CallbacksDivert(&callbacks, ksp));
  const PetscErrorCode outcome =
      root->foreign_operator ? IterateWithForeignOperator(root, method) : Iterate(ksp, method);
  CallbacksRestore(&callbacks, ksp);
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A solve within a quiet stretch has been searched already. Around a foreign operator, the vectors
// cross the bus in every iteration, which the simplest preconditioners do not repay.
static PetscErrorCode AgreeOnProgramCode(Root *root, bool *is_possible) {
  enum { PROGRAM_CODE, CALLBACKS, FINDINGS };
  KSP ksp = root->ksp;
  bool has_operator = false, runs_program = false;
  const bool is_cheap = IsOfType(ksp->pc, "none jacobi pbjacobi");
  PetscFunctionBegin;
  PetscCall(MatBlocksCanBeGathered(ksp->pc->mat, &has_operator));
  root->foreign_operator = has_operator ? NULL : ksp->pc->mat;
  *is_possible = has_operator || (!is_cheap && !QuietStretch());
  if (!*is_possible || QuietStretch()) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(
      (has_operator ? KSPRunsProgramCode : KSPRunsProgramCodeBesideOperator)(ksp, &runs_program));
  int found[FINDINGS] = {[PROGRAM_CODE] = runs_program || VecHasProgramOperation(ksp->vec_sol) ||
                                          VecHasProgramOperation(ksp->vec_rhs),
                         [CALLBACKS] = KSPHasProgramCallback(ksp)};
  PetscCall(GroupMaximum(&root->gathering->group, FINDINGS, found));
  *is_possible = !found[PROGRAM_CODE];
  if (!*is_possible)
    PetscCall(PetscInfo(ksp, "petsc-opencl: the solve stays on the host, as the program's code may "
                             "run in it\n"));
  root->has_callbacks = found[CALLBACKS];
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A method that keeps pointers to its vectors' arrays needs them on the host throughout.
static PetscErrorCode SolveInside(KSP ksp, KSPMethod *method) {
  PetscFunctionBegin;
  if (!KSPKeepsPointers(ksp)) {
    PetscCall(PCCompleteSetUp(ksp->pc));
    PetscCall(DivertParts(ksp, NULL));
    PetscCall(Iterate(ksp, method));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PAUSE_GATHERING();
  PetscCall(VecBringHome(ksp->vec_rhs));
  PetscCall(VecBringHome(ksp->vec_sol));
  PetscCall(method(ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPTryGatheredSolve(KSP ksp, KSPMethod *method, bool *has_solved) {
  Root root = {.ksp = ksp, .x = ksp->vec_sol};
  bool is_possible = false;
  PetscFunctionBegin;
  *has_solved = ActiveGatheringOf(ksp);
  if (*has_solved) {
    PetscCall(SolveInside(ksp, method));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(KSPChooseGathering(ksp, &root.gathering));
  if (!root.gathering) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCCompleteSetUp(ksp->pc));
  PetscCall(AgreeOnProgramCode(&root, &is_possible));
  if (is_possible) PetscCall(EndStretch(&root, SolveInStretch(&root, method, has_solved)));
  PetscFunctionReturn(PETSC_SUCCESS);
}
