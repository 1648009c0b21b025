// Makes a matrix and its blocks follow what placement has decided. Each function takes a matrix of
// any type, and one that is collective gives the same answer on all ranks.
#ifndef PETSCOPENCL_MAT_SETTLE_H
#define PETSCOPENCL_MAT_SETTLE_H

#include "kernels/sparse/csr.h"
#include "plugin/mat/family.h"

// Collective. Whether the matrix, which need not be assembled, has its place on the device.
PetscErrorCode MatBelongsOnDevice(Mat A, bool *belongs);

// Collective. Whether an operation that is called now can run there. An assembled matrix that does
// not belong there becomes a stock one for good.
PetscErrorCode MatRunsOnDevice(Mat A, bool *runs);

// Collective. The same, for an operation that passes over the entries only once, as a product with
// a vector does. If they are the program's and it may have changed them, an upload would cost more.
PetscErrorCode MatStreamsOnDevice(Mat A, bool *streams);

// Collective. The current values of this rank's diagonal block, which stay the matrix's. NULL if
// the matrix does not run on the device.
PetscErrorCode MatGetDeviceCSR(Mat A, const ocl_csr **csr);

// Gives the blocks of an MPI matrix of ours the types that its placement asks for. Not collective.
PetscErrorCode MatSettleBlocks(Mat A);

// Makes a matrix of ours a stock one, together with its blocks. Not collective.
PetscErrorCode MatReturnToHost(Mat A);

#endif
