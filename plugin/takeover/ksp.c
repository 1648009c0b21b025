// Wraps the set-up and the solve of every KSP type: to put the vectors that it works with where
// they should be, and to tell matrices that wrap a program's arrays when those hold still.
#include "plugin/mat/mat.h"
#include "plugin/options.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petscopencl.h"
#include "plugin/takeover/callbacks.h"
#include "plugin/takeover/interpose.h"
#include "plugin/takeover/null_space.h"
#include "plugin/vec/vec.h"

static const char wrapper_key[] = "petsc-opencl KSP";

typedef struct {
  PetscErrorCode (*stock_set_up)(KSP);
  PetscErrorCode (*stock_solve)(KSP);
  Twins twins;
  bool is_solving;
} Wrapper;

// Whether the preconditioner hands the KSP's vectors to none of the program's code.
static PetscErrorCode HasClosedPC(KSP ksp, PetscBool *is_closed) {
  return PetscObjectTypeCompareAny((PetscObject)ksp->pc, is_closed, PCNONE, PCJACOBI, PCPBJACOBI,
                                   PCVPBJACOBI, PCSOR, PCEISENSTAT, PCILU, PCICC, PCLU, PCCHOLESKY,
                                   PCBJACOBI, PCASM, PCGASM, PCGAMG, PCHYPRE, PCML, PCREDUNDANT,
                                   PCFIELDSPLIT, PCAMGOPENCL, "");
}

