#include "plugin/command/files/write.h"

#include "plugin/command/files/output.h"

static void PrintValues(FILE *file, const PetscScalar values[], PetscInt count) {
  for (PetscInt i = 0; i < count; i++) {
    (void)fprintf(file, "%.16e", (double)PetscRealPart(values[i]));
    if (PetscDefined(USE_COMPLEX))
      (void)fprintf(file, " %.16e", (double)PetscImaginaryPart(values[i]));
    (void)fputc('\n', file);
  }
}

// The first rank takes one rank's part at a time.
static PetscErrorCode PrintOthers(FILE *file, Vec x, PetscMPIInt tag) {
  const PetscInt *starts;
  PetscFunctionBegin;
  PetscCall(VecGetOwnershipRanges(x, &starts));
  for (int rank = 1; rank < PetscGlobalSize; rank++) {
    const PetscInt count = starts[rank + 1] - starts[rank];
    SCRATCH_ARRAY(PetscScalar, part);
    PetscCall(PetscMalloc1(count, &part));
    PetscCallMPI(MPI_Recv(part, (int)count, MPIU_SCALAR, rank, tag, PetscObjectComm((PetscObject)x),
                          MPI_STATUS_IGNORE));
    PrintValues(file, part, count);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PrintVector(FILE *file, const void *context) {
  Vec x = (Vec)context;
  const PetscScalar *values;
  PetscInt own, all;
  PetscMPIInt tag;
  PetscFunctionBegin;
  PetscCall(PetscObjectGetNewTag((PetscObject)x, &tag));
  PetscCall(VecGetLocalSize(x, &own));
  PetscCall(VecGetSize(x, &all));
  PetscCall(VecGetArrayRead(x, &values));
  if (file) {
    (void)fprintf(file, "%%%%MatrixMarket matrix array %s general\n%" PetscInt_FMT " 1\n",
                  PetscDefined(USE_COMPLEX) ? "complex" : "real", all);
    PrintValues(file, values, own);
    PetscCall(PrintOthers(file, x, tag));
  } else {
    PetscCallMPI(MPI_Ssend(values, (int)own, MPIU_SCALAR, 0, tag, PetscObjectComm((PetscObject)x)));
  }
  PetscCall(VecRestoreArrayRead(x, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VectorWrite(const char path[], Vec x) {
  return OutputWrite(path, PrintVector, x);
}
