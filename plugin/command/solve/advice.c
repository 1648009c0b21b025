// What to try when a solve goes wrong.
#include "plugin/command/solve/solve.h"
#include "plugin/report/warn.h"

#include <string.h>

enum { MESSAGE_SIZE = 512, SUSPECT_RESIDUAL = 100 }; // times the tolerance

static const char *Remedy(KSPConvergedReason reason) {
  switch (reason) {
  case KSP_DIVERGED_ITS:
    return "Raise -ksp_max_it or -ksp_gmres_restart, or try a stronger -pc_type (amgopencl, lu), "
           "or "
           "-ksp_type cg if the matrix is positive definite.";
  case KSP_DIVERGED_PC_FAILED:
    return "The preconditioner met a zero pivot or diagonal. Try -pc_type jacobi, "
           "-pc_factor_shift_type nonzero (-sub_pc_factor_shift_type on several ranks), or an LU "
           "that pivots: -mat_type denseopencl -pc_type lu if the matrix is small.";
  case KSP_DIVERGED_INDEFINITE_MAT:
  case KSP_DIVERGED_INDEFINITE_PC:
  case KSP_DIVERGED_NONSYMMETRIC:
    return "This method needs a symmetric positive definite matrix and preconditioner. Try "
           "-ksp_type gmres, or -pc_type jacobi.";
  default:
    return "The matrix may be singular or badly scaled. Try another -pc_type (jacobi, lu) or "
           "-ksp_type (gmres, bcgs).";
  }
}

// Other options may yet be read, at finalize.
static bool IsSolverOption(const char name[]) {
  static const char *const prefixes[] = {"ksp", "pc", "sub_", "mg_", "mat_", "opencl"};
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (!strncmp(name, prefixes[i], strlen(prefixes[i]))) return true;
  return false;
}

static PetscErrorCode WarnOfUnusedOptions(void) {
  char message[MESSAGE_SIZE], **names, **values;
  PetscInt count;
  PetscFunctionBegin;
  PetscCall(PetscOptionsLeftGet(NULL, &count, &names, &values));
  for (PetscInt i = 0; i < count; i++) {
    PetscCall(PetscSNPrintf(message, sizeof message, "the option -%s had no effect.", names[i]));
    if (IsSolverOption(names[i])) PetscCall(PluginWarn(message));
  }
  PetscCall(PetscOptionsLeftRestore(NULL, &count, &names, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Advise(const Outcome *outcome, bool had_output) {
  char message[MESSAGE_SIZE];
  PetscFunctionBegin;
  PetscCall(WarnOfUnusedOptions());
  if (outcome->reason <= 0) {
    PetscCall(PetscSNPrintf(message, sizeof message, "the solve did not converge (%s)%s. %s",
                            KSPConvergedReasons[outcome->reason],
                            had_output ? ", so x was not written" : "", Remedy(outcome->reason)));
    PetscCall(PluginWarn(message));
  } else if (outcome->true_residual > SUSPECT_RESIDUAL * outcome->tolerance) {
    PetscCall(
        PluginWarn(outcome->reason == KSP_CONVERGED_ITS
                       ? "the true residual is far above the tolerance. This solver ran its steps "
                         "without looking at it, so x is no solution. Try -ksp_type gmres."
                       : "the true residual is far above the tolerance. -ksp_pc_side right, or "
                         "-ksp_norm_type unpreconditioned, makes the solver watch it."));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
