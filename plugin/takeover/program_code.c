#include "plugin/takeover/program_code.h"

#include "plugin/mat/blocks.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/names.h"
#include "plugin/petsc/symbols.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/scope.h"

#include <petsc/private/matimpl.h>
#include <petsc/private/vecimpl.h>
#include <string.h>

static const char foreign_type_key[] = "petsc-opencl type of the program's";

// Each search sets `found` if it meets the program's code, and leaves it alone otherwise.
static PetscErrorCode SearchPC(PC pc, bool *found);

static bool IsProgramFunction(void *function) {
  return function && !IsInPetsc(function) && !IsInPlugin(function);
}

static PetscErrorCode SearchShell(PetscObject shell, bool *found) {
  bool is_ours = false;
  PetscFunctionBegin;
  PetscCall(ShellIsOurs(shell, &is_ours));
  if (!is_ours) *found = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool MatHasProgramProjection(Mat A) {
  return (A->nullsp && A->nullsp->remove) || (A->transnullsp && A->transnullsp->remove);
}

// A matrix of a stock type may still have operations from MatSetOperation().
static bool HasProgramOperation(Mat A) {
  const struct _MatOps *ops = A->ops;
  void *const used[] = {(void *)ops->mult,
                        (void *)ops->multadd,
                        (void *)ops->multtranspose,
                        (void *)ops->multtransposeadd,
                        (void *)ops->multhermitiantranspose,
                        (void *)ops->getdiagonal,
                        (void *)ops->sor,
                        (void *)ops->residual};
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(used); i++)
    if (IsProgramFunction(used[i])) return true;
  return MatHasProgramProjection(A);
}

static PetscErrorCode SearchChild(Mat A, void *found) {
  return MatSearchForProgramCode(A, found);
}

