// petsc-opencl check. Each rank first checks its own device alone, so that an error on one leaves
// no other waiting. Checks that span the ranks come last.
#include "plugin/command/check/report.h"
#include "plugin/command/common/commands.h"
#include "plugin/options.h"
#include "plugin/residency/device.h"

typedef struct {
  int passed, failed, skipped;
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
  return ReasonInOptions(check);
}

// `has_failed` comes in as the outcome on each rank alone, if there has been one.
static PetscErrorCode Run(const Check *check, bool spans_ranks, bool *has_failed, Tally *tally) {
  const char *reason = ReasonToSkip(check, spans_ranks, *has_failed, tally);
  const double start = MPI_Wtime();
  Verdict verdict;
  PetscFunctionBegin;
  PetscCall(ReportName(check, spans_ranks));
  if (reason) {
    tally->skipped++;
    PetscCall(ReportSkip(reason));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(VerdictReach(check, spans_ranks ? PETSC_COMM_WORLD : PETSC_COMM_SELF, &verdict));
  PetscCall(ReportVerdict(check, &verdict, MPI_Wtime() - start));
  *has_failed = verdict.failed_ranks > 0;
  tally->has_uneven_error |= verdict.erring_ranks > 0 && verdict.erring_ranks < PetscGlobalSize;
  ++*(*has_failed ? &tally->failed : &tally->passed);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CommandCheck(PETSC_UNUSED const char *const files[], int *status) {
  const double start = MPI_Wtime();
  Tally tally = {0};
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
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "\n%d passed, %d failed, %d skipped, in %.1f s\n",
                        tally.passed, tally.failed, tally.skipped, MPI_Wtime() - start));
  if (tally.failed) *status = STATUS_WRONG_RESULT;
  PetscFunctionReturn(PETSC_SUCCESS);
}
