#include "plugin/takeover/eigen/solve.h"

#include "plugin/mat/blocks.h"
#include "plugin/petsc/attachment.h"
#include "plugin/report/gathered_work.h"
#include "plugin/takeover/eigen/basis.h"
#include "plugin/takeover/eigen/column_mat.h"
#include "plugin/takeover/gather/choice.h"
#include "plugin/takeover/gather/mat.h"
#include "plugin/takeover/gather/pc.h"
#include "plugin/takeover/gather/set_up.h"
#include "plugin/takeover/gather/stretch.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/takeover/program_code.h"
#include "plugin/vec/vec.h"

static const char wrapper_key[] = "petsc-opencl EPS";

typedef struct {
  PetscErrorCode (*stock_set_up)(EPS);
  PetscErrorCode (*stock_solve)(EPS);
} Wrapper;

// The solver that the spectral transformation applies in an iteration, or NULL.
static KSP InnerSolverOf(EPS eps) {
  return eps->st->P ? eps->st->ksp : NULL;
}

static bool HasProgramCallback(EPS eps) {
  for (PetscInt i = 0; i < eps->numbermonitors; i++)
    if (!SlepcLibraryExports((void *)eps->monitor[i])) return true;
  return !SlepcLibraryExports((void *)eps->converged) ||
         !SlepcLibraryExports((void *)eps->stopping) || eps->arbitrary ||
         eps->which == EPS_WHICH_USER;
}

static PetscErrorCode AgreeOnQuietness(EPS eps, bool *is_quiet) {
  ST st = eps->st;
  KSP inner = InnerSolverOf(eps);
  PetscBool is_known;
  PetscFunctionBegin;
  PetscCall(
      PetscObjectTypeCompareAny((PetscObject)st, &is_known, STSHIFT, STSINVERT, STPRECOND, ""));
  bool found = !is_known || HasProgramCallback(eps);
  if (inner && is_known) PetscCall(PCCompleteSetUp(inner->pc));
  if (inner) PetscCall(KSPSearchForProgramCode(inner, &found));
  for (PetscInt i = 0; i < st->nmat; i++) PetscCall(MatSearchForProgramCode(st->A[i], &found));
  PetscCall(MatSearchForProgramCode(st->M, &found));
  PetscCall(MatSearchForProgramCode(eps->V->matrix, &found));
  int anywhere = found;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &anywhere, 1, MPI_INT, MPI_LOR,
                             PetscObjectComm((PetscObject)eps)));
  *is_quiet = !anywhere;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DivertParts(EPS eps) {
  ST st = eps->st;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < st->nmat; i++) PetscCall(MatDivert(st->A[i]));
  PetscCall(MatDivert(st->M));
  PetscCall(MatDivert(eps->V->matrix));
  PetscCall(VecGatherWorkVectors());
  PetscCall(BasisForEachColumn(eps->V, VecGather));
  for (PetscInt i = 0; i < eps->nwork; i++) PetscCall(VecGather(eps->work[i]));
  for (PetscInt i = 0; i < st->nwork; i++) PetscCall(VecGather(st->work[i]));
  PetscCall(VecGather(st->wb));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveGathered(EPS eps, const Wrapper *wrapper, Gathering *gathering) {
  GatheredStretch stretch;
  GatheredWorkNoteSolve();
  PetscErrorCode outcome = GatheredStretchBegin(&stretch, gathering);
  if (!outcome) outcome = DivertParts(eps);
  if (!outcome) outcome = wrapper->stock_solve(eps);
  if (!outcome) outcome = BasisForEachColumn(eps->V, VecBringHome);
  return GatheredStretchEnd(&stretch, outcome);
}

