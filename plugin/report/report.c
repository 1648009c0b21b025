#include "plugin/report/report.h"

#include "kernels/runtime/runtime.h"
#include "plugin/report/formats.h"
#include "plugin/report/warn.h"

#include <errno.h>

static bool WriteFile(const RunSummary *summary, const char path[]) {
  FILE *file = fopen(path, "w");
  if (!file) return false;
  SummaryWriteJSON(summary, file);
  const bool has_failed = ferror(file);
  return fclose(file) == 0 && !has_failed;
}

// The run's results are out by now, so a file that cannot be written is no reason to fail.
static PetscErrorCode Write(const RunSummary *summary, const char json[]) {
  char warning[PETSC_MAX_PATH_LEN];
  PetscFunctionBegin;
  if (*json && strcmp(json, REPORT_JSON_ON_STDOUT) != 0) {
    if (WriteFile(summary, json)) PetscFunctionReturn(PETSC_SUCCESS);
    PetscCall(PetscSNPrintf(warning, sizeof warning,
                            "cannot write the report to %s (%s), so it goes to stdout", json,
                            strerror(errno)));
    PetscCall(PluginWarn(warning));
  }
  (*json ? SummaryWriteJSON : SummaryWriteText)(summary, PETSC_STDOUT);
  (void)fflush(PETSC_STDOUT);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Plain MPI, because PETSc has taken down its viewers and communicators by now.
PetscErrorCode PluginReport(ReportFacts facts, const char json[]) {
  SCRATCH_ARRAY(RunSummary, summary);
  MPI_Comm comm;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_dup(PETSC_COMM_WORLD, &comm));
  PetscCall(SummaryCreate(comm, facts, &summary));
  PetscCallMPI(MPI_Comm_free(&comm));
  if (summary) PetscCall(Write(summary, json));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Only the plain text on stdout gets the note, since other formats and files are read by programs.
PetscErrorCode PluginExplainLog(void) {
  char viewer[2] = "";
  PetscBool logs;
  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-log_view", viewer, sizeof viewer, &logs));
  if (logs && !*viewer && ocl_is_open() && !ocl.settings.synchronous && PetscGlobalRank == 0)
    (void)fputs("petsc-opencl: Vec operations and MatMult are deferred. Their launches count under "
                "OpenCLDeferred and their running under OpenCLWait, both within the event that "
                "needs a result. -opencl_synchronize times each event on its own.\n",
                PETSC_STDOUT);
  PetscFunctionReturn(PETSC_SUCCESS);
}
