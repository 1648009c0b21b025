#include "plugin/pc/amg/progress.h"

#include "plugin/pc/amg/dirichlet.h"
#include "plugin/report/warn.h"

// A solve that is stopped after fewer iterations is meant to be inexact.
enum { LEAST_ITERATIONS_OF_A_FAILURE = 50 };

// A solve has slowed if it takes more than one and a half times the iterations of fresh aggregates.
// The allowance keeps a step from two iterations to four from counting.
void ProgressNoteSolve(Progress *self, PetscInt iterations) {
  enum { ALLOWANCE = 3 };
  if (!self->has_new_values)
    self->fresh_iterations = PetscMax(self->fresh_iterations, iterations);
  else if (2 * iterations > 3 * self->fresh_iterations + 2 * ALLOWANCE)
    self->has_slowed = true;
}

static const char *LikeliestCause(const Hierarchy *hierarchy, KSPConvergedReason reason,
                                  bool needs_symmetry, bool is_hermitian) {
  const Coarsening *finest = hierarchy->levels[0].coarsening;
  if (needs_symmetry && !is_hermitian)
    return "The method needs a symmetric matrix, and this one is not. Try -ksp_type gmres";
  if (reason == KSP_DIVERGED_INDEFINITE_MAT || reason == KSP_DIVERGED_INDEFINITE_PC)
    return "The matrix seems indefinite or singular. Give it its null space, or try -ksp_type "
           "gmres, or for a saddle point -pc_type fieldsplit";
  if (hierarchy->levels[hierarchy->count - 1].largest_eigenvalue > 0)
    return "Its coarsest level is only smoothed. Allow more levels, or try -pc_amgopencl_threshold "
           "0.05";
  if (!is_hermitian)
    return "The matrix is not symmetric, and no method did well in its trial; see -ksp_view. Try "
           "-pc_type asm, or a direct solver";
  if (finest && finest->mode_count == finest->block)
    return "It assumes that smooth errors are nearly constant. For a system, set the block size "
           "and the near null space. Otherwise try -mg_levels_pc_type bjacobi";
  return "Try a stronger smoother, such as -mg_levels_pc_type bjacobi";
}

PetscErrorCode ExplainFailure(PC pc, KSP ksp, const Hierarchy *hierarchy, bool is_hermitian) {
  KSPConvergedReason reason;
  bool needs_symmetry = false;
  PetscInt iterations;
  char message[400];
  PetscFunctionBegin;
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  if (reason >= 0 || (reason == KSP_DIVERGED_ITS && iterations < LEAST_ITERATIONS_OF_A_FAILURE))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(KSPNeedsSymmetry(ksp, &needs_symmetry));
  PetscCall(PetscSNPrintf(message, sizeof message, "a solve with amgopencl has ended with %s. %s.",
                          KSPConvergedReasons[reason],
                          LikeliestCause(hierarchy, reason, needs_symmetry, is_hermitian)));
  PetscCall(PluginWarnAbout((PetscObject)pc, WARNING_NOT_CONVERGED, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}
