#include "plugin/takeover/gather/set_up.h"

#include "plugin/petsc/names.h"
#include "plugin/takeover/gather/scope.h"

// Chebyshev may estimate its eigenvalues from the right-hand side, which it does not have yet. Its
// preconditioner must wait too if the KSP's set-up computes or scales the matrix.
static PetscErrorCode CompleteSolver(KSP ksp) {
  const bool needs_vectors = IsOfType(ksp, KSPCHEBYSHEV);
  PetscFunctionBegin;
  if (!needs_vectors) PetscCall(KSPSetUp(ksp));
  if (!needs_vectors || !((ksp->dm && ksp->dmActive) || COMPAT_KSP_SCALES(ksp)))
    PetscCall(PCCompleteSetUp(ksp->pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CompleteComposite(PC pc) {
  PetscInt count;
  PC part;
  PetscFunctionBegin;
  PetscCall(PCCompositeGetNumberPC(pc, &count));
  for (PetscInt i = 0; i < count; i++) {
    PetscCall(PCCompositeGetPC(pc, i, &part));
    // Each form of stock's application passes the flag on.
    PetscCall(PCSetReusePreconditioner(part, pc->reusepreconditioner));
    PetscCall(PCCompleteSetUp(part));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CompleteFields(PC pc) {
  SCRATCH_ARRAY(KSP, solvers);
  PetscInt count = 0;
  PetscFunctionBegin;
  PetscCall(PCFieldSplitGetAllSolvers(pc, &count, &solvers));
  for (PetscInt i = 0; i < count; i++) PetscCall(CompleteSolver(solvers[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CompleteOnlySolver(PC pc, PetscErrorCode get(PC, KSP *)) {
  KSP inner;
  PetscFunctionBegin;
  PetscCall(get(pc, &inner));
  PetscCall(CompleteSolver(inner));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCCompleteSetUp(PC pc) {
  PAUSE_GATHERING();
  PetscFunctionBegin;
  PetscCall(PCSetUp(pc));
  if (IsOfType(pc, PCCOMPOSITE)) PetscCall(CompleteComposite(pc));
  if (IsOfType(pc, PCFIELDSPLIT)) PetscCall(CompleteFields(pc));
  if (IsOfType(pc, PCKSP)) PetscCall(CompleteOnlySolver(pc, PCKSPGetKSP));
  if (IsOfType(pc, PCREDUNDANT)) PetscCall(CompleteOnlySolver(pc, PCRedundantGetKSP));
  PetscFunctionReturn(PETSC_SUCCESS);
}
