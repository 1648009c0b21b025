// Our Mat is a stock AIJ matrix with a few other operations, and a mirror on the device.
//
// Across ranks, the diagonal block is a matrix of ours, so that block preconditioners share its
// mirror. The off-diagonal block stays stock, as PETSc only ever gives it host vectors.
#ifndef PETSCOPENCL_MAT_STATE_H
#define PETSCOPENCL_MAT_STATE_H

#include "mpi/multiply.h"
#include "plugin/mat/mat.h"
#include "plugin/mat/mirror.h"

#include <petsc/private/matimpl.h>

// The sequential or the MPI type.
typedef struct {
  MatType stock_name, name;
  PetscErrorCode (*create_stock)(Mat);
  PetscErrorCode (*destroy)(Mat);
  struct _MatOps stock;
  PetscErrorCode (*stock_retrieve_values)(Mat);
} MatFamily;

extern MatFamily mat_seq_family, mat_mpi_family;

typedef struct {
  MatMirror mirror; // the whole of a sequential matrix, or the off-diagonal block
  Halo *halo;
  PatternKey halo_key;
  PetscObjectState state; // of the MPI matrix, which a program may raise by hand
  int host_vector_products;
} MatState;

MatFamily *MatFamilyOf(Mat A);
bool MatIsOpenCL(Mat A);

// Turns a stock matrix into ours, and back, in place.
PetscErrorCode MatOpenCLAttach(Mat A);
PetscErrorCode MatOpenCLDetach(Mat A);
PetscErrorCode MatAttachDiagonalBlock(Mat A);

// Made on first use, and again after PETSc has replaced the matrix's insides.
PetscErrorCode MatStateGet(Mat A, MatState **state);

// Brings the device up to date. The first is not collective, and leaves the halo out.
PetscErrorCode MatGetDeviceDiagonalBlock(Mat A, ocl_matrix **block);
PetscErrorCode MatGetDeviceRows(Mat A, DistributedRows *rows);

// Each file installs its own operations, and composes or removes its own functions.
void MatInstallMultiply(MatOps ops);
void MatInstallView(MatOps ops);
void MatInstallConversions(MatOps ops);
PetscErrorCode MatComposeConversions(Mat A, const MatFamily *family, bool present);
PetscErrorCode MatComposeProducts(Mat A, bool present);

#endif
