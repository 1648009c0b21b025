// A program that is linked with the library, and names its types in the source.
#include <petscopencl.h>
#include <petscvec.h>

int main(int argc, char **argv) {
  PetscReal norm;
  Vec x;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOpenCLInitializePackage());
  PetscCall(VecCreate(PETSC_COMM_WORLD, &x));
  PetscCall(VecSetSizes(x, PETSC_DECIDE, 10000));
  PetscCall(VecSetType(x, VECOPENCL));
  PetscCall(VecShift(x, 3));
  PetscCall(VecNorm(x, NORM_2, &norm));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "The norm is %g\n", (double)norm));
  PetscCall(VecDestroy(&x));
  PetscCall(PetscFinalize());
  return 0;
}
