// A SLEPc eigensolve. SLEPc knows Vec types by name, so it needs takeover and not our own types:
//
//   mpiexec -n 2 petsc-opencl run ./eigenvalue
#include <slepceps.h>

// A chain whose one heavy node gives a largest eigenvalue well apart from the rest.
static PetscErrorCode CreateChain(PetscInt n, Mat *A) {
  PetscInt first, end;
  PetscFunctionBeginUser;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, n, n, 3, NULL, 1, NULL, A));
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  for (PetscInt i = first; i < end; i++) {
    const PetscInt columns[] = {i - 1, i, i + 1 < n ? i + 1 : -1};
    const PetscScalar values[] = {-1, i == n / 2 ? 3 : 2, -1};
    PetscCall(MatSetValues(*A, 1, &i, 3, columns, values, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv) {
  PetscInt iterations;
  PetscScalar largest;
  Mat A;
  EPS eps;
  PetscCall(SlepcInitialize(&argc, &argv, NULL, NULL));
  PetscCall(CreateChain(40000, &A));
  PetscCall(EPSCreate(PETSC_COMM_WORLD, &eps));
  PetscCall(EPSSetOperators(eps, A, NULL));
  PetscCall(EPSSetProblemType(eps, EPS_HEP));
  PetscCall(EPSSetFromOptions(eps));
  PetscCall(EPSSolve(eps));
  PetscCall(EPSGetIterationNumber(eps, &iterations));
  PetscCall(EPSGetEigenvalue(eps, 0, &largest, NULL));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "iterations: %" PetscInt_FMT ", result: %.9e\n",
                        iterations, (double)PetscRealPart(largest)));
  PetscCall(EPSDestroy(&eps));
  PetscCall(MatDestroy(&A));
  PetscCall(SlepcFinalize());
  return 0;
}
