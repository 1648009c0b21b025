#include "plugin/petsc/solver_internals.h"

#include "plugin/petsc/attachment.h"
#include "plugin/petsc/names.h"
#include "plugin/petsc/symbols.h"

#include <petsc/private/matimpl.h>

void KSPPeekOperators(KSP ksp, Mat *A, Mat *P) {
  *A = ksp->pc ? ksp->pc->mat : NULL;
  *P = ksp->pc ? ksp->pc->pmat : NULL;
}

bool KSPAppliesPCOnce(KSP ksp) {
  return IsOfType(ksp, KSPPREONLY " " KSPNONE);
}

bool KSPKeepsPointers(KSP ksp) {
  return IsOfType(ksp, KSPIBCGS " " KSPFBCGSR);
}

// Whether a solve prints nothing and scales nothing. Older versions look the reason's viewer up in
// the options at every solve.
static PetscErrorCode DoesNothingButSolve(KSP ksp, bool *does) {
  const PetscObject object = (PetscObject)ksp;
  const bool views = ksp->view || ksp->viewPre || ksp->viewRate || ksp->viewMat || ksp->viewPMat ||
                     ksp->viewRhs || ksp->viewSol || ksp->viewFinalRes;
  PetscBool shows_reason;
  PetscFunctionBegin;
  PetscCall(
      PetscOptionsHasName(object->options, object->prefix, "-ksp_converged_reason", &shows_reason));
  *does = !views && !shows_reason && !ksp->numbermonitors && !ksp->numberreasonviews &&
          !COMPAT_KSP_SCALES(ksp);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool ProjectsOutNullSpace(KSP ksp) {
  Mat A, P;
  KSPPeekOperators(ksp, &A, &P);
  return A && (A->nullsp || A->transnullsp);
}

PetscErrorCode KSPOnlyAppliesItsPC(KSP ksp, bool *does) {
  *does = KSPAppliesPCOnce(ksp) && !ProjectsOutNullSpace(ksp);
  return *does ? DoesNothingButSolve(ksp, does) : PETSC_SUCCESS;
}

bool KSPHasProgramMonitor(KSP ksp) {
  for (PetscInt i = 0; i < ksp->numbermonitors; i++)
    if (!IsHarmlessKSPCallback((void *)ksp->monitor[i])) return true;
  return false;
}

// An active DM computes the right-hand side for each solve, and the rest when they are outdated.
PetscErrorCode KSPHasProgramCallbackAround(KSP ksp, bool *has_one) {
  DMKSP callbacks;
  PetscFunctionBegin;
  *has_one = ksp->presolve || ksp->postsolve;
  for (PetscInt i = 0; i < ksp->numberreasonviews; i++)
    if (!IsHarmlessKSPCallback((void *)ksp->reasonview[i])) *has_one = true;
  if (!ksp->dm || !ksp->dmActive) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(DMGetDMKSP(ksp->dm, &callbacks));
  if (callbacks->ops->computerhs || ksp->setupstage != KSP_SETUP_NEWRHS) *has_one = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPHasProgramOrthogonalization(KSP ksp, bool *has_one) {
  void *routine = NULL;
  PetscFunctionBegin;
#if COMPAT_KSP_HOLDS_ORTHOGONALIZATION
  routine = (void *)ksp->orthog;
#else
  PetscTryMethod(ksp, "KSPGMRESGetOrthogonalization_C", (KSP, void **), (ksp, &routine));
#endif
  *has_one = !IsHarmlessKSPCallback(routine);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char modify_key[] = "petsc-opencl modify PC";

typedef PetscErrorCode ModifyPCSetter(KSP ksp, void *callback, void *context, void *destroy);

typedef struct {
  ModifyPCSetter *stock_set;
  bool is_programs;
} ModifyPC;

static PetscErrorCode KSPSetModifyPC_Watched(KSP ksp, void *callback, void *context,
                                             void *destroy) {
  ModifyPC *watch;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)ksp, modify_key, &watch));
  watch->is_programs = !IsHarmlessKSPCallback(callback);
  PetscCall(watch->stock_set(ksp, callback, context, destroy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPWatchModifyPC(KSP ksp) {
  static const char *const names[] = {"KSPFlexibleSetModifyPC_C", "KSPFGMRESSetModifyPC_C",
                                      "KSPGCRSetModifyPC_C", "KSPPIPEGCRSetModifyPC_C"};
  const PetscObject object = (PetscObject)ksp;
  ModifyPCSetter *set = NULL;
  ModifyPC *watch;
  PetscFunctionBegin;
  PetscCall(AttachmentDrop(object, modify_key));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(names); i++) {
    PetscCall(PetscObjectQueryFunction(object, names[i], &set));
    if (!set) continue;
    if (set == KSPSetModifyPC_Watched) { // left behind by the KSP's former type
      PetscCall(PetscObjectComposeFunction(object, names[i], NULL));
      continue;
    }
    PetscCall(AttachmentCreate(object, modify_key, sizeof *watch, NULL, &watch));
    watch->stock_set = set;
    PetscCall(PetscObjectComposeFunction(object, names[i], KSPSetModifyPC_Watched));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPHasProgramModifyPC(KSP ksp, bool *has_one) {
  ModifyPC *watch;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)ksp, modify_key, &watch));
  *has_one = watch && watch->is_programs;
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool PCHasProgramCallbackAround(PC pc) {
  const bool is_set_up =
      pc->setupcalled && pc->pmat && COMPAT_STATE_AT_SET_UP(pc) == ((PetscObject)pc->pmat)->state;
  if (!is_set_up && (pc->dm || pc->modifysubmatrices)) return true;
#if COMPAT_PC_HAS_POST_SET_UP
  return !is_set_up && pc->postsetup;
#else
  return pc->presolve != NULL;
#endif
}

PetscErrorCode PCBJacobiPeekSolvers(PC pc, KSP *solvers[]) {
  const PetscInt was_set_up = pc->setupcalled;
  pc->setupcalled = PETSC_TRUE;
  const PetscErrorCode outcome = PCBJacobiGetSubKSP(pc, NULL, NULL, solvers);
  pc->setupcalled = was_set_up;
  return outcome;
}

PetscErrorCode PCFieldSplitGetAllSolvers(PC pc, PetscInt *count, KSP *solvers[]) {
  PCCompositeType type;
  PetscFunctionBegin;
  *count = 0;
  PetscCall(PCFieldSplitGetType(pc, &type));
  if (type == PC_COMPOSITE_SCHUR)
    PetscCall(PCFieldSplitSchurGetSubKSP(pc, count, solvers));
  else if (type != PC_COMPOSITE_GKB)
    PetscCall(PCFieldSplitGetSubKSP(pc, count, solvers));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Its data begins with the inverse of the diagonal, and that of the diagonal's square root.
Vec PCJacobiPeekInverse(PC pc) {
  return *(Vec *)pc->data;
}

void PCJacobiDropDiagonals(PC pc) {
  Vec *diagonals = pc->data;
  for (int i = 0; i < 2; i++) (void)VecDestroy(&diagonals[i]);
}

void PCMGReturnBorrowed(PC pc, const void *borrowed) {
  const PC_MG *mg = pc->data;
  PC_MG_Levels *finest = mg->levels[mg->nlevels - 1];
  if (finest->b == borrowed) finest->b = NULL;
  if (finest->B == borrowed) finest->B = NULL;
}

static PetscErrorCode ReadOptions(PC pc, PCOptionsReader *read) {
  PetscFunctionBegin;
  PetscObjectOptionsBegin((PetscObject)pc);
  PetscCall(read(pc, PetscOptionsObject));
  PetscOptionsEnd();
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The reader calls PCMGSetLevels(), which does nothing without this composed function.
PetscErrorCode PCMGReadOptionsKeepingLevels(PC pc, PCOptionsReader *read) {
  static const char name[] = "PCMGSetLevels_C";
  PetscErrorCode (*set_levels)(PC, PetscInt, MPI_Comm *);
  PetscFunctionBegin;
  PetscCall(PetscObjectQueryFunction((PetscObject)pc, name, &set_levels));
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, name, NULL));
  const PetscErrorCode outcome = ReadOptions(pc, read);
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, name, set_levels));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode IsOfFirstKind(KSP ksp, bool *is) {
  PetscFunctionBegin;
#if COMPAT_TELLS_CHEBYSHEV_KIND
  KSPChebyshevKind kind;
  PetscCall(KSPChebyshevGetKind(ksp, &kind));
  *is = kind == KSP_CHEBYSHEV_FIRST;
#else
  (void)ksp;
  *is = !COMPAT_HAS_CHEBYSHEV_KINDS;
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The two bounds are the first fields of the type's data.
PetscErrorCode KSPIsChebyshevWithJacobi(KSP ksp, ChebyshevSettings *settings, bool *is) {
  PetscBool takes_magnitudes;
  PCJacobiType type;
  KSP estimator;
  PetscFunctionBegin;
  *is = IsOfType(ksp, KSPCHEBYSHEV) && ksp->pc && IsOfType(ksp->pc, PCJACOBI) &&
        ksp->normtype == KSP_NORM_NONE && ksp->max_it > 0 && !ksp->presolve && !ksp->postsolve &&
        !ksp->guess;
  if (*is) PetscCall(DoesNothingButSolve(ksp, is));
  if (*is) PetscCall(IsOfFirstKind(ksp, is));
  if (!*is) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(KSPChebyshevEstEigGetKSP(ksp, &estimator));
  PetscCall(PCJacobiGetType(ksp->pc, &type));
  PetscCall(PCJacobiGetUseAbs(ksp->pc, &takes_magnitudes));
  const PetscReal *bounds = ksp->data;
  *settings =
      (ChebyshevSettings){.smallest = bounds[0], .largest = bounds[1], .steps = ksp->max_it};
  *is = !estimator && type == PC_JACOBI_DIAGONAL && !takes_magnitudes && settings->smallest > 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool PCMGLevelIsPlain(const PC_MG_Levels *level) {
  return level->cycles == PC_MG_CYCLE_V && level->smoothu == level->smoothd && !level->cr &&
         level->residual == PCMGResidualDefault && !level->eventsmoothsolve;
}

PetscErrorCode KSPSetModelOfWorkVectors(KSP ksp, Vec model) {
  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)model));
  PetscCall(VecDestroy(&ksp->vec_sol));
  ksp->vec_sol = model;
  PetscFunctionReturn(PETSC_SUCCESS);
}
