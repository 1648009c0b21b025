// A plain PETSc program that knows nothing of OpenCL. Options alone move it to the device:
//
//   mpiexec -n 2 ./poisson -dll_append "$(petsc-opencl path)"
//       -dm_mat_type aijopencl -dm_vec_type opencl -ksp_type cg -pc_type jacobi
#include <petscdmda.h>
#include <petscksp.h>

static const char help[] = "Solves a 3-D Poisson problem whose solution is known.\n";

// The 7-point Laplacian. PETSc drops the neighbours that lie outside the grid.
static PetscErrorCode Assemble(DM grid, Mat A) {
  const PetscScalar stencil[] = {6, -1, -1, -1, -1, -1, -1};
  DMDALocalInfo own;
  PetscFunctionBeginUser;
  PetscCall(DMDAGetLocalInfo(grid, &own));
  for (PetscInt k = own.zs; k < own.zs + own.zm; k++) {
    for (PetscInt j = own.ys; j < own.ys + own.ym; j++) {
      for (PetscInt i = own.xs; i < own.xs + own.xm; i++) {
        const MatStencil points[] = {{k, j, i, 0},     {k, j, i - 1, 0}, {k, j, i + 1, 0},
                                     {k, j - 1, i, 0}, {k, j + 1, i, 0}, {k - 1, j, i, 0},
                                     {k + 1, j, i, 0}};
        PetscCall(MatSetValuesStencil(A, 1, points, 7, points, stencil, INSERT_VALUES));
      }
    }
  }
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}

// Solves for the b whose solution is all ones.
static PetscErrorCode Solve(Mat A, Vec x, Vec b) {
  PetscInt unknowns, iterations;
  PetscReal error;
  KSP ksp;
  PetscFunctionBeginUser;
  PetscCall(VecSet(x, 1));
  PetscCall(MatMult(A, x, b));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(VecGetSize(x, &unknowns));
  PetscCall(VecShift(x, -1));
  PetscCall(VecNorm(x, NORM_INFINITY, &error));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "Solved for %" PetscInt_FMT " unknowns in %" PetscInt_FMT
                        " iterations; the largest error is %.1e\n",
                        unknowns, iterations, (double)error));
  PetscCall(KSPDestroy(&ksp));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv) {
  const DMBoundaryType edge = DM_BOUNDARY_GHOSTED;
  DM grid;
  Mat A;
  Vec x, b;
  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(DMDACreate3d(PETSC_COMM_WORLD, edge, edge, edge, DMDA_STENCIL_STAR, 48, 48, 48,
                         PETSC_DECIDE, PETSC_DECIDE, PETSC_DECIDE, 1, 1, NULL, NULL, NULL, &grid));
  PetscCall(DMSetFromOptions(grid));
  PetscCall(DMSetUp(grid));
  PetscCall(DMCreateMatrix(grid, &A));
  PetscCall(DMCreateGlobalVector(grid, &x));
  PetscCall(VecDuplicate(x, &b));
  PetscCall(Assemble(grid, A));
  PetscCall(Solve(A, x, b));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&A));
  PetscCall(DMDestroy(&grid));
  PetscCall(PetscFinalize());
  return 0;
}
