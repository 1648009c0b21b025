#include "plugin/command/check/verdict.h"

#include "kernels/runtime/runtime.h"
#include "plugin/command/common/failure.h"
#include "plugin/options.h"

// What a user can change with options.
typedef struct {
  bool portable, fuses;
  ocl_spmv_kind spmv;
} Paths;

unsigned ActiveVendorPaths(void) {
  return (ocl.can.polled_results ? POLLED_RESULTS : 0) |
         (ocl.can.streaming_loads ? STREAMING_LOADS : 0) | (ocl.can.patience ? WAITING_GROUPS : 0) |
         (ocl.can.tensor_cores ? TENSOR_CORES : 0) | (ocl.can.atomic_waits ? ATOMIC_WAITS : 0) |
         (ocl.can.sub_group ? SUB_GROUPS : 0);
}

unsigned OfferedVendorPaths(void) {
  return (ocl.can.offers_atomic_waits ? ATOMIC_WAITS : 0) |
         (ocl.can.offered_sub_group ? SUB_GROUPS : 0);
}

// A deferred operation that fails, or a wait that expires, spoils the device until it is closed.
static PetscErrorCode Reopen(bool portable, bool tries_sub_groups) {
  const ocl_device device = ocl.device;
  const uint64_t kernels_over_limit = ocl.counters.kernels_over_limit; // for the report
  ocl_settings settings = ocl.settings;
  PetscFunctionBegin;
  settings.portable = portable;
  settings.tries_sub_groups = tries_sub_groups;
  (void)ocl_close(); // it can only repeat the failure
  PetscCallOpenCL(ocl_open(&device, &settings));
  ocl.counters.kernels_over_limit = kernels_over_limit;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunOnThisRank(const Check *check, Paths paths, Trial *trial, bool is_alone) {
  const bool tries_sub_groups = check->tries == SUB_GROUPS;
  PluginOptionsScope scope;
  PetscFunctionBegin;
  if (paths.portable != ocl.settings.portable || tries_sub_groups != ocl.settings.tries_sub_groups)
    PetscCall(Reopen(paths.portable, tries_sub_groups));
  ocl.settings.fusion = paths.fuses ? OCL_FUSION_ALWAYS : OCL_FUSION_OFF;
  ocl.can.tiled_sweeps = ocl.can.gpu_shaped && check->tiles;
  ocl.can.atomic_waits = ocl.can.offers_atomic_waits && check->tries == ATOMIC_WAITS;
  PluginOptionsPush(&scope);
  scope.options.spmv = paths.spmv;
  const PetscErrorCode outcome = TrialRun(trial, check->function);
  PluginOptionsPop(&scope);
  if (!is_alone && !FailureMeet()) PetscFunctionReturn(outcome ? outcome : PETSC_ERR_MPI);
  if (!outcome) PetscFunctionReturn(PETSC_SUCCESS);
  trial->has_erred = true;
  FailureTake(trial->fault, sizeof trial->fault);
  PetscCall(Reopen(paths.portable, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Attempt(const Check *check, MPI_Comm comm, Paths paths, Verdict *verdict) {
  Trial trial = {0};
  PetscFunctionBegin;
  // Messages that a check leaves behind must not reach the next.
  PetscCallMPI(MPI_Comm_dup(comm, &trial.comm));
  PetscCall(RunOnThisRank(check, paths, &trial, comm == PETSC_COMM_SELF));
  const int has_erred = trial.has_erred;
  if (!has_erred) PetscCallMPI(MPI_Comm_free(&trial.comm));
  const int has_failed = *trial.fault != 0, rank = has_failed ? PetscGlobalRank : INT_MAX;
  PetscCallMPI(
      MPI_Allreduce(&has_failed, &verdict->failed_ranks, 1, MPI_INT, MPI_SUM, PETSC_COMM_WORLD));
  if (!verdict->failed_ranks) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(
      MPI_Allreduce(&has_erred, &verdict->erring_ranks, 1, MPI_INT, MPI_SUM, PETSC_COMM_WORLD));
  PetscCallMPI(
      MPI_Allreduce(&rank, &verdict->first_failed_rank, 1, MPI_INT, MPI_MIN, PETSC_COMM_WORLD));
  PetscCall(PetscStrncpy(verdict->fault, trial.fault, sizeof verdict->fault));
  PetscCallMPI(MPI_Bcast(verdict->fault, sizeof verdict->fault, MPI_CHAR,
                         verdict->first_failed_rank, PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Does nothing once there is a remedy, so that a list of calls is a list of preferences.
static PetscErrorCode TryOption(const Check *check, MPI_Comm comm, Paths paths, const char option[],
                                const char value[], Verdict *verdict) {
  Verdict again;
  PetscFunctionBegin;
  if (*verdict->remedy) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Attempt(check, comm, paths, &again));
  if (again.failed_ranks) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSNPrintf(verdict->remedy, sizeof verdict->remedy,
                          "run with %s%s%s, under which this check passes", option,
                          *value ? " " : "", value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindRemedy(const Check *check, MPI_Comm comm, Paths paths, Verdict *verdict) {
  int has_vendor_paths = ActiveVendorPaths() != 0;
  PetscFunctionBegin;
  if (check->tries) {
    PetscCall(PetscStrncpy(verdict->remedy, "none is needed, as this path stays off",
                           sizeof verdict->remedy));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, &has_vendor_paths, 1, MPI_INT, MPI_LOR, PETSC_COMM_WORLD));
  if (has_vendor_paths)
    PetscCall(TryOption(check, comm,
                        (Paths){.portable = true, .fuses = paths.fuses, .spmv = paths.spmv},
                        "-opencl_portable", "", verdict));
  if (paths.fuses)
    PetscCall(TryOption(check, comm,
                        (Paths){.portable = paths.portable, .fuses = false, .spmv = paths.spmv},
                        "-opencl_fusion", "off", verdict));
  // These take any matrix.
  for (ocl_spmv_kind kind = OCL_SPMV_SCALAR; check->multiplies && kind <= OCL_SPMV_BALANCED; kind++)
    if (kind != paths.spmv)
      PetscCall(TryOption(check, comm,
                          (Paths){.portable = paths.portable, .fuses = paths.fuses, .spmv = kind},
                          "-opencl_spmv", ocl_spmv_names[kind], verdict));
  if (*verdict->remedy) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSNPrintf(verdict->remedy, sizeof verdict->remedy, "%s%s",
                          check->bypass ? check->bypass : "no option turns this path off; only",
                          check->bypass ? " avoids this path"
                                        : " another device (-opencl_device) or driver avoids it"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VerdictReach(const Check *check, MPI_Comm comm, Verdict *verdict) {
  const PluginOptions *options = PluginOptionsGet();
  const Paths paths = {.portable = options->portable,
                       .fuses = check->fuses,
                       .spmv = check->spmv == OCL_SPMV_AUTO ? options->spmv : check->spmv};
  PetscFunctionBegin;
  *verdict = (Verdict){0};
  PetscCall(Attempt(check, comm, paths, verdict));
  if (verdict->failed_ranks) PetscCall(FindRemedy(check, comm, paths, verdict));
  if (ocl.settings.portable != paths.portable) PetscCall(Reopen(paths.portable, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}
