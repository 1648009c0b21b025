#include "plugin/command/common/failure.h"

#include "plugin/petsc/allocation.h"

#include <time.h>

enum { SECONDS_FOR_OTHERS_TO_FAIL = 5 };

static const char prefix[] = "petsc-opencl: ";
static const char no_memory[] = "out of host memory"; // The kernels layer uses the same words.
static MPI_Comm comm;
static char message[2048];

static PetscErrorCode Remember(PETSC_UNUSED MPI_Comm where, PETSC_UNUSED int line,
                               const char *function, PETSC_UNUSED const char *file,
                               PetscErrorCode code, PetscErrorType type, const char *text,
                               PETSC_UNUSED void *context) {
  if (type != PETSC_ERROR_INITIAL) return code;
  if (ErrorIsOutOfMemory(code, function)) text = no_memory;
  if (!text) text = "failed";
  (void)snprintf(message, sizeof message, "%s%s\n",
                 strncmp(text, prefix, sizeof prefix - 1) ? prefix : "", text);
  return code;
}

PetscErrorCode FailureCatch(void) {
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_dup(PETSC_COMM_WORLD, &comm));
  PetscCall(PetscPushErrorHandler(Remember, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Returns whether the request has completed. A rank that has failed gives up after a few seconds,
// as the others may be waiting for it in another call.
static bool AwaitOthers(MPI_Request *request) {
  const double deadline = MPI_Wtime() + SECONDS_FOR_OTHERS_TO_FAIL;
  const struct timespec pause = {.tv_nsec = 1000000};
  int done = 0;
  while (MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done &&
         (!*message || MPI_Wtime() < deadline))
    nanosleep(&pause, NULL);
  return done;
}

bool FailureMeet(void) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(comm, &request);
  return AwaitOthers(&request);
}

void FailureTake(char text[], size_t size) {
  (void)snprintf(text, size, "%s", *message ? message + strlen(prefix) : "failed\n");
  *message = '\0';
}

bool FailureSettle(int *status) {
  int rank = 0, first_failed = INT_MAX;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_rank(comm, &rank);
  if (*message) first_failed = rank;
  MPI_Iallreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, comm, &request);
  if (!AwaitOthers(&request)) {
    (void)fputs(message, stderr);
    MPI_Abort(PETSC_COMM_WORLD, *status);
  }
  MPI_Allreduce(MPI_IN_PLACE, status, 1, MPI_INT, MPI_MAX, comm);
  MPI_Comm_free(&comm);
  if (first_failed == INT_MAX) return PetscPopErrorHandler() != PETSC_SUCCESS;
  if (rank == first_failed) (void)fputs(message, stderr);
  // PETSc cannot be finalized from the middle of a failed call.
  MPI_Finalize();
  return true;
}

bool FailureIsOutOfMemory(void) {
  return *message && !strncmp(message + strlen(prefix), no_memory, strlen(no_memory));
}

void FailureAdvise(const char advice[]) {
  const size_t used = strlen(message);
  (void)snprintf(message + used, sizeof message - used, "%s\n", advice);
}

PetscErrorCode FailureShare(MPI_Comm ranks, PetscErrorCode outcome) {
  int first_has_failed = outcome != PETSC_SUCCESS;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Bcast(&first_has_failed, 1, MPI_INT, 0, ranks));
  PetscCall(outcome);
  PetscCheck(!first_has_failed, PETSC_COMM_SELF, PETSC_ERR_FILE_UNEXPECTED,
             "the first rank failed with a file");
  PetscFunctionReturn(PETSC_SUCCESS);
}
