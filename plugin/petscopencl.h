/* petsc-opencl: Mat and Vec types for PETSc that compute on an OpenCL device. */
#ifndef PETSCOPENCL_H
#define PETSCOPENCL_H

#include <petscsys.h>

#define VECOPENCL "opencl"
#define VECSEQOPENCL "seqopencl"
#define VECMPIOPENCL "mpiopencl"

#define MATAIJOPENCL "aijopencl"
#define MATSEQAIJOPENCL "seqaijopencl"
#define MATMPIAIJOPENCL "mpiaijopencl"

/*@C
  PetscOpenCLInitializePackage - Registers the OpenCL types with PETSc

  Collective on `PETSC_COMM_WORLD`

  Notes:
  Call it after `PetscInitialize()` in a program that is linked with the library. A program that
  loads the library with `-dll_append` need not call it. Further calls do nothing, and
  `PetscFinalize()` undoes it. OpenCL starts only when the first object needs the device.

  Level: beginner

.seealso: `VECOPENCL`, `MATAIJOPENCL`
@*/
PETSC_EXTERN PetscErrorCode PetscOpenCLInitializePackage(void);

#endif
