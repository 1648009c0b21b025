// Wraps the set-up and the solve of every KSP type. The set-up puts the work vectors where they
// should be. The solve finds out whether the program's code can run in it, and if not, lets the
// device run ahead of the arrays that the program can see.
#include "plugin/mat/blocks.h"
#include "plugin/mat/multiply/multiply.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/names.h"
#include "plugin/residency/placement.h"
#include "plugin/residency/scope.h"
#include "plugin/residency/work_vectors.h"
#include "plugin/takeover/callbacks.h"
#include "plugin/takeover/gather/set_up.h"
#include "plugin/takeover/gather/solve.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/takeover/holds.h"
#include "plugin/takeover/interpose.h"
#include "plugin/takeover/null_space.h"
#include "plugin/takeover/program_code.h"
#include "plugin/takeover/second_try.h"
#include "plugin/takeover/symmetric_operator.h"
#include "plugin/takeover/twins.h"
#include "plugin/vec/host_access.h"
#include "plugin/vec/nest.h"
#include "plugin/vec/vec.h"

static const char wrapper_key[] = "petsc-opencl KSP";

typedef struct {
  PetscErrorCode (*stock_set_up)(KSP);
  PetscErrorCode (*stock_solve)(KSP);
  Twins twins;
  bool is_solving;
} Wrapper;

