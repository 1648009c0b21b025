#include "plugin/takeover/callbacks.h"

#include "plugin/petsc/symbols.h"

// The callback finds the KSP as it would without us, and may change x, or the callbacks.
static PetscErrorCode Call(Callbacks *callbacks, KSP ksp, PetscInt iteration, PetscReal norm,
                           KSPConvergedReason *reason) {
  PetscFunctionBegin;
  PetscCall(callbacks->before(callbacks->context));
  CallbacksRestore(callbacks, ksp);
  const PetscErrorCode outcome = reason ? ksp->converged(ksp, iteration, norm, reason, ksp->cnvP)
                                        : KSPMonitor(ksp, iteration, norm);
  CallbacksDivert(callbacks, ksp);
  PetscCall(outcome);
  PetscCall(callbacks->after(callbacks->context));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPMonitor_Diverted(KSP ksp, PetscInt iteration, PetscReal norm,
                                          void *callbacks) {
  return Call(callbacks, ksp, iteration, norm, NULL);
}

static PetscErrorCode KSPConverged_Diverted(KSP ksp, PetscInt iteration, PetscReal norm,
                                            KSPConvergedReason *reason, void *callbacks) {
  return Call(callbacks, ksp, iteration, norm, reason);
}

void CallbacksDivert(Callbacks *callbacks, KSP ksp) {
  callbacks->monitor_count = ksp->numbermonitors;
  callbacks->first_monitor = ksp->monitor[0];
  callbacks->first_context = ksp->monitorcontext[0];
  callbacks->converged = ksp->converged;
  callbacks->converged_context = ksp->cnvP;
  if (ksp->numbermonitors > 0) {
    ksp->numbermonitors = 1;
    ksp->monitor[0] = KSPMonitor_Diverted;
    ksp->monitorcontext[0] = callbacks;
  }
  if (!IsHarmlessKSPCallback((void *)ksp->converged)) {
    ksp->converged = KSPConverged_Diverted;
    ksp->cnvP = callbacks;
  }
}

void CallbacksRestore(const Callbacks *callbacks, KSP ksp) {
  if (ksp->monitor[0] == KSPMonitor_Diverted) {
    ksp->numbermonitors = callbacks->monitor_count;
    ksp->monitor[0] = callbacks->first_monitor;
    ksp->monitorcontext[0] = callbacks->first_context;
  }
  if (ksp->converged == KSPConverged_Diverted) {
    ksp->converged = callbacks->converged;
    ksp->cnvP = callbacks->converged_context;
  }
}
