// The one owner of validity for matrices: sparse, BAIJ and dense ones, and factors.
//
// Every matrix has a store, which is made when it is first needed. The store knows the version of
// what the matrix holds, and which version its device copy has. It learns of a change on the host
// from PETSc's object states, from the hooks of mat_watch.h where PETSc raises none, from the
// pointers that are open, and as a last net from a sample of the arrays.
//
// No function here is collective unless it says so.
#ifndef PETSCOPENCL_RESIDENCY_MAT_STORE_H
#define PETSCOPENCL_RESIDENCY_MAT_STORE_H

#include "kernels/dense/dense.h"
#include "mpi/multiply.h"
#include "plugin/petsc/mat_states.h"
#include "plugin/residency/store_terms.h"

// Sets the policy of a sequential matrix to one of the two in which the host's arrays are valid.
PetscErrorCode MatStoreSetPolicy(Mat block, MatStorePolicy policy);

// The policy of a sequential matrix of any type.
PetscErrorCode MatStoreGetPolicy(Mat block, MatStorePolicy *policy);

// Frees what the store holds on the device. The next use uploads the matrix again.
PetscErrorCode MatStoreDropDevice(Mat A);

// Frees only the copy in single precision, which the next product that needs it makes again.
PetscErrorCode MatStoreDropRoundedValues(Mat A);

// Destroys the store of a matrix that loses its type or its insides.
PetscErrorCode MatStoreDestroy(Mat A);

// Versions.

// Looks for changes, and gives the versions of an assembled matrix.
PetscErrorCode MatStoreGetVersions(Mat A, MatVersions *versions);

// Collective. Whether the matrix has had such a change on any rank since it had those versions.
// Whoever would rebuild a parallel object after a change must ask in this way.
PetscErrorCode MatStoreHasChanged(Mat A, MatChange change, MatVersions since, bool *has_changed);

// Tells the store of a change for which PETSc raises no state. It raises none either, as that would
// set preconditioners up again where stock does not.
PetscErrorCode MatStoreHostChanged(Mat A, MatChange change);

// Tells the store that the pattern of a sequential matrix may have been overwritten in place. It
// compares a fingerprint of the whole pattern with the last one that it took.
PetscErrorCode MatStoreVerifyPattern(Mat block);

// Follows the assembly of a sequential matrix that MatSetValues() has filled. Its nonzero state is
// trusted, but a new pattern gets its fingerprint now, for later comparisons.
PetscErrorCode MatStoreNoteInsertions(Mat block);

// Passes a rise of an MPI matrix's own state on to its blocks, before one is used by itself.
PetscErrorCode MatStoreUpdateBlocks(Mat A);

// Reading on the device. What these give stays the store's.

// Collective. This rank's rows of an AIJ or BAIJ matrix, and their halo. With OCL_READ they are
// current. With OCL_WRITE only the pattern is, and MatStoreGetValues() must follow.
PetscErrorCode MatStoreGetDevice(Mat A, ocl_access access, DistributedRows *rows);

// The current diagonal block alone, and the versions of that block, which may be NULL.
PetscErrorCode MatStoreGetDeviceBlock(Mat A, ocl_matrix **block, MatVersions *versions);

// The current values of a sequential dense matrix.
PetscErrorCode MatStoreGetDeviceDense(Mat A, ocl_dense *dense);

// Writing on the device, for AIJ matrices.

// The store of a sequential matrix takes over a pattern that was made on the device, and has just
// been written to the host.
PetscErrorCode MatStoreTakePattern(Mat block, ocl_csr *csr);

// The buffers for the values of the diagonal and the off-diagonal block, in the host's order. With
// OCL_READ_WRITE they hold the current values. After a failure before MatStoreRestoreValues(), the
// host's values are still the valid ones.
PetscErrorCode MatStoreGetValues(Mat A, ocl_access access, ocl_buffer values[2]);

// Makes what has been written to those buffers the matrix's values, and writes them through.
PetscErrorCode MatStoreRestoreValues(Mat A);

// Collective. Keeps the device copy valid through an epilogue of PETSc's that is about to run.
PetscErrorCode MatStoreExpect(Mat A, MatEpilogue epilogue);

// Matrices that live on the device alone. The store says which copy is valid. A factor's owner
// holds the device's data itself.

// Gives a sequential matrix the policy MAT_STORE_DEVICE_ONLY. `fetch` makes its host copy on
// demand.
PetscErrorCode MatStoreKeepOnDevice(Mat A, MatHostFetcher *fetch);

// Announces new values. Neither copy is valid until one has been filled with them.
PetscErrorCode MatStoreOutdate(Mat A);

// Makes the device's copy valid, after the caller has written those values there.
PetscErrorCode MatStoreDeviceFilled(Mat A);

// Makes the host copy valid, unless it is. For OCL_READ_WRITE, it then is the only valid one.
PetscErrorCode MatStoreGetHost(Mat A, ocl_access access);

typedef struct {
  bool host, device;
} MatValidCopies;

// Tells which copies are valid. Both are false for a matrix with another policy.
PetscErrorCode MatStoreGetValidCopies(Mat A, MatValidCopies *valid);

#endif
