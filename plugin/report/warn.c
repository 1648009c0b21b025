#include "plugin/report/warn.h"

#include <limits.h>

enum { MESSAGE_SIZE = 768 };

static struct {
  bool was_printed;
  char message[MESSAGE_SIZE]; // empty until this rank has found it
} warnings[WARNING_KINDS];

static void Print(const char message[]) {
  if (PetscGlobalRank == 0)
    (void)fprintf(PETSC_STDERR, "petsc-opencl: %s\n", message);
  else
    (void)fprintf(PETSC_STDERR, "petsc-opencl: %s (rank %d)\n", message, PetscGlobalRank);
  (void)fflush(PETSC_STDERR);
}

PetscErrorCode PluginWarn(const char message[]) {
  if (PetscGlobalRank == 0) Print(message);
  return PETSC_SUCCESS;
}

PetscErrorCode PluginWarnOnce(WarningKind kind, bool speaks_for_others, const char message[]) {
  PetscFunctionBegin;
  if (*warnings[kind].message) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscStrncpy(warnings[kind].message, message, MESSAGE_SIZE));
  warnings[kind].was_printed = speaks_for_others;
  if (speaks_for_others) Print(message);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PluginWarnAbout(PetscObject object, WarningKind kind, const char message[]) {
  PetscMPIInt rank, size;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(PetscObjectComm(object), &rank));
  PetscCallMPI(MPI_Comm_size(PetscObjectComm(object), &size));
  PetscCall(PluginWarnOnce(kind, rank == 0 && (size > 1 || PetscGlobalRank == 0), message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool PluginHasFound(WarningKind kind) {
  return *warnings[kind].message != '\0';
}

PetscErrorCode PluginWarningsFinalize(void) {
  enum { PRINTED = -1, NOT_FOUND = INT_MAX };
  int speakers[WARNING_KINDS];
  PetscFunctionBegin;
  for (int kind = 0; kind < WARNING_KINDS; kind++) {
    speakers[kind] = *warnings[kind].message ? PetscGlobalRank : NOT_FOUND;
    if (warnings[kind].was_printed) speakers[kind] = PRINTED;
  }
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, speakers, WARNING_KINDS, MPI_INT, MPI_MIN, PETSC_COMM_WORLD));
  for (int kind = 0; kind < WARNING_KINDS; kind++)
    if (speakers[kind] == PetscGlobalRank) Print(warnings[kind].message);
  PetscCall(PetscMemzero(warnings, sizeof warnings));
  PetscFunctionReturn(PETSC_SUCCESS);
}
