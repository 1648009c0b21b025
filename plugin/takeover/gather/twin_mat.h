// The Mat that holds a group's rows on its leader.
#ifndef PETSCOPENCL_GATHER_TWIN_MAT_H
#define PETSCOPENCL_GATHER_TWIN_MAT_H

#include "kernels/sparse/csr.h"
#include "plugin/takeover/gather/local_rows.h"

#include <petscmat.h>

typedef struct {
  MPI_Comm comm;
  PetscInt rows, columns; // of this leader
} TwinShape;

// Collective on the shape's ranks. The twin takes over the device's rows as its diagonal block.
// With several ranks it also takes the arrays of `coupling`, which is otherwise NULL.
PetscErrorCode TwinMatCreate(TwinShape shape, ocl_csr *diagonal, LocalRows *coupling, Mat *twin);

// Collective. Gives the off-diagonal block of such a twin new values, in the same order.
PetscErrorCode TwinMatSetCoupling(Mat twin, const PetscScalar values[]);

#endif
