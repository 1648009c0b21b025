// petsc-opencl solve: its options, and the order of its steps.
#include "plugin/command/solve/solve.h"

#include "plugin/command/common/commands.h"
#include "plugin/command/common/failure.h"
#include "plugin/command/common/progress.h"
#include "plugin/command/files/output.h"
#include "plugin/command/files/read.h"
#include "plugin/command/files/write.h"
#include "plugin/command/solve/distance.h"
#include "plugin/options.h"
#include "plugin/vec/create.h"

#include <unistd.h>

// A path is empty if it was not given.
typedef struct {
  char solution[PETSC_MAX_PATH_LEN], json[PETSC_MAX_PATH_LEN];
  PetscBool compares;
} Request;

static PetscErrorCode ReadOptions(Request *request) {
  PetscBool shows_progress = isatty(STDERR_FILENO) ? PETSC_TRUE : PETSC_FALSE, writes, has_json;
  PetscFunctionBegin;
  PetscOptionsBegin(PETSC_COMM_WORLD, NULL, "petsc-opencl solve options", NULL);
  PetscCall(PetscOptionsString("-o", "A file to write the solution to", NULL, request->solution,
                               request->solution, sizeof request->solution, &writes));
  PetscCall(PetscOptionsBool("-compare", "Solve on stock aij too", NULL, request->compares,
                             &request->compares, NULL));
  PetscCall(PetscOptionsString("-json", "A file to write the summary to, or - for stdout", NULL,
                               request->json, request->json, sizeof request->json, &has_json));
  PetscCall(PetscOptionsBool("-progress", "Show on stderr how long work goes", NULL, shows_progress,
                             &shows_progress, NULL));
  PetscOptionsEnd();
  PetscCheck(!writes || *request->solution, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-o needs the name of a file");
  if (has_json && !*request->json) request->json[0] = '-';
  PetscCheck(!writes || !*request->json || !OutputsCoincide(request->solution, request->json),
             PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "-o and --json both name %s", request->json);
  ProgressEnable(shows_progress && PetscGlobalRank == 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadSystem(const char *const files[], Mat *A, Vec *b, Summary *summary) {
  const double start = MPI_Wtime();
  PetscFunctionBegin;
  PetscCall(OperatorRead(PETSC_COMM_WORLD, files[0], A, b, &summary->entries));
  PetscCall(MatGetSize(*A, &summary->rows, NULL));
  PetscCall(MatGetBlockSize(*A, &summary->block_size));
  summary->right_side = *b ? files[0] : NULL;
  if (!*b) PetscCall(MatCreateVecs(*A, NULL, b));
  if (files[1]) summary->right_side = files[1];
  if (files[1]) PetscCall(VectorRead(files[1], *b));
  if (!summary->right_side) PetscCall(VecSet(*b, 1));
  summary->read_seconds = MPI_Wtime() - start;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The first solve also started the device and built its kernels, so it is timed again.
static PetscErrorCode Compare(Mat A, Vec b, Summary *summary, int *status) {
  SCRATCH_VEC(ours);
  SCRATCH_VEC(theirs);
  PetscFunctionBegin;
  PetscCall(SolveOnce(A, b, false, &ours, &summary->again, status));
  PetscCall(SolveOnce(A, b, true, &theirs, &summary->stock, status));
  PetscCall(RelativeDistance(ours, theirs, &summary->difference));
  summary->compares = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Report(const Request *request, const Summary *summary) {
  const bool stdout_is_taken = OutputIsStdout(request->json) || OutputIsStdout(request->solution);
  PetscFunctionBegin;
  if (!stdout_is_taken) PetscCall(SummaryPrint(summary));
  if (*request->json) PetscCall(OutputWrite(request->json, SummaryWriteJson, summary));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(const Request *request, Mat A, Vec b, Summary *summary, int *status) {
  Vec x;
  PetscFunctionBegin;
  PetscCall(SolveOnce(A, b, false, &x, &summary->outcome, status));
  const bool has_converged = summary->outcome.reason > 0;
  if (has_converged && *request->solution) PetscCall(VectorWrite(request->solution, x));
  PetscCall(VecDestroy(&x));
  if (request->compares) PetscCall(Compare(A, b, summary, status));
  PetscCall(Report(request, summary));
  PetscCall(Advise(A, b, &summary->outcome, *request->solution));
  if (!has_converged) *status = STATUS_NOT_CONVERGED;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(const Request *request, const char *const files[], int *status) {
  Summary summary = {0};
  Mat A = NULL;
  Vec b = NULL;
  PetscFunctionBegin;
  PetscErrorCode code = ReadSystem(files, &A, &b, &summary);
  const bool was_read = !code;
  if (was_read) code = Solve(request, A, b, &summary, status);
  if (FailureIsOutOfMemory()) {
    FailureAdvise(was_read ? "The system was read, but there is no room to solve it."
                           : "There is no room to read the system.");
    if (was_read) PetscCall(AdviseOnMemory());
    FailureAdvise(
        "Give the job more memory, or run it on more nodes: each rank keeps only its own rows.");
  }
  PetscCall(code);
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CommandSolve(const char *const files[], int *status) {
  Request request = {0};
  PetscBool helps;
  PetscFunctionBegin;
  PetscCall(ReadOptions(&request));
  PetscCall(PetscOptionsHasHelp(NULL, &helps));
  if (helps && !*files) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(*files, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "solve needs a matrix: petsc-opencl solve A [B] [-o X] [OPTION...]. Files go first, "
             "as an option takes the next word for its value");
  if (*request.solution) PetscCall(OutputCheck(request.solution, files));
  if (*request.json) PetscCall(OutputCheckJson(request.json, files));
  SCOPED_OPTIONS(scope);
  scope.options.takeover = PETSC_FALSE; // the stock matrix is the reference
  PetscCall(Run(&request, files, status));
  PetscFunctionReturn(PETSC_SUCCESS);
}
