// A private sequential aijopencl matrix whose rows are on the device alone.
//
// Its products, SOR and factors fetch the host's arrays if they need them. Before any other
// operation, its owner must call MatStoreGetHost(). Nothing may change it on the host.
#ifndef PETSCOPENCL_MAT_ASSEMBLY_DEVICE_ONLY_H
#define PETSCOPENCL_MAT_ASSEMBLY_DEVICE_ONLY_H

#include "kernels/sparse/csr.h"
#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Makes a matrix that has no entries yet take over those rows. It then counts as assembled.
PetscErrorCode MatDeviceOnlyTakeRows(Mat A, ocl_csr *csr);

// Whether a matrix of any type is one of these.
PetscErrorCode MatIsDeviceOnly(Mat A, bool *is_device_only);

// Gives the buffer for new values, which stays the matrix's. Until they are restored, the matrix
// has no valid copy.
PetscErrorCode MatDeviceOnlyGetValues(Mat A, ocl_buffer *values);

// Makes what has been written to that buffer the matrix's values, and raises its state.
PetscErrorCode MatDeviceOnlyRestoreValues(Mat A);

#endif
