// What the rest of the plugin needs of the Mat types.
#ifndef PETSCOPENCL_MAT_H
#define PETSCOPENCL_MAT_H

#include "plugin/compat.h"

#include <petscmat.h>

PetscErrorCode MatOpenCLRegister(void);

// Follows the creation of a stock AIJ matrix.
PetscErrorCode MatTakeOver(PetscObject object);

// After several products of a named matrix with host vectors, warns once of the missing option.
PetscErrorCode MatNoteHostVectors(Mat A, PetscInt products);

// Both take a matrix of any type, and are collective.
PetscErrorCode MatBelongsOnDevice(Mat A, bool *belongs);
// A matrix that wraps a program's arrays may change unseen, except between these two calls.
PetscErrorCode MatHoldStill(Mat A, bool begins);

#endif