// Sets `has_ghosts` if the Vec or one of its parts has some, and leaves it alone otherwise.
static PetscErrorCode HasGhosts(Vec v, bool *has_ghosts) {
  const VecParts parts = VecPartsAt(&v);
  Vec local;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < parts.count; i++) {
    PetscCall(VecGhostGetLocalForm(parts.vecs[i], &local));
    if (local && local != parts.vecs[i]) *has_ghosts = true;
    if (local) PetscCall(VecGhostRestoreLocalForm(parts.vecs[i], &local));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Where the method's vectors belong. One that applies the preconditioner only once gains nothing
// from moving them. A block of the operator that is not ours may count on their ghosts.
static PetscErrorCode ChoosePlace(KSP ksp, TwinPlace *place) {
  BlocksOnDevice placed = NO_BLOCK_ON_DEVICE;
  const bool keeps_pointers = KSPKeepsPointers(ksp);
  Mat A, P;
  PetscFunctionBegin;
  KSPPeekOperators(ksp, &A, &P);
  if (!keeps_pointers && !KSPAppliesPCOnce(ksp)) PetscCall(MatPlaceBlocks(A, &placed));
  const bool on_device = placed == ALL_BLOCKS_ON_DEVICE;
  *place = keeps_pointers ? TWINS_ON_HOST : on_device ? TWINS_ON_DEVICE : TWINS_NONE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// What the ranks of a KSP agree on before a solve.
typedef struct {
  bool is_quiet;      // none of the program's code runs in it, apart from those callbacks
  bool has_callbacks; // some rank has a monitor or a convergence test of the program's
} Quietness;

// Older PETSc sets the fields' solvers up in their first application. Until then nobody knows
// whether the program's code runs in them, so a first solve would keep its vectors on the host.
static PetscErrorCode CompleteFieldSplit(PC pc) {
  PLACEMENT_SCOPE(PLACE_WITH_PARENT_MATRIX);
  PetscFunctionBegin;
  if (IsOfType(pc, PCFIELDSPLIT) && !pc->failedreason) PetscCall(PCCompleteSetUp(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A solve within a quiet stretch has been searched already. One that has no matrix on the device is
// not worth the message, and its inner solves ask for themselves.
static PetscErrorCode AgreeOnQuietness(KSP ksp, Quietness *agreed) {
  enum { PROGRAM_CODE, CALLBACKS, FINDINGS };
  BlocksOnDevice placed = NO_BLOCK_ON_DEVICE;
  bool runs_program = true;
  Mat A, P;
  PetscFunctionBegin;
  *agreed = (Quietness){.is_quiet = QuietStretch() != 0};
  if (agreed->is_quiet) PetscFunctionReturn(PETSC_SUCCESS);
  KSPPeekOperators(ksp, &A, &P);
  PetscCall(MatPlaceBlocks(A, &placed));
  if (placed == NO_BLOCK_ON_DEVICE) PetscCall(MatPlaceBlocks(P, &placed));
  if (placed == NO_BLOCK_ON_DEVICE) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CompleteFieldSplit(ksp->pc));
  PetscCall(KSPRunsProgramCode(ksp, &runs_program));
  int found[FINDINGS] = {[PROGRAM_CODE] = runs_program, [CALLBACKS] = KSPHasProgramCallback(ksp)};
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, found, FINDINGS, MPI_INT, MPI_LOR,
                             PetscObjectComm((PetscObject)ksp)));
  *agreed = (Quietness){.is_quiet = !found[PROGRAM_CODE], .has_callbacks = found[CALLBACKS]};
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PCMG lets its smoothers multiply by a guess that it has just set to zero. Every rank has the same
// cached norm, so all leave that product out.
static PetscErrorCode SmoothsFromZero(KSP ksp, bool *from_zero) {
  PetscBool is_known = PETSC_FALSE;
  PetscReal norm = 1;
  PetscFunctionBegin;
  const bool is_ours =
      VecIsOpenCL(ksp->vec_sol) ? IsWithinHierarchy() : VecIsGathered(ksp->vec_sol);
  if (is_ours && !ksp->guess_zero && ksp->normtype == KSP_NORM_NONE && IsOfType(ksp, KSPCHEBYSHEV))
    PetscCall(VecNormAvailable(ksp->vec_sol, NORM_INFINITY, &is_known, &norm));
  *from_zero = is_known && norm == 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunStockSolve(KSP ksp) {
  bool from_zero = false;
  Vec x = ksp->vec_sol;
  const Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)ksp, wrapper_key, &wrapper));
  PetscCall(SmoothsFromZero(ksp, &from_zero));
  if (from_zero) ksp->guess_zero = PETSC_TRUE;
  const PetscErrorCode outcome = wrapper->stock_solve(ksp);
  if (from_zero) ksp->guess_zero = PETSC_FALSE;
  if (outcome) ksp->vec_sol = x; // Chebyshev leaves a work vector there, which would be freed twice
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FirstError(PetscErrorCode first, PetscErrorCode second) {
  return first ? first : second;
}

// These methods refuse a right-hand side that is not stock, so a twin shows them its array.
static PetscErrorCode SolveWithStockRightHandSide(KSP ksp) {
  Vec b = ksp->vec_rhs;
  SCRATCH_VEC(twin);
  void *array;
  PetscFunctionBegin;
  PetscCall(VecCreateTwin(b, TWIN_ON_HOST, &twin));
  PetscCall(VecOpenHostArray(b, OCL_READ, &array));
  ksp->vec_rhs = twin;
  PetscErrorCode outcome = VecPlaceArray(twin, array);
  if (!outcome) outcome = RunStockSolve(ksp);
  ksp->vec_rhs = b;
  PetscCall(FirstError(outcome, VecCloseHostArray(b, OCL_READ)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// For the methods that use a pointer after they have restored it.
static PetscErrorCode SolveWithOpenArrays(KSP ksp) {
  Vec x = VecIsOpenCL(ksp->vec_sol) ? ksp->vec_sol : NULL;
  void *array;
  PetscFunctionBegin;
  if (x) PetscCall(VecOpenHostArray(x, OCL_READ_WRITE, &array));
  const PetscErrorCode outcome =
      (VecIsOpenCL(ksp->vec_rhs) ? SolveWithStockRightHandSide : RunStockSolve)(ksp);
  if (x) PetscCall(VecCloseHostArray(x, OCL_READ_WRITE));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A solve in which the device runs ahead of the host arrays of x and b.
typedef struct {
  KSP ksp;
  SolveScope *scope;
  Twins *twins;
  Holds holds;
} RunAhead;

static PetscErrorCode CatchUp(void *context) {
  RunAhead *run = context;
  PetscFunctionBegin;
  PetscCall(HoldsEnd(&run->holds));
  PetscCall(TwinsNoteNewSolution(run->twins));
  TwinsShowOriginals(run->twins);
  SolveScopeInterrupt(run->scope);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunAheadAgain(void *context) {
  RunAhead *run = context;
  PetscFunctionBegin;
  SolveScopeResume(run->scope);
  PetscCall(TwinsHideOriginals(run->twins));
  PetscCall(HoldsBegin(&run->holds, run->ksp, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A null space's copies are good for one quiet stretch, so a solve that callbacks break off makes
// none.
static PetscErrorCode SolveAhead(KSP ksp, Wrapper *wrapper, SolveScope *scope, bool has_callbacks) {
  const bool is_zero = ksp->guess_zero && ksp->reason != KSP_DIVERGED_PC_FAILED;
  NullSpaceCopies copies = {0};
  RunAhead run = {.ksp = ksp, .scope = scope, .twins = &wrapper->twins};
  Callbacks callbacks = {.before = CatchUp, .after = RunAheadAgain, .context = &run};
  PetscErrorCode outcome = TwinsEnter(&wrapper->twins, ksp, TWINS_ON_DEVICE);
  if (!outcome) outcome = HoldsBegin(&run.holds, ksp, is_zero);
  if (!outcome && !has_callbacks) outcome = NullSpaceCopiesBegin(ksp->pc->mat, &copies);
  if (!outcome && has_callbacks) outcome = CallbacksDivert(&callbacks, ksp);
  if (!outcome) outcome = RunStockSolve(ksp);
  CallbacksRestore(&callbacks, ksp);
  NullSpaceCopiesEnd(&copies);
  outcome = FirstError(outcome, HoldsEnd(&run.holds));
  outcome = FirstError(outcome, TwinsNoteNewSolution(&wrapper->twins));
  return FirstError(outcome, TwinsLeave(&wrapper->twins));
}

// Tells the report of a solve whose x has stayed on the host, for which it advises -vec_type. That
// option would not move a ghosted vector.
static PetscErrorCode NoteMissingVecType(KSP ksp) {
  bool has_ghosts = false;
  PetscFunctionBegin;
  if (VecIsOpenCL(ksp->vec_sol)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(HasGhosts(ksp->vec_sol, &has_ghosts));
  if (!has_ghosts) PetscCall(MatNoteHostVectors(ksp->pc->mat, ksp->its));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Only a solve that runs ahead makes way for callbacks, so any other that has them is not quiet.
static PetscErrorCode SolveWherePlaced(KSP ksp) {
  TwinPlace place = TWINS_NONE;
  Wrapper *wrapper;
  Quietness agreed = {0};
  bool is_gathered = false;
  PetscFunctionBegin;
  PetscCall(KSPTryGatheredSolve(ksp, RunStockSolve, &is_gathered));
  if (is_gathered) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AttachmentGet((PetscObject)ksp, wrapper_key, &wrapper));
  PetscCall(ChoosePlace(ksp, &place));
  PetscCall(AgreeOnQuietness(ksp, &agreed));
  const bool runs_ahead = agreed.is_quiet && place == TWINS_ON_DEVICE;
  SOLVE_SCOPE(scope, runs_ahead || (agreed.is_quiet && !agreed.has_callbacks));
  if (runs_ahead)
    PetscCall(SolveAhead(ksp, wrapper, &scope, agreed.has_callbacks));
  else
    PetscCall((place == TWINS_ON_HOST ? SolveWithOpenArrays : RunStockSolve)(ksp));
  if (place == TWINS_ON_DEVICE) PetscCall(NoteMissingVecType(ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(KSP ksp) {
  return KSPSolveWithSymmetricTwin(ksp, SolveWherePlaced);
}

static PetscErrorCode KSPSolve_Wrapped(KSP ksp) {
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)ksp, wrapper_key, &wrapper));
  const bool is_outermost = !wrapper->is_solving;
  wrapper->is_solving = true;
  const PetscErrorCode outcome =
      is_outermost ? KSPSolveWithSecondTry(ksp, Solve) : wrapper->stock_solve(ksp);
  wrapper->is_solving = !is_outermost;
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A method that has no x and b yet makes its work vectors from the operator, which may be small.
static PetscErrorCode SetUpWithTwins(KSP ksp, Wrapper *wrapper, TwinPlace place) {
  PLACEMENT_SCOPE(place == TWINS_ON_DEVICE ? PLACE_WITH_PARENT_MATRIX : PLACE_AS_USUAL);
  PetscErrorCode outcome = TwinsEnter(&wrapper->twins, ksp, place);
  WorkVectorsPush();
  if (!outcome) outcome = wrapper->stock_set_up(ksp);
  WorkVectorsPop();
  return FirstError(outcome, TwinsLeave(&wrapper->twins));
}

// Work vectors that must be stock need a stock model, and takeover must leave them alone.
static PetscErrorCode SetUpOnHost(KSP ksp, Wrapper *wrapper) {
  Vec *models = NULL, given = ksp->vec_sol;
  PetscFunctionBegin;
  if (!given) PetscCall(KSPCreateVecs(ksp, 1, &models, 0, NULL));
  if (!given) ksp->vec_sol = models[0];
  PLACEMENT_SCOPE(PLACE_NOTHING_NEW);
  const PetscErrorCode outcome = SetUpWithTwins(ksp, wrapper, TWINS_ON_HOST);
  ksp->vec_sol = given;
  if (models) PetscCall(VecDestroyVecs(1, &models));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A preconditioner of the program's may count on work vectors with the ghosts of x and b.
static PetscErrorCode SetUp(KSP ksp, Wrapper *wrapper) {
  TwinPlace place = TWINS_NONE;
  bool needs_ghosts = false;
  PetscFunctionBegin;
  VecNestRememberComparisons(ksp->vec_sol);
  VecNestRememberComparisons(ksp->vec_rhs);
  PetscCall(ChoosePlace(ksp, &place));
  if (place == TWINS_ON_DEVICE && PCMayShowVecsToProgram(ksp->pc)) {
    PetscCall(HasGhosts(ksp->vec_sol, &needs_ghosts));
    PetscCall(HasGhosts(ksp->vec_rhs, &needs_ghosts));
  }
  PetscCall(place == TWINS_ON_HOST
                ? SetUpOnHost(ksp, wrapper)
                : SetUpWithTwins(ksp, wrapper, needs_ghosts ? TWINS_NONE : place));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPSetUp_Wrapped(KSP ksp) {
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)ksp, wrapper_key, &wrapper));
  // Some types set up again in mid-solve, with the twins in place.
  PetscCall(wrapper->is_solving ? wrapper->stock_set_up(ksp) : SetUp(ksp, wrapper));
  // Only now, because some types choose their solve by their options, or in their set-up.
  if (ksp->ops->solve && ksp->ops->solve != KSPSolve_Wrapped) {
    wrapper->stock_solve = ksp->ops->solve;
    ksp->ops->solve = KSPSolve_Wrapped;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WrapperRelease(Wrapper *wrapper) {
  return TwinsDestroy(&wrapper->twins);
}
ATTACHMENT_DESTRUCTOR(DestroyWrapper, WrapperRelease)

PetscErrorCode InterposeKSP(PetscObject object) {
  KSP ksp = (KSP)object;
  Wrapper *wrapper;
  PetscFunctionBegin;
  if (!ksp->ops->setup || ksp->ops->setup == KSPSetUp_Wrapped) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(KSPWatchForProgramCode(ksp));
  PetscCall(AttachmentCreate(object, wrapper_key, sizeof *wrapper, DestroyWrapper, &wrapper));
  wrapper->stock_set_up = ksp->ops->setup;
  ksp->ops->setup = KSPSetUp_Wrapped;
  PetscFunctionReturn(PETSC_SUCCESS);
}