// If the leaders cannot apply the inner preconditioner, most of the work stays on all ranks anyway.
static PetscErrorCode Solve(EPS eps, const Wrapper *wrapper) {
  KSP inner = InnerSolverOf(eps);
  Gathering *gathering = NULL;
  bool is_quiet = false;
  PetscFunctionBegin;
  PetscCall(AgreeOnQuietness(eps, &is_quiet));
  if (is_quiet && (!inner || PCHasRule(inner->pc)))
    PetscCall(MatChooseGathering(eps->st->A[0], &gathering));
  if (gathering && GatheringIsFor(gathering, eps)) {
    PetscCall(SolveGathered(eps, wrapper, gathering));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  SOLVE_SCOPE(scope, is_quiet);
  PetscCall(wrapper->stock_solve(eps));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode STApplyMat_ByColumns(ST st, Mat X, Mat Y) {
  const Vec *x, *y;
  PetscInt count = 0;
  PetscFunctionBegin;
  PetscCall(ColumnMatGetColumns(X, &count, &x));
  PetscCall(ColumnMatGetColumns(Y, &count, &y));
  PetscCheck(x && y, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "petsc-opencl: STApplyMat() cannot be called from within LOBPCG. Name a type of basis "
             "with -bv_type");
  for (PetscInt j = 0; j < count; j++) PetscCall(st->ops->apply(st, x[j], y[j]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// LOBPCG preconditions a block of residuals at once. That is the same as column by column, unless
// the method is a block method, or the preconditioner is the program's and may know only blocks.
static PetscErrorCode PreconditionsByColumns(EPS eps, bool *does) {
  KSP inner = InnerSolverOf(eps);
  PetscBool is_lobpcg, applies_once = PETSC_TRUE, is_programs = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)eps, EPSLOBPCG, &is_lobpcg));
  if (inner && inner->ops->matsolve)
    PetscCall(
        PetscObjectTypeCompareAny((PetscObject)inner, &applies_once, KSPPREONLY, KSPNONE, ""));
  if (inner)
    PetscCall(
        PetscObjectTypeCompareAny((PetscObject)inner->pc, &is_programs, PCSHELL, "python", ""));
  *does = is_lobpcg && applies_once && !is_programs && eps->V->vmm == BV_MATMULT_VECS;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveByColumns(EPS eps, const Wrapper *wrapper) {
  const struct _BVOps of_basis = *eps->V->ops;
  PetscErrorCode (*const apply_to_block)(ST, Mat, Mat) = eps->st->ops->applymat;
  BasisLendColumns(eps->V);
  eps->st->ops->applymat = STApplyMat_ByColumns;
  const PetscErrorCode outcome = Solve(eps, wrapper);
  eps->st->ops->applymat = apply_to_block;
  *eps->V->ops = of_basis;
  return outcome;
}

// Two-sided, indefinite and structured problems and spectrum slicing have further bases.
static bool IsOrdinary(EPS eps) {
  const EPSProblemType type = eps->problem_type;
  return !eps->twosided && eps->which != EPS_ALL &&
         (type == EPS_HEP || type == EPS_GHEP || type == EPS_NHEP || type == EPS_GNHEP ||
          type == EPS_PGNHEP);
}

static PetscErrorCode EPSSolve_Wrapped(EPS eps) {
  const Wrapper *wrapper;
  bool by_columns = false;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)eps, wrapper_key, &wrapper));
  if (!BasisUsesVecs(eps->V) || !IsOrdinary(eps)) {
    PetscCall(wrapper->stock_solve(eps));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(PreconditionsByColumns(eps, &by_columns));
  PetscCall((by_columns ? SolveByColumns : Solve)(eps, wrapper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A program that names SLEPc's default type in its code cannot be told from one that names none.
static PetscErrorCode MayChooseType(BV basis, bool *may) {
  const PetscObject object = (PetscObject)basis;
  PetscBool is_vecs, is_default, is_named;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(object, BVVECS, &is_vecs));
  PetscCall(PetscObjectTypeCompareAny(object, &is_default, BVSVEC, BVMAT, ""));
  PetscCall(PetscOptionsHasName(object->options, object->prefix, "-bv_type", &is_named));
  *may = basis->m == 0 && (is_vecs || !object->type_name || (is_default && !is_named));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChooseBasis(EPS eps) {
  BlocksOnDevice placed = NO_BLOCK_ON_DEVICE;
  Gathering *gathering = NULL;
  Mat A = eps->st->A[0];
  bool may_choose = false;
  SCRATCH_VEC(model);
  BV basis;
  PetscFunctionBegin;
  PetscCall(SLEPC(EPSGetBV)(eps, &basis));
  if (IsOrdinary(eps)) PetscCall(MayChooseType(basis, &may_choose));
  if (may_choose) PetscCall(MatPlaceBlocks(A, &placed));
  if (may_choose && placed == NO_BLOCK_ON_DEVICE) PetscCall(MatChooseGathering(A, &gathering));
  if (placed != ALL_BLOCKS_ON_DEVICE && !gathering) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreateVecs(A, &model, NULL));
  if (!VecIsStandardOrOurs(model)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscInfo(eps, "petsc-opencl: the basis gets the type vecs, to be on the device\n"));
  PetscCall(BasisUseVecs(basis, model));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The solve is wrapped only now, because Krylov-Schur chooses it in its set-up.
static PetscErrorCode EPSSetUp_Wrapped(EPS eps) {
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)eps, wrapper_key, &wrapper));
  PetscCall(ChooseBasis(eps));
  PetscCall(wrapper->stock_set_up(eps));
  if (eps->ops->solve != EPSSolve_Wrapped) wrapper->stock_solve = eps->ops->solve;
  eps->ops->solve = EPSSolve_Wrapped;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InterposeEigensolver(EPS eps) {
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(AttachmentCreate((PetscObject)eps, wrapper_key, sizeof *wrapper, NULL, &wrapper));
  wrapper->stock_set_up = eps->ops->setup;
  eps->ops->setup = EPSSetUp_Wrapped;
  PetscFunctionReturn(PETSC_SUCCESS);
}
