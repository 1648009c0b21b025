// Sorts keys on the device, and finds where each one came from.
#include <petscopencl.h>

int main(int argc, char **argv) {
  double keys[] = {1, -2.5, 7, 1, 0.25};
  int places[] = {0, 1, 2, 3, 4};
  const int count = sizeof keys / sizeof *keys;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOpenCLInitializePackage());
  PetscCall(PetscOpenCLSort(count, PETSC_OPENCL_KEY_DOUBLE, keys, sizeof *places, places, 0,
                            PETSC_DEFAULT));
  for (int i = 0; i < count; i++) printf("%g was at %d\n", keys[i], places[i]);
  PetscCall(PetscFinalize());
  return 0;
}
