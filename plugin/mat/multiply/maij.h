// A DMDA interpolates several unknowns a node with a MAIJ matrix, which applies one AIJ matrix to
// each of them. On the device, an AIJ matrix with all of its entries takes its place.
#ifndef PETSCOPENCL_MAT_MULTIPLY_MAIJ_H
#define PETSCOPENCL_MAT_MULTIPLY_MAIJ_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Collective. A MAIJ matrix over one that works on the device gets such a twin, which it keeps and
// multiplies with from then on. Any other matrix stands for itself. The result is not referenced.
PetscErrorCode MatGetExpandedTwin(Mat A, Mat *expanded);

#endif
