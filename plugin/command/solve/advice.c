// What solve says on stderr when something has gone wrong.
#include "plugin/command/common/failure.h"
#include "plugin/command/solve/solve.h"
#include "plugin/petsc/names.h"
#include "plugin/report/warn.h"

#include <string.h>

enum { MESSAGE_SIZE = 2 * ADVICE_SIZE };

// Only the solver's options are sure to have been read by now. PetscFinalize() reads some others.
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

PetscErrorCode Advise(Mat A, Vec b, const Outcome *outcome, bool had_output) {
  char diagnosis[ADVICE_SIZE], message[MESSAGE_SIZE];
  PetscFunctionBegin;
  PetscCall(WarnOfUnusedOptions());
  PetscCall(Diagnose(A, b, outcome, diagnosis));
  if (outcome->reason <= 0)
    PetscCall(PetscSNPrintf(message, sizeof message, "the solve did not converge (%s)%s.%s",
                            KSPConvergedReasons[outcome->reason],
                            had_output ? ", so x was not written" : "", diagnosis));
  else
    PetscCall(PetscSNPrintf(message, sizeof message, "%s.%s",
                            IsFarFromTolerance(outcome)
                                ? "the true residual is far above the tolerance"
                                : "check the matrix",
                            diagnosis));
  if (outcome->reason <= 0 || *diagnosis) PetscCall(PluginWarn(message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AdviseOnMemory(void) {
  static const char fill[] =
      "A complete factor can be many times as large as the matrix; ilu and amgopencl take less.";
  static const char levels[] = "Fewer levels of fill make a smaller factor.";
  static const struct {
    const char *option, *values, *advice; // any value counts if there is no list
  } costs[] = {{"-mat_type", "dense seqdense mpidense denseopencl seqdenseopencl mpidenseopencl",
                "A dense -mat_type stores every zero; the default type does not."},
               {"-pc_type", "lu cholesky", fill},
               {"-sub_pc_type", "lu cholesky", fill},
               {"-pc_factor_levels", NULL, levels},
               {"-sub_pc_factor_levels", NULL, levels},
               {"-ksp_gmres_restart", NULL, "GMRES needs less with a lower -ksp_gmres_restart."}};
  PetscFunctionBegin;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(costs); i++) {
    const char *value = NULL;
    PetscBool is_given;
    PetscCall(PetscOptionsFindPair(NULL, NULL, costs[i].option, &value, &is_given));
    if (is_given && value && (!costs[i].values || IsAmong(value, costs[i].values)))
      FailureAdvise(costs[i].advice);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
