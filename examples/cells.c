// A plain PETSc program that solves a pressure equation by finite volumes, as a code for two-phase
// flow does. A front, behind which the fluid is a thousand times as dense, moves along x, so each
// time step assembles new coefficients into the same pattern.
//
//   mpiexec -n 16 petsc-opencl run ./cells -n 128 -steps 4
#include <petscksp.h>

static const char help[] = "Solves for the pressure in a cube of -n cells a side, -steps times.\n";

enum { AXES = 3, STENCIL = 2 * AXES + 1 };

// The inverse of the density at a face.
static PetscReal Mobility(const PetscReal face[AXES], PetscReal front) {
  return face[0] + (PetscReal)0.3 * face[2] < front ? (PetscReal)1e-3 : 1;
}

// The pressure is fixed at the far wall along x, and nothing flows through the others.
static PetscErrorCode AddCell(Mat A, PetscInt side, PetscInt cell, PetscReal front) {
  const PetscInt at[AXES] = {cell % side, cell / side % side, cell / side / side};
  const PetscInt stride[AXES] = {1, side, side * side};
  PetscInt columns[STENCIL] = {cell}, count = 1;
  PetscScalar values[STENCIL] = {at[0] == side - 1 ? 2 : 0};
  PetscFunctionBeginUser;
  for (int axis = 0; axis < AXES; axis++) {
    for (int way = -1; way <= 1; way += 2) {
      if (at[axis] + way < 0 || at[axis] + way >= side) continue;
      PetscReal face[AXES] = {(PetscReal)at[0], (PetscReal)at[1], (PetscReal)at[2]};
      face[axis] += (PetscReal)way / 2;
      columns[count] = cell + way * stride[axis];
      values[count] = -Mobility(face, front);
      values[0] -= values[count++];
    }
  }
  PetscCall(MatSetValues(A, 1, &cell, count, columns, values, ADD_VALUES));
  PetscFunctionReturn(0);
}

static PetscErrorCode Assemble(Mat A, Vec b, PetscInt side, PetscInt step) {
  const PetscReal front = (PetscReal)((double)side * (0.2 + 0.04 * (double)step));
  PetscScalar *sources;
  PetscInt first, end;
  PetscFunctionBeginUser;
  if (step > 0) PetscCall(MatZeroEntries(A));
  PetscCall(VecGetOwnershipRange(b, &first, &end));
  PetscCall(VecGetArrayWrite(b, &sources));
  for (PetscInt cell = first; cell < end; cell++) {
    PetscCall(AddCell(A, side, cell, front));
    sources[cell - first] = (PetscReal)(cell / side % side + 1) - (PetscReal)(side - 1) / 2;
  }
  PetscCall(VecRestoreArrayWrite(b, &sources));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}

static PetscErrorCode RunSteps(Mat A, PetscInt side, PetscInt steps) {
  PetscInt iterations;
  PetscReal norm;
  Vec x, b;
  KSP ksp;
  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetType(ksp, KSPCG));
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  PetscCall(KSPSetFromOptions(ksp));
  for (PetscInt step = 0; step < steps; step++) {
    PetscCall(Assemble(A, b, side, step));
    PetscCall(KSPSetOperators(ksp, A, A));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(VecNorm(x, NORM_2, &norm));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                          "Step %" PetscInt_FMT ": %" PetscInt_FMT " iterations, |p| = %.4e\n",
                          step, iterations, (double)norm));
  }
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv) {
  PetscInt side = 40, steps = 5;
  Mat A;
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-n", &side, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-steps", &steps, NULL));
  const PetscInt cells = side * side * side;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, cells, cells, STENCIL, NULL,
                         STENCIL, NULL, &A));
  PetscCall(RunSteps(A, side, steps));
  PetscCall(MatDestroy(&A));
  PetscCall(PetscFinalize());
  return 0;
}
