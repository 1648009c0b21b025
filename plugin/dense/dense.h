// The dense types: stock dense matrices that keep their columns on the device, and whose products
// with a Vec run there. Across ranks, stock gathers x on the host and multiplies by the rank's own
// rows, which are a sequential matrix with our products.
#ifndef PETSCOPENCL_DENSE_DENSE_H
#define PETSCOPENCL_DENSE_DENSE_H

#include "mpi/multiply.h"
#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Registers denseopencl and its sequential and MPI types. Not collective.
PetscErrorCode MatDenseOpenCLRegister(void);

// Whether a matrix of any type is sequential, dense and ours.
bool MatIsDenseOpenCL(Mat A);

// x = form(A^-1) b on a rank's own entries, with the inverse that ocl_dense_invert() gave.
PetscErrorCode DenseApplyInverse(ocl_buffer inverse, ProductForm form, Vec b, Vec x);

#endif
