#include "plugin/takeover/callbacks.h"

#include "plugin/petsc/symbols.h"

static void PutOursInPlace(Callbacks *callbacks, KSP ksp);

// The callback finds the KSP as it would without us, and may change x, or the callbacks.
static PetscErrorCode Call(Callbacks *callbacks, KSP ksp, PetscInt iteration, PetscReal norm,
                           KSPConvergedReason *reason) {
  PetscFunctionBegin;
  PetscCall(callbacks->before(callbacks->context));
  CallbacksRestore(callbacks, ksp);
  const PetscErrorCode outcome = reason ? ksp->converged(ksp, iteration, norm, reason, ksp->cnvP)
                                        : KSPMonitor(ksp, iteration, norm);
  PutOursInPlace(callbacks, ksp);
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

static void PutOursInPlace(Callbacks *callbacks, KSP ksp) {
  callbacks->monitor_count = ksp->numbermonitors;
  callbacks->first_monitor = ksp->monitor[0];
  callbacks->first_context = ksp->monitorcontext[0];
  callbacks->converged = ksp->converged;
  callbacks->converged_context = ksp->cnvP;
  if (callbacks->diverts_monitors || ksp->numbermonitors > 0) {
    ksp->numbermonitors = 1;
    ksp->monitor[0] = KSPMonitor_Diverted;
    ksp->monitorcontext[0] = callbacks;
  }
  if (callbacks->diverts_test || !IsHarmlessKSPCallback((void *)ksp->converged)) {
    ksp->converged = KSPConverged_Diverted;
    ksp->cnvP = callbacks;
  }
}

// A program may give a callback to one rank alone, but breaking off is collective.
PetscErrorCode CallbacksDivert(Callbacks *callbacks, KSP ksp) {
  enum { MONITORS, TEST, FINDINGS };
  int found[FINDINGS] = {[MONITORS] = ksp->numbermonitors > 0,
                         [TEST] = !IsHarmlessKSPCallback((void *)ksp->converged)};
  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, found, FINDINGS, MPI_INT, MPI_LOR,
                             PetscObjectComm((PetscObject)ksp)));
  callbacks->diverts_monitors = found[MONITORS];
  callbacks->diverts_test = found[TEST];
  PutOursInPlace(callbacks, ksp);
  PetscFunctionReturn(PETSC_SUCCESS);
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
