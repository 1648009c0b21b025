#ifndef PETSCOPENCL_TOOL_MATRIX_COPY_H
#define PETSCOPENCL_TOOL_MATRIX_COPY_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Assembles a copy of an AIJ matrix in another type as a program would: it preallocates, and
// inserts row by row. The type in the options database wins if `from_options` is set.
PetscErrorCode MatAssembleCopy(Mat source, MatType type, bool from_options, Mat *copy);

// Inserts this rank's rows from `first` up to `end`, and assembles.
PetscErrorCode MatInsertRows(Mat source, PetscInt first, PetscInt end, Mat copy);

#endif