PetscErrorCode MatSearchForProgramCode(Mat A, bool *found) {
  bool is_leaf = true;
  KSP inner = NULL;
  PetscFunctionBegin;
  if (!A || *found) PetscFunctionReturn(PETSC_SUCCESS);
  if (HasProgramOperation(A)) *found = true;
  PetscCall(MatForEachChild(A, SearchChild, found, &is_leaf));
  if (IsOfType(A, MATSCHURCOMPLEMENT)) PetscCall(MatSchurComplementGetKSP(A, &inner));
  PetscCall(KSPSearchForProgramCode(inner, found));
  if (IsOfType(A, MATSHELL))
    PetscCall(SearchShell((PetscObject)A, found));
  else if (is_leaf &&
           !IsOfType(
               A,
               "seqaijopencl mpiaijopencl seqaij mpiaij seqbaij mpibaij seqsbaij mpisbaij seqmaij "
               "mpimaij seqsell mpisell seqdense mpidense seqdenseopencl mpidenseopencl"))
    *found = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc exports its own residuals, and reaches a Fortran program's through one that it does not.
static PetscErrorCode SearchLevels(PC pc, bool *found) {
  const PC_MG *mg = pc->data;
  PetscFunctionBegin;
  for (PetscInt i = 0; mg->levels && i < mg->nlevels; i++) {
    const PC_MG_Levels *level = mg->levels[i];
    void *const residuals[] = {(void *)level->residual, (void *)level->residualtranspose};
    for (int j = 0; j < 2; j++)
      if (residuals[j] && !PetscsNameAt(residuals[j])) *found = true;
    PetscCall(KSPSearchForProgramCode(level->smoothd, found));
    if (level->smoothu != level->smoothd) PetscCall(KSPSearchForProgramCode(level->smoothu, found));
    PetscCall(KSPSearchForProgramCode(level->cr, found));
    PetscCall(MatSearchForProgramCode(level->A, found));
    PetscCall(MatSearchForProgramCode(level->interpolate, found));
    PetscCall(MatSearchForProgramCode(level->restrct, found));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef PetscErrorCode SolversGetter(PC pc, PetscInt *count, PetscInt *first, KSP *solvers[]);

static PetscErrorCode SearchSubdomains(PC pc, SolversGetter *get, bool *found) {
  PetscInt count;
  KSP *solvers;
  PetscFunctionBegin;
  PetscCall(get(pc, &count, NULL, &solvers));
  for (PetscInt i = 0; i < count; i++) PetscCall(KSPSearchForProgramCode(solvers[i], found));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The blocks beside the diagonal are parts of the operators, which have been searched.
static PetscErrorCode SearchSplits(PC pc, bool *found) {
  SCRATCH_ARRAY(KSP, solvers);
  PCCompositeType type;
  PetscInt count;
  PetscFunctionBegin;
  PetscCall(PCFieldSplitGetType(pc, &type));
  PetscCall(PCFieldSplitGetAllSolvers(pc, &count, &solvers));
  for (PetscInt i = 0; i < count; i++) PetscCall(KSPSearchForProgramCode(solvers[i], found));
  if (type == PC_COMPOSITE_GKB) *found = true; // it has monitors that we cannot see
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SearchComposite(PC pc, bool *found) {
  PetscInt count;
  PC part;
  PetscFunctionBegin;
  PetscCall(PCCompositeGetNumberPC(pc, &count));
  for (PetscInt i = 0; i < count; i++) {
    PetscCall(PCCompositeGetPC(pc, i, &part));
    if (PCHasProgramCallbackAround(part)) *found = true;
    PetscCall(MatSearchForProgramCode(part->mat, found));
    PetscCall(MatSearchForProgramCode(part->pmat, found));
    PetscCall(SearchPC(part, found));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SearchOnlySolver(PC pc, PetscErrorCode get(PC, KSP *), bool *found) {
  KSP ksp;
  PetscFunctionBegin;
  PetscCall(get(pc, &ksp));
  PetscCall(KSPSearchForProgramCode(ksp, found));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool HasNoInnerSolver(PC pc) {
  return IsOfType(
      pc,
      "none jacobi pbjacobi vpbjacobi sor eisenstat ilu icc lu cholesky svd kaczmarz mat hypre");
}

// What a preconditioner will hold is not known before its set-up.
static PetscErrorCode SearchPC(PC pc, bool *found) {
  if (*found || HasNoInnerSolver(pc)) return PETSC_SUCCESS;
  if (IsOfType(pc, PCSHELL)) return SearchShell((PetscObject)pc, found);
  if (pc->setupcalled) {
    if (IsOfType(pc, "amgopencl mg gamg ml hmg")) return SearchLevels(pc, found);
    if (IsOfType(pc, PCBJACOBI)) return SearchSubdomains(pc, PCBJacobiGetSubKSP, found);
    if (IsOfType(pc, PCASM)) return SearchSubdomains(pc, PCASMGetSubKSP, found);
    if (IsOfType(pc, PCGASM)) return SearchSubdomains(pc, PCGASMGetSubKSP, found);
    if (IsOfType(pc, PCFIELDSPLIT)) return SearchSplits(pc, found);
    if (IsOfType(pc, PCCOMPOSITE)) return SearchComposite(pc, found);
    if (IsOfType(pc, PCREDUNDANT)) return SearchOnlySolver(pc, PCRedundantGetKSP, found);
    if (IsOfType(pc, PCKSP)) return SearchOnlySolver(pc, PCKSPGetKSP, found);
  }
  *found = true;
  return PETSC_SUCCESS;
}

static PetscErrorCode SearchMethod(KSP ksp, bool *found) {
  bool is_foreign = false, orthogonalizes = false, modifies = false;
  PetscFunctionBegin;
  PetscCall(AttachmentGetFlag((PetscObject)ksp, foreign_type_key, &is_foreign));
  PetscCall(KSPHasProgramOrthogonalization(ksp, &orthogonalizes));
  PetscCall(KSPHasProgramModifyPC(ksp, &modifies));
  if (is_foreign || orthogonalizes || modifies || IsProgramFunction((void *)ksp->ops->solve) ||
      IsOfType(ksp, "python fetidp hpddm"))
    *found = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// During a solve, PCEISENSTAT puts a shell of its own in the place of the operator.
static PetscErrorCode SearchIteration(KSP ksp, bool includes_operator, bool *found) {
  Mat A, P;
  PetscFunctionBegin;
  KSPPeekOperators(ksp, &A, &P);
  if (!ksp->pc) *found = true;
  if (*found) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SearchMethod(ksp, found));
  if (includes_operator && A != P && !IsOfType(ksp->pc, PCEISENSTAT))
    PetscCall(MatSearchForProgramCode(A, found));
  PetscCall(MatSearchForProgramCode(P, found));
  PetscCall(SearchPC(ksp->pc, found));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPSearchForProgramCode(KSP ksp, bool *found) {
  PetscFunctionBegin;
  if (!ksp || *found) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(KSPHasProgramCallbackAround(ksp, found));
  if (KSPHasProgramCallback(ksp) || (ksp->pc && PCHasProgramCallbackAround(ksp->pc))) *found = true;
  PetscCall(SearchIteration(ksp, true, found));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPRunsProgramCode(KSP ksp, bool *runs) {
  *runs = false;
  return SearchIteration(ksp, true, runs);
}

PetscErrorCode KSPRunsProgramCodeBesideOperator(KSP ksp, bool *runs) {
  *runs = false;
  return SearchIteration(ksp, false, runs);
}

bool VecHasProgramOperation(Vec v) {
  const struct _VecOps *ops = v->ops;
  void *const used[] = {(void *)ops->duplicate, (void *)ops->duplicatevecs, (void *)ops->dot,
                        (void *)ops->tdot,      (void *)ops->mdot,          (void *)ops->norm,
                        (void *)ops->axpy,      (void *)ops->copy,          (void *)ops->set};
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(used); i++)
    if (IsProgramFunction(used[i])) return true;
  return false;
}

bool KSPHasProgramCallback(KSP ksp) {
  return KSPHasProgramMonitor(ksp) || !IsHarmlessKSPCallback((void *)ksp->converged);
}

PetscErrorCode KSPWatchForProgramCode(KSP ksp) {
  PetscFunctionBegin;
  PetscCall(AttachmentSetFlag((PetscObject)ksp, foreign_type_key,
                              IsProgramFunction((void *)ksp->ops->setup)));
  PetscCall(KSPWatchModifyPC(ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool PCMayShowVecsToProgram(PC pc) {
  return !HasNoInnerSolver(pc) &&
         !IsOfType(pc, "bjacobi asm gasm gamg ml redundant fieldsplit amgopencl");
}