// Unlike KSPGetOperators(), this creates none.
static PetscErrorCode GetOperators(KSP ksp, Mat *A, Mat *P) {
  PetscBool has_A = PETSC_FALSE, has_P = PETSC_FALSE;
  PetscFunctionBegin;
  *A = *P = NULL;
  if (ksp->pc) PetscCall(PCGetOperatorsSet(ksp->pc, &has_A, &has_P));
  if (has_A || has_P) PetscCall(PCGetOperators(ksp->pc, has_A ? A : NULL, has_P ? P : NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode HasGhosts(Vec v, bool *has_ghosts) {
  Vec local = NULL;
  PetscFunctionBegin;
  if (v) PetscCall(VecGhostGetLocalForm(v, &local));
  if (local && local != v) *has_ghosts = true;
  if (local) PetscCall(VecGhostRestoreLocalForm(v, &local));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChoosePlace(KSP ksp, Mat A, TwinPlace *place) {
  PetscBool keeps_pointers, applies_once, is_closed;
  bool on_device = false, has_ghosts = false;
  PetscFunctionBegin;
  // These two use a Vec's array after they have restored it.
  PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp, &keeps_pointers, KSPIBCGS, KSPFBCGSR, ""));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp, &applies_once, KSPPREONLY, KSPNONE, ""));
  *place = keeps_pointers ? TWINS_ON_HOST : TWINS_NONE;
  if (A && !keeps_pointers && !applies_once) PetscCall(MatBelongsOnDevice(A, &on_device));
  if (!on_device) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(HasClosedPC(ksp, &is_closed));
  if (!is_closed) PetscCall(HasGhosts(ksp->vec_sol, &has_ghosts));
  if (!is_closed) PetscCall(HasGhosts(ksp->vec_rhs, &has_ghosts));
  if (!has_ghosts) *place = TWINS_ON_DEVICE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PCMG lets its smoothers multiply by a guess that it has just set to zero. Every rank has the same
// cached norm, so all leave that product out.
static PetscErrorCode SmoothsFromZero(KSP ksp, bool *from_zero) {
  PetscBool is_smoother = PETSC_FALSE, is_known = PETSC_FALSE;
  PetscReal norm = 1;
  PetscFunctionBegin;
  if (is_within_hierarchy && !ksp->guess_zero && ksp->normtype == KSP_NORM_NONE &&
      VecIsOpenCL(ksp->vec_sol))
    PetscCall(PetscObjectTypeCompare((PetscObject)ksp, KSPCHEBYSHEV, &is_smoother));
  if (is_smoother) PetscCall(VecNormAvailable(ksp->vec_sol, NORM_INFINITY, &is_known, &norm));
  *from_zero = is_known && norm == 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveWithTwins(KSP ksp, Wrapper *wrapper) {
  Twins *twins = &wrapper->twins;
  Callbacks callbacks;
  bool from_zero = false;
  PetscFunctionBegin;
  PetscCall(TwinCopyIn(&twins->rhs, false));
  PetscCall(TwinCopyIn(&twins->solution, ksp->guess_zero));
  if (!twins->solution.original) PetscCall(SmoothsFromZero(ksp, &from_zero));
  CallbacksDivert(&callbacks, ksp, twins);
  if (from_zero) ksp->guess_zero = PETSC_TRUE;
  vec_running_solves++;
  Vec x = ksp->vec_sol;
  const PetscErrorCode outcome = wrapper->stock_solve(ksp);
  if (outcome) ksp->vec_sol = x; // Chebyshev leaves a work vector there, which would be freed twice
  vec_running_solves--;
  if (from_zero) ksp->guess_zero = PETSC_FALSE;
  CallbacksRestore(&callbacks, ksp);
  PetscCall(outcome);
  // On every rank, as a monitor may have brought x up to date on some only.
  if (twins->solution.original) twins->solution.state_when_equal = -1;
  PetscCall(TwinCopyOut(&twins->solution));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode HoldOperators(Mat A, Mat P, bool begins) {
  PetscFunctionBegin;
  if (A) PetscCall(MatHoldStill(A, begins));
  if (P && P != A) PetscCall(MatHoldStill(P, begins));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// No option would move a ghosted vector.
static PetscErrorCode NoteMissingVecType(KSP ksp, Mat A) {
  bool has_ghosts = false;
  PetscFunctionBegin;
  if (VecIsOpenCL(ksp->vec_sol)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(HasGhosts(ksp->vec_sol, &has_ghosts));
  if (!has_ghosts) PetscCall(MatNoteHostVectors(A, ksp->its));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(KSP ksp, Wrapper *wrapper) {
  PetscBool is_closed = PETSC_FALSE, is_multigrid;
  TwinPlace place = TWINS_NONE;
  Mat A, P;
  PetscFunctionBegin;
  PetscCall(GetOperators(ksp, &A, &P));
  PetscCall(ChoosePlace(ksp, A, &place));
  if (ksp->pc) PetscCall(HasClosedPC(ksp, &is_closed));
  if (is_closed) PetscCall(HoldOperators(A, P, true));
  PetscCall(PetscObjectTypeCompare((PetscObject)ksp->pc, PCMG, &is_multigrid));
  const bool copies_null_spaces = (is_closed || is_multigrid) && place == TWINS_ON_DEVICE;
  PetscErrorCode outcome = TwinsEnter(&wrapper->twins, ksp, place);
  if (!outcome && copies_null_spaces) outcome = MatShowNullSpacesOnDevice(A, true);
  if (!outcome) outcome = SolveWithTwins(ksp, wrapper);
  if (copies_null_spaces) PetscCall(MatShowNullSpacesOnDevice(A, false));
  TwinsLeave(&wrapper->twins, ksp);
  if (is_closed) PetscCall(HoldOperators(A, P, false));
  PetscCall(outcome);
  if (place == TWINS_ON_DEVICE) PetscCall(NoteMissingVecType(ksp, A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPSolve_Wrapped(KSP ksp) {
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)ksp, wrapper_key, &wrapper));
  const bool is_outermost = !wrapper->is_solving;
  wrapper->is_solving = true;
  const PetscErrorCode outcome = is_outermost ? Solve(ksp, wrapper) : wrapper->stock_solve(ksp);
  wrapper->is_solving = !is_outermost;
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUpWithTwins(KSP ksp, Wrapper *wrapper, TwinPlace place) {
  PetscErrorCode outcome = TwinsEnter(&wrapper->twins, ksp, place);
  if (!outcome) outcome = wrapper->stock_set_up(ksp);
  TwinsLeave(&wrapper->twins, ksp);
  return outcome;
}

// Work vectors that must be stock need a stock model, and takeover must leave them alone.
static PetscErrorCode SetUpOnHost(KSP ksp, Wrapper *wrapper) {
  PluginOptionsScope scope;
  Vec *models = NULL, given = ksp->vec_sol;
  PetscFunctionBegin;
  if (!given) PetscCall(KSPCreateVecs(ksp, 1, &models, 0, NULL));
  if (!given) ksp->vec_sol = models[0];
  PluginOptionsPush(&scope);
  scope.options.takeover = PETSC_FALSE;
  const PetscErrorCode outcome = SetUpWithTwins(ksp, wrapper, TWINS_ON_HOST);
  PluginOptionsPop(&scope);
  ksp->vec_sol = given;
  if (models) PetscCall(VecDestroyVecs(1, &models));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPSetUp_Wrapped(KSP ksp) {
  TwinPlace place = TWINS_NONE;
  Wrapper *wrapper;
  Mat A, P;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)ksp, wrapper_key, &wrapper));
  PetscCall(GetOperators(ksp, &A, &P));
  PetscCall(ChoosePlace(ksp, A, &place));
  if (wrapper->is_solving) // some types set up again in mid-solve, with the twins in place
    PetscCall(wrapper->stock_set_up(ksp));
  else
    PetscCall(place == TWINS_ON_HOST ? SetUpOnHost(ksp, wrapper)
                                     : SetUpWithTwins(ksp, wrapper, place));
  // Only now, because some types choose their solve by their options, or in their set-up.
  if (ksp->ops->solve && ksp->ops->solve != KSPSolve_Wrapped) {
    wrapper->stock_solve = ksp->ops->solve;
    ksp->ops->solve = KSPSolve_Wrapped;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WrapperDestroy(void *wrapper) {
  PetscFunctionBegin;
  PetscCall(TwinsDestroy(&((Wrapper *)wrapper)->twins));
  PetscCall(PetscFree(wrapper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InterposeKSP(PetscObject object) {
  KSP ksp = (KSP)object;
  Wrapper *wrapper;
  PetscFunctionBegin;
  if (!ksp->ops->setup || ksp->ops->setup == KSPSetUp_Wrapped) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscNew(&wrapper));
  wrapper->stock_set_up = ksp->ops->setup;
  ksp->ops->setup = KSPSetUp_Wrapped;
  PetscCall(AttachmentSet(object, wrapper_key, wrapper, WrapperDestroy));
  PetscFunctionReturn(PETSC_SUCCESS);
}
