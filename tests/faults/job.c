// Runs the workload as a program does that checks with PetscCall(), and prints its results.
//   -fail KIND -at N [-on_rank R]   every such call from the Nth on fails, on one rank or on all
//   -type TYPE                      of the matrix; aijopencl by default
//   -split                          the odd and the even ranks each run their own
//   -twice                          PETSc is initialized and finalized twice
#include "plugin/petsc/compat.h"
#include "plugin/petscopencl.h"
#include "tests/faults/layer.h"
#include "tests/faults/workload.h"

static PetscInt failing_kind, calls_left;

static bool FailsFromNowOn(call_kind kind) {
  return (PetscInt)kind == failing_kind && __atomic_sub_fetch(&calls_left, 1, __ATOMIC_RELAXED) < 0;
}

static PetscErrorCode ArmFault(void) {
  PetscInt rank = PetscGlobalRank;
  PetscBool fails;
  PetscFunctionBegin;
  PetscCall(
      PetscOptionsGetEList(NULL, NULL, "-fail", call_names, CALL_KINDS, &failing_kind, &fails));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-at", &calls_left, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-on_rank", &rank, NULL));
  if (fails && rank == PetscGlobalRank) layer.fails = FailsFromNowOn;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(PetscBool *is_twice) {
  char type[32] = MATAIJOPENCL;
  Workload work = {0};
  PetscBool splits;
  MPI_Comm comm;
  PetscFunctionBegin;
  PetscCall(PetscOpenCLInitializePackage());
  PetscCall(PetscOptionsHasName(NULL, NULL, "-twice", is_twice));
  PetscCall(PetscOptionsHasName(NULL, NULL, "-split", &splits));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-type", type, sizeof type, NULL));
  PetscCall(ArmFault());
  PetscCallMPI(MPI_Comm_split(PETSC_COMM_WORLD, splits ? PetscGlobalRank % 2 : 0, 0, &comm));
  PetscCall(WorkloadRun(comm, type, &work));
  PetscCall(PetscPrintf(comm, "results: %.3g %.3g %.3g %.3g\n", (double)work.results[0],
                        (double)work.results[1], (double)work.results[2], (double)work.results[3]));
  PetscCall(WorkloadDestroy(&work));
  PetscCallMPI(MPI_Comm_free(&comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv) {
  PetscBool is_twice = PETSC_FALSE;
  if (MPI_Init(&argc, &argv) != MPI_SUCCESS) return 1;
  for (int round = 0; round <= (int)is_twice; round++) {
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(Run(&is_twice));
    PetscCall(PetscFinalize());
    (void)printf("OpenCL objects left: %ld\n", layer.live_objects);
  }
  return MPI_Finalize();
}
