// The dense types: stock dense matrices whose products with a Vec use a mirror on the device.
#ifndef PETSCOPENCL_DENSE_H
#define PETSCOPENCL_DENSE_H

#include "kernels/dense/dense.h"
#include "mpi/multiply.h"
#include "plugin/petsc/compat.h"

#include <petscmat.h>

PetscErrorCode MatDenseOpenCLRegister(void);

// Of a matrix of any type: whether it is sequential, dense and ours.
bool MatIsDenseOpenCL(Mat A);

// Of any sequential dense matrix. Uploads its values if they have changed.
PetscErrorCode MatGetDeviceDense(Mat A, ocl_dense *dense);
// Outdates the mirror if the state of the MPI matrix that it is part of has risen.
PetscErrorCode MatFollowOwnerOfDense(Mat A, PetscObjectState state);
PetscErrorCode MatDropDeviceDense(Mat A);

// With what ocl_dense_invert() gave, on a rank's own entries.
PetscErrorCode DenseApplyInverse(ocl_buffer inverse, ProductForm form, Vec b, Vec x);

#endif
