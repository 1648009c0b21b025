// petsc-opencl check. Each rank first checks its own device alone, so that an error on one leaves
// no other waiting. Checks that span the ranks come last.
#include "kernels/factor/atomic_waits.h"
#include "kernels/runtime/sub_groups.h"
#include "plugin/command/check/report.h"
#include "plugin/command/check/summary.h"
#include "plugin/command/common/commands.h"
#include "plugin/command/common/failure.h"
#include "plugin/options.h"
#include "plugin/residency/device.h"

typedef struct {
  CheckSummary summary;
  unsigned broken;       // the BuildingBlock bits whose checks have failed
  bool has_uneven_error; // on some ranks and not on all
  unsigned offered;      // the VendorPath bits that some rank's device offers for trial
  unsigned doubted;      // those of them of which a check has failed or was skipped
  const char *records;   // the cache directory, or NULL
} Tally;

// A check is skipped if the options rule out its path, so that the command passes under an option
// that it has advised as a remedy.
static const char *ReasonInOptions(const Check *check) {
  const PluginOptions *options = PluginOptionsGet();
  if (check->fuses && options->fusion == OCL_FUSION_OFF) return "fusion is off";
  if (check->spmv != OCL_SPMV_AUTO && options->spmv != OCL_SPMV_AUTO &&
      check->spmv != options->spmv)
    return "-opencl_spmv names another kernel";
  return NULL;
}

static const char *ReasonToSkip(const Check *check, bool spans_ranks, bool has_failed,
                                const Tally *tally) {
  if (spans_ranks && has_failed) return "it failed on a rank alone";
  if (spans_ranks && tally->has_uneven_error)
    return "a rank's error would leave the others waiting";
  if (check->needs & tally->broken & (SCAN | SUB_GROUP_SCAN)) return "it relies on the scan";
  if (check->needs & tally->broken & SORT) return "it relies on the sort";
  return ReasonInOptions(check);
}

// An error that comes back here, as when the device cannot be opened again, may be this rank's
// alone, so it ends the job as a crash does.
static void ReachVerdictOrEnd(const Check *check, MPI_Comm comm, const CheckSummary *summary,
                              Verdict *verdict) {
  CheckSummaryGuardBegin(summary);
  if (VerdictReach(check, comm, verdict) != PETSC_SUCCESS) {
    FailureTake(verdict->fault, sizeof verdict->fault);
    CheckSummaryCutShort(verdict->fault);
  }
  CheckSummaryGuardEnd();
}

static bool Applies(const Check *check, const Tally *tally) {
  return !check->tries || check->tries & tally->offered;
}

static PetscErrorCode Plan(Tally *tally) {
  PetscFunctionBegin;
  tally->offered = OfferedVendorPaths();
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, &tally->offered, 1, MPI_UNSIGNED, MPI_BOR, PETSC_COMM_WORLD));
  for (int i = 0; i < check_count; i++)
    tally->summary.planned +=
        Applies(&checks[i], tally) + (checks[i].spans_ranks && PetscGlobalSize > 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Records an outcome for those of the `paths` that this rank's device offers.
static void Record(unsigned paths, const Tally *tally, bool has_passed) {
  paths &= OfferedVendorPaths();
  if (paths & ATOMIC_WAITS) ocl_atomic_waits_record(tally->records, has_passed);
  if (paths & SUB_GROUPS) ocl_sub_groups_record(tally->records, has_passed);
}

// `has_failed` comes in as the outcome on each rank alone, if there has been one.
static PetscErrorCode Run(const Check *check, bool spans_ranks, bool *has_failed, Tally *tally) {
  const char *reason = ReasonToSkip(check, spans_ranks, *has_failed, tally);
  const double start = MPI_Wtime();
  Verdict verdict;
  PetscFunctionBegin;
  PetscCall(ReportName(check, spans_ranks));
  if (reason) {
    PetscCall(ReportSkip(reason));
    tally->doubted |= check->tries;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  Record(check->tries, tally, false); // which stands if the driver crashes or hangs
  ReachVerdictOrEnd(check, spans_ranks ? PETSC_COMM_WORLD : PETSC_COMM_SELF, &tally->summary,
                    &verdict);
  PetscCall(ReportVerdict(check, &verdict, MPI_Wtime() - start));
  *has_failed = verdict.failed_ranks > 0;
  if (*has_failed) tally->doubted |= check->tries;
  tally->has_uneven_error |= verdict.erring_ranks > 0 && verdict.erring_ranks < PetscGlobalSize;
  if (*has_failed) tally->broken |= check->tests;
  ++*(*has_failed ? &tally->summary.failed : &tally->summary.passed);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CommandCheck(PETSC_UNUSED const char *const files[], int *status) {
  const char *directory = PluginOptionsGet()->cache_directory;
  Tally tally = {.summary.start = MPI_Wtime(), .records = *directory ? directory : NULL};
  SCRATCH_ARRAY(bool, has_failed);
  PetscFunctionBegin;
  SCOPED_OPTIONS(scope);
  scope.options.takeover = PETSC_FALSE; // the reference must be stock's
  // No wrong kernel is left there. And PoCL compiles every kernel twice to hand over a binary.
  scope.options.cache_directory[0] = '\0';
  PetscCall(ReportVersions());
  PetscCall(PluginDeviceStart());
  PetscCall(ReportDevices());
  PetscCall(Plan(&tally));
  PetscCall(PetscCalloc1(check_count, &has_failed));
  for (int i = 0; i < check_count; i++)
    if (Applies(&checks[i], &tally)) PetscCall(Run(&checks[i], false, &has_failed[i], &tally));
  Record(~tally.doubted, &tally, true);
  for (int i = 0; i < check_count && PetscGlobalSize > 1; i++)
    if (checks[i].spans_ranks) PetscCall(Run(&checks[i], true, &has_failed[i], &tally));
  PetscCall(ReportGroupLimits());
  PetscCall(CheckSummaryPrint(&tally.summary));
  if (tally.summary.failed) *status = STATUS_WRONG_RESULT;
  PetscFunctionReturn(PETSC_SUCCESS);
}
