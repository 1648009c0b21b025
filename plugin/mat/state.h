// Our Mat is a stock AIJ matrix with a few other operations, and a mirror on the device. It has
// one of our names, or under takeover the stock one.
//
// Across ranks, the diagonal block is a matrix of ours, so that block preconditioners share its
// mirror. The off-diagonal block is stock, as PETSc only ever gives it host vectors.
#ifndef PETSCOPENCL_MAT_STATE_H
#define PETSCOPENCL_MAT_STATE_H

#include "kernels/factor/sor.h"
#include "mpi/multiply.h"
#include "plugin/mat/mat.h"
#include "plugin/mat/mirror.h"

#include <petsc/private/matimpl.h>

// The sequential or the MPI type, of AIJ or BAIJ. BAIJ has no name of ours, and only multiplies.
typedef struct {
  MatType stock_name, name;
  bool is_mpi, is_blocked;
  PetscErrorCode (*create_stock)(Mat);
  struct _MatOps stock, ours;
  PetscErrorCode (*stock_retrieve_values)(Mat);
  PetscErrorCode (*stock_preallocate_coo)(Mat, PetscCount, PetscInt[], PetscInt[]);
  PetscErrorCode (*stock_set_values_coo)(Mat, const PetscScalar[], InsertMode);
} MatFamily;

// What MatSOR() keeps: the first part in a sequential matrix, and the vectors in an MPI one.
typedef struct {
  ocl_sor sor;
  uint64_t pattern_stamp, values_stamp;
  PetscInt nodes;
  bool is_good;
  Vec work[2];
} Relaxation;

// It is composed with the matrix, because `spptr` belongs to the other subclasses of AIJ, which
// may be built on a matrix that we took over.
typedef struct {
  PetscObjectId owner;
  MatMirror mirror; // the whole of a sequential matrix, or the off-diagonal block
  Halo *halo;
  PatternKey halo_key;
  PetscObjectState state; // of the MPI matrix, which a program may raise by hand
  PetscInt host_vector_products;
  Relaxation relaxation;

  bool is_placed;     // on the device, for good
  bool was_converted; // from a stock matrix, in place
  bool wraps_arrays;  // of the program's, as of `wraps_key`
  PatternKey wraps_key;
  int holds;
  bool ignores_foreign_rows; // MAT_IGNORE_OFF_PROC_ENTRIES, which PETSc does not give back
} MatOpenCLState;

// Of a matrix that is AIJ, BAIJ or a subclass. One that was built on ours may have any name, so
// each operation has a sequential and an MPI function, which use the second.
MatFamily *MatFamilyOf(Mat A);
MatFamily *MatFamilyLike(Mat A, bool is_mpi);

// Of a matrix of any type.
bool MatIsOpenCL(Mat A);

// Turns a stock matrix into ours, and back, in place.
PetscErrorCode MatOpenCLAttach(Mat A, bool takes_our_name);
PetscErrorCode MatOpenCLDetach(Mat A);
// Detaches the diagonal block too.
PetscErrorCode MatReturnToHost(Mat A);

// Made on first use, and again after PETSc has replaced the matrix's insides.
PetscErrorCode MatOpenCLStateGet(Mat A, MatOpenCLState **state);
PetscErrorCode MatOpenCLStateDrop(Mat A);
// NULL if it has not been made.
PetscErrorCode MatOpenCLStateFind(Mat A, MatOpenCLState **state);

// Collective. Whether an operation that is called now runs there.
PetscErrorCode MatRunsOnDevice(Mat A, bool *runs);

// Both are NULL if it is sequential.
PetscErrorCode MatGetBlocks(Mat A, Mat *diagonal, Mat *off_diagonal);
// The global column of each of the off-diagonal block's, to be freed.
PetscErrorCode MatCreateGhostList(Mat A, PetscInt *ghosts[]);

// Gives the blocks of an MPI matrix of ours their types.
PetscErrorCode MatSettleBlocks(Mat A);

// What changes on all ranks together when a matrix's pattern does, or its ghosts.
PetscErrorCode MatGetPatternKey(Mat A, PatternKey *key);

// Outdates both mirrors of an MPI matrix if its own state has risen.
PetscErrorCode MatFollowOwnState(Mat A);

// Brings the device up to date. The first is not collective, and leaves the halo out.
PetscErrorCode MatGetDeviceDiagonalBlock(Mat A, ocl_matrix **block);
PetscErrorCode MatGetDeviceRows(Mat A, DistributedRows *rows);
// Even of a matrix that wraps a program's arrays.
PetscErrorCode MatGetCurrentRows(Mat A, DistributedRows *rows);

// z = form(A) x + addend, for any matrix that has these rows. `addend` may be NULL.
PetscErrorCode MatMultiplyRows(Mat A, DistributedRows rows, ProductForm form, Vec x, Vec addend,
                               Vec z);

// Each file installs its own operations, and composes or removes its own functions.
#define OF_FAMILY(Name) (is_mpi ? Name##_MPIAIJOpenCL : Name##_SeqAIJOpenCL)
void MatInstallMultiply(MatOps ops, bool is_mpi);
void MatInstallTranspose(MatOps ops, bool is_mpi);
void MatInstallAXPY(MatOps ops, bool is_mpi);
void MatInstallProducts(MatOps ops);
void MatInstallSOR(MatOps ops, bool is_mpi);
void MatInstallCOO(MatOps ops, bool is_mpi);
void MatInstallBlockCare(MatOps ops);
void MatInstallView(MatOps ops);
void MatInstallConversions(MatOps ops);
PetscErrorCode MatComposeConversions(Mat A, const MatFamily *family, bool present);
PetscErrorCode MatComposeSparseProducts(Mat A, const MatFamily *family, bool present);
PetscErrorCode MatComposeCOO(Mat A);

// Sequential BAIJ chooses its products by the block size, when it is preallocated. These follow
// that, and put the products that it chose last into a table.
PetscErrorCode MatWatchBlockedProducts(Mat A);
PetscErrorCode MatGetBlockedProducts(Mat A, MatOps ops);

#endif
