#include "plugin/takeover/gather/set_up.h"

#include "plugin/takeover/gather/scope.h"

// Chebyshev may estimate its eigenvalues from the right-hand side, which it does not have yet. Its
// preconditioner must wait too if the KSP's set-up computes or scales the matrix.
static PetscErrorCode CompleteSolver(KSP ksp) {
  PetscBool needs_vectors;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)ksp, KSPCHEBYSHEV, &needs_vectors));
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

static PetscErrorCode CompleteKSP(PC pc) {
  return CompleteOnlySolver(pc, PCKSPGetKSP);
}

static PetscErrorCode CompleteRedundant(PC pc) {
  return CompleteOnlySolver(pc, PCRedundantGetKSP);
}

PetscErrorCode PCCompleteSetUp(PC pc) {
  static const struct {
    PCType type;
    PetscErrorCode (*complete)(PC);
  } lazy_types[] = {{PCCOMPOSITE, CompleteComposite},
                    {PCFIELDSPLIT, CompleteFields},
                    {PCKSP, CompleteKSP},
                    {PCREDUNDANT, CompleteRedundant}};
  PetscBool matches;
  PAUSE_GATHERING();
  PetscFunctionBegin;
  PetscCall(PCSetUp(pc));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(lazy_types); i++) {
    PetscCall(PetscObjectTypeCompare((PetscObject)pc, lazy_types[i].type, &matches));
    if (matches) PetscCall(lazy_types[i].complete(pc));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
