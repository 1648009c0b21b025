#include "plugin/takeover/callbacks.h"

#include "plugin/petsc/symbols.h"

#include <string.h>

// Those of Fortran and Python programs are reached through functions of other names.
static bool IsPetscs(void *function) {
  const char *name = PetscsNameAt(function);
  return name && !strncmp(name, "KSP", strlen("KSP")) && !strstr(name, "Python");
}

static bool HasProgramMonitor(KSP ksp) {
  for (PetscInt i = 0; i < ksp->numbermonitors; i++)
    if (!IsPetscs((void *)ksp->monitor[i])) return true;
  return false;
}

static bool HasProgramTest(KSP ksp) {
  return ksp->converged && !IsPetscs((void *)ksp->converged);
}

// The callback finds the KSP as it would without us, and may change x, or the callbacks.
static PetscErrorCode Call(Callbacks *callbacks, KSP ksp, PetscInt iteration, PetscReal norm,
                           KSPConvergedReason *reason) {
  Twins *twins = callbacks->twins;
  PetscObject x = (PetscObject)twins->solution.original;
  PetscFunctionBegin;
  PetscCall(TwinCopyOut(&twins->solution));
  const PetscObjectState state = x ? x->state : 0;
  CallbacksRestore(callbacks, ksp);
  TwinsShowOriginals(twins, ksp, true);
  const PetscErrorCode outcome = reason ? ksp->converged(ksp, iteration, norm, reason, ksp->cnvP)
                                        : KSPMonitor(ksp, iteration, norm);
  TwinsShowOriginals(twins, ksp, false);
  CallbacksDivert(callbacks, ksp, twins);
  PetscCall(outcome);
  if (x && x->state != state) PetscCall(TwinCopyIn(&twins->solution, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Monitor(KSP ksp, PetscInt iteration, PetscReal norm, void *callbacks) {
  return Call(callbacks, ksp, iteration, norm, NULL);
}

static PetscErrorCode Converged(KSP ksp, PetscInt iteration, PetscReal norm,
                                KSPConvergedReason *reason, void *callbacks) {
  return Call(callbacks, ksp, iteration, norm, reason);
}

void CallbacksDivert(Callbacks *callbacks, KSP ksp, Twins *twins) {
  *callbacks = (Callbacks){twins,           ksp->numbermonitors,
                           ksp->monitor[0], ksp->monitorcontext[0],
                           ksp->converged,  ksp->cnvP};
  if (!twins->solution.original && !twins->rhs.original) return;
  if (HasProgramMonitor(ksp)) {
    ksp->numbermonitors = 1;
    ksp->monitor[0] = Monitor;
    ksp->monitorcontext[0] = callbacks;
  }
  if (HasProgramTest(ksp)) {
    ksp->converged = Converged;
    ksp->cnvP = callbacks;
  }
}

void CallbacksRestore(Callbacks *callbacks, KSP ksp) {
  if (ksp->monitor[0] == Monitor) {
    ksp->numbermonitors = callbacks->monitor_count;
    ksp->monitor[0] = callbacks->first_monitor;
    ksp->monitorcontext[0] = callbacks->first_context;
  }
  if (ksp->converged == Converged) {
    ksp->converged = callbacks->converged;
    ksp->cnvP = callbacks->converged_context;
  }
}
