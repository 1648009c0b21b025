// Copies of a stock matrix in other types, made through the calls that a program would use.
#ifndef PETSCOPENCL_TOOL_MATRIX_COPY_H
#define PETSCOPENCL_TOOL_MATRIX_COPY_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Assembles a copy of an AIJ matrix in another type as a program would: it preallocates, and
// inserts row by row. The type in the options database wins if `from_options` is set. The caller
// must destroy the copy. Collective.
PetscErrorCode MatAssembleCopy(Mat source, MatType type, bool from_options, Mat *copy);

// Inserts this rank's rows of `source`, from `first` up to `end`, into `copy`, and assembles that.
// Collective.
PetscErrorCode MatInsertRows(Mat source, PetscInt first, PetscInt end, Mat copy);

#endif
