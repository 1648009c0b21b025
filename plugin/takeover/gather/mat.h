// A matrix's products and SOR sweeps in a gathered stretch. They run on the leaders if the matrix
// can be gathered, and otherwise on all ranks, with the vectors brought home.
#ifndef PETSCOPENCL_GATHER_MAT_H
#define PETSCOPENCL_GATHER_MAT_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Collective. Diverts those operations until the stretch ends. The matrix may be of any type, or
// NULL.
PetscErrorCode MatDivert(Mat A);

#endif
