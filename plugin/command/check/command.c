// petsc-opencl check. Each rank first checks its own device alone, so that an error on one leaves
// no other waiting. Checks that span the ranks come last.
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
} Tally;

// So that the check passes under the option that it advised.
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
  if (check->needs & tally->broken & SCAN) return "it relies on the scan";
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

static int PlannedChecks(void) {
  int count = check_count;
  for (int i = 0; i < check_count && PetscGlobalSize > 1; i++) count += checks[i].spans_ranks;
  return count;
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
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  ReachVerdictOrEnd(check, spans_ranks ? PETSC_COMM_WORLD : PETSC_COMM_SELF, &tally->summary,
                    &verdict);
  PetscCall(ReportVerdict(check, &verdict, MPI_Wtime() - start));
  *has_failed = verdict.failed_ranks > 0;
  tally->has_uneven_error |= verdict.erring_ranks > 0 && verdict.erring_ranks < PetscGlobalSize;
  if (*has_failed) tally->broken |= check->tests;
  ++*(*has_failed ? &tally->summary.failed : &tally->summary.passed);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CommandCheck(PETSC_UNUSED const char *const files[], int *status) {
  Tally tally = {.summary = {.planned = PlannedChecks(), .start = MPI_Wtime()}};
  SCRATCH_ARRAY(bool, has_failed);
  PetscFunctionBegin;
  SCOPED_OPTIONS(scope);
  scope.options.takeover = PETSC_FALSE; // the reference must be stock's
  // No wrong kernel is left there. And PoCL compiles every kernel twice to hand over a binary.
  scope.options.cache_directory[0] = '\0';
  PetscCall(ReportVersions());
  PetscCall(PluginDeviceStart());
  PetscCall(ReportDevices());
  PetscCall(PetscCalloc1(check_count, &has_failed));
  for (int i = 0; i < check_count; i++) PetscCall(Run(&checks[i], false, &has_failed[i], &tally));
  for (int i = 0; i < check_count && PetscGlobalSize > 1; i++)
    if (checks[i].spans_ranks) PetscCall(Run(&checks[i], true, &has_failed[i], &tally));
  PetscCall(CheckSummaryPrint(&tally.summary));
  if (tally.summary.failed) *status = STATUS_WRONG_RESULT;
  PetscFunctionReturn(PETSC_SUCCESS);
}
