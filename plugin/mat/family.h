// Our Mat is a stock AIJ or BAIJ matrix with a few other operations. It has one of our names, or
// under takeover the stock one. This is where it gets those operations, and where stock's are kept.
//
// Across ranks, the diagonal block is a matrix of ours, so that block preconditioners share its
// device copy. The off-diagonal block is stock, as PETSc only ever gives it host vectors.
#ifndef PETSCOPENCL_MAT_FAMILY_H
#define PETSCOPENCL_MAT_FAMILY_H

#include "plugin/petsc/mat_parts.h"

// The sequential or the MPI type, of AIJ or BAIJ. BAIJ has no name of ours, and only multiplies
// and relaxes.
typedef struct {
  MatType stock_name, name;
  bool is_mpi, is_blocked;
  PetscErrorCode (*create_stock)(Mat);
  struct _MatOps stock, ours;
  PetscErrorCode (*stock_preallocate_coo)(Mat, PetscCount, PetscInt[], PetscInt[]);
  PetscErrorCode (*stock_set_values_coo)(Mat, const PetscScalar[], InsertMode);
} MatFamily;

// What the operations' files add to a matrix. They include this file, so it gets their functions at
// registration.
typedef struct {
  void (*install)(MatFamily *family); // puts our operations in the place of stock's in `ours`
  PetscErrorCode (*attach)(Mat A);    // adds the rest to a matrix that has just become ours
  PetscErrorCode (*compose)(Mat A);   // composes the functions that PETSc looks up by type names
  PetscErrorCode (*detach)(Mat A);    // takes those away, and frees what the operations keep
} MatAdditions;

// Finds stock's creators, before takeover wraps them.
PetscErrorCode MatFamiliesRegister(MatAdditions given);

// The family of AIJ or BAIJ. Its operations are known once a matrix of it has become ours.
const MatFamily *MatFamilyGet(MatFormat format, bool is_mpi);

// The family of a matrix that is AIJ, BAIJ or a subclass.
const MatFamily *MatFamilyOf(Mat A);

// Whether a matrix of any type is aijopencl.
bool MatHasOurName(Mat A);

// Whether a matrix of any type has our operations. A subclass that was built on ours does not
// count.
bool MatIsOpenCL(Mat A);

// Turns a stock matrix into ours, in place. A matrix of another subclass is left alone.
PetscErrorCode MatOpenCLAttach(Mat A, bool takes_our_name);

// Turns a matrix of ours back into a stock one, in place, and leaves its blocks as they are. It
// does nothing to any other matrix.
PetscErrorCode MatOpenCLDetach(Mat A);

// Composes our functions with the matrix again. After MatHeaderMerge(), a matrix has its own
// operations, but the composed functions of the other.
PetscErrorCode MatOpenCLRecompose(Mat A);

// The operations that the matrix would have without us.
PetscErrorCode MatGetStockOperations(Mat A, MatOps ops);

// Declares a Mat that is destroyed when it goes out of scope, on an early return too.
static inline void MatRelease(Mat *A) {
  (void)MatDestroy(A);
}
#define SCRATCH_MAT(name) __attribute__((cleanup(MatRelease))) Mat name = NULL

#endif
