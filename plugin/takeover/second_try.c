#include "plugin/takeover/second_try.h"

#include "plugin/options.h"
#include "plugin/pc/amg/dirichlet.h"
#include "plugin/petsc/ranks.h"
#include "plugin/takeover/stand_in.h"
#include "plugin/vec/create.h"

// Whether a stand-in is at work is not known before its set-up, which may come with the solve. So
// the methods' own errors for divergence wait, and KSPSolve() raises one afterwards if need be.
static PetscErrorCode TryWithoutError(KSP ksp, PetscErrorCode solve(KSP)) {
  const PetscBool raises_error = ksp->errorifnotconverged;
  ksp->errorifnotconverged = PETSC_FALSE;
  const PetscErrorCode outcome = solve(ksp);
  ksp->errorifnotconverged = raises_error;
  return outcome;
}

static PetscErrorCode TryTwice(KSP ksp, PetscErrorCode solve(KSP)) {
  const uint64_t before = StandInsCountApplications();
  const size_t history = (size_t)ksp->res_hist_len;
  SCRATCH_VEC(guess);
  PetscFunctionBegin;
  if (!ksp->guess_zero) PetscCall(VecDuplicate(ksp->vec_sol, &guess));
  if (guess) PetscCall(VecCopy(ksp->vec_sol, guess));
  PetscCall(TryWithoutError(ksp, solve));
  if (ksp->reason >= 0) PetscFunctionReturn(PETSC_SUCCESS);
  bool had_stand_in = StandInsCountApplications() > before;
  PetscCall(HoldsOnAnyRank((PetscObject)ksp, &had_stand_in));
  if (!had_stand_in) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(StandInsRetire(before));
  PetscCall(DirichletGuessEnd(ksp)); // in the place of the retired stand-in's PCPostSolve()
  PetscCall(ksp->guess_zero ? VecSet(ksp->vec_sol, 0) : VecCopy(guess, ksp->vec_sol));
  PetscCall(PCSetFailedReason(ksp->pc, PC_NOERROR));
  PetscCall(PCSetUp(ksp->pc));
  ksp->reason = KSP_CONVERGED_ITERATING;
  ksp->res_hist_len = history;
  PetscCall(solve(ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KSPSolveWithSecondTry(KSP ksp, PetscErrorCode solve(KSP)) {
  static bool is_solving;
  if (is_solving || !PluginOptionsGet()->replaces_amg) return solve(ksp);
  is_solving = true;
  const PetscErrorCode outcome = TryTwice(ksp, solve);
  is_solving = false;
  return outcome;
}
