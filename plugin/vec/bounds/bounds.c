#include "plugin/vec/bounds/bounds.h"

#include "plugin/petsc/redirect.h"
#include "plugin/petsc/snes_bounds.h"

#include <petsctao.h>

PetscErrorCode BoundsRegister(void) {
  PetscFunctionBegin;
#if !defined(PETSC_USE_COMPLEX) && COMPAT_KNOWS_BOUNDS
  static const Redirection redirections[] = {
    REDIRECTION(VecMedian),
    REDIRECTION(VecBoundGradientProjection),
    REDIRECTION(VecFischer),
    REDIRECTION(VecWhichLessThan),
    REDIRECTION(VecWhichGreaterThan),
    REDIRECTION(VecWhichBetweenOrEqual),
    REDIRECTION(VecWhichInactive),
    REDIRECTION(VecStepBoundInfo),
    REDIRECTION(VecISSet),
    REDIRECTION(VecISAXPY),
    REDIRECTION(VecISCopy),
    REDIRECTION(SNESVIProjectOntoBounds),
    REDIRECTION(SNESVIGetActiveSetIS),
    REDIRECTION(SNESVIComputeInactiveSetFnorm),
#if COMPAT_HAS_INACTIVE_DOT
    REDIRECTION(SNESVIComputeInactiveSetFtY),
#endif
#if COMPAT_EXPORTS_TAO_BOUNDS
    REDIRECTION(TaoBoundSolution),
    REDIRECTION(TaoEstimateActiveBounds),
#endif
  };
  if (!RedirectPetscsCalls(PETSC_STATIC_ARRAY_LENGTH(redirections), redirections))
    PetscCall(PetscInfo(NULL, "This PETSc calls its own functions directly, so the bounds of TAO "
                              "and SNES stay on the host\n"));
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}
