// COO assembly of a Vec of ours, from values that are on the device.
#ifndef PETSCOPENCL_VEC_COO_H
#define PETSCOPENCL_VEC_COO_H

#include "mpi/assembly.h"

#include <petscvec.h>

// The analysis of the Vec's coordinates, which stays the Vec's. Fails if none have been set.
PetscErrorCode VecGetAssembly(Vec v, const Assembly **assembly);

// Collective. Inserts or adds one given value for each coordinate.
PetscErrorCode VecAssemble(Vec v, const Assembly *assembly, ocl_buffer given, InsertMode mode);

#endif
