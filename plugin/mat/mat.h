// What the rest of the plugin needs of the Mat types.
#ifndef PETSCOPENCL_MAT_H
#define PETSCOPENCL_MAT_H

#include "kernels/sparse/csr.h"
#include "plugin/petsc/compat.h"

#include <petscmat.h>

PetscErrorCode MatOpenCLRegister(void);

// Declares a Mat that is destroyed when it goes out of scope, on an early return too.
static inline void MatRelease(Mat *A) {
  (void)MatDestroy(A);
}
#define SCRATCH_MAT(name) __attribute__((cleanup(MatRelease))) Mat name = NULL

// Of a matrix of any type: whether it is aijopencl.
bool MatHasOurName(Mat A);

// Lets PETSc find the products of a matrix with a name of ours.
PetscErrorCode MatComposeProducts(Mat A, bool present);

// Collective. A MAIJ matrix over one that works on the device gets a twin with all its entries,
// which it keeps and multiplies with from then on. Any other matrix stands for itself.
PetscErrorCode MatGetExpandedTwin(Mat A, Mat *expanded);

// Follows the creation of a stock AIJ or BAIJ matrix.
PetscErrorCode MatTakeOver(PetscObject object);

// After several products of a named matrix with host vectors, warns once of the missing option.
PetscErrorCode MatNoteHostVectors(Mat A, PetscInt products);

// Both take a matrix of any type, and are collective.
PetscErrorCode MatBelongsOnDevice(Mat A, bool *belongs);
// A matrix that wraps a program's arrays may change unseen, except between these two calls.
PetscErrorCode MatHoldStill(Mat A, bool begins);

// Puts a sequential matrix that we took over on the device, whatever its size.
PetscErrorCode MatPlaceOnDevice(Mat A);

// Collective. The current values of a rank's diagonal block, even of one that wraps a program's
// arrays. NULL if the matrix does not belong on the device.
PetscErrorCode MatGetDeviceCSR(Mat A, const ocl_csr **csr);

// Defines the operations `Name` and `AddName` from multiply(A, ..., x, addend, z), whose addend may
// be NULL.
#define DEFINE_PRODUCTS(Name, AddName, multiply, ...)                                              \
  static PetscErrorCode Name(Mat A, Vec x, Vec z) {                                                \
    return multiply(A, __VA_ARGS__, x, NULL, z);                                                   \
  }                                                                                                \
  static PetscErrorCode AddName(Mat A, Vec x, Vec addend, Vec z) {                                 \
    return multiply(A, __VA_ARGS__, x, addend, z);                                                 \
  }

#endif
