// The benchmark's classes of matrices. All but GRAPH and ELASTICITY are Laplacians with random
// weights, so that no kernel gains from repeated coefficients. All but GRAPH are symmetric positive
// definite. No matrix depends on the number of ranks.
#ifndef PETSCOPENCL_PROBLEMS_MATRICES_H
#define PETSCOPENCL_PROBLEMS_MATRICES_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>
#include <stdint.h>

typedef enum {
  SEVEN_POINT,        // on a cubic grid
  TWENTY_SEVEN_POINT, // on a cubic grid
  BLOCK,              // 27 points, with three unknowns at each node
  MESH,               // a random part of the 27 points, numbered as an unstructured mesh might be
  GRAPH,              // row lengths and the popularity of columns follow power laws
  ANISOTROPIC,        // 7 points, with weights a thousand times smaller along two axes
  JUMPS,              // 7 points, on a chequerboard of 5^3 cells whose weights differ by a million
  ELASTICITY,         // see elasticity.h
  FIVE_POINT,         // on a square grid
  MATRIX_CLASSES
} MatrixClass;

// The names that -matrices takes, and that the benchmark prints.
extern const char *const matrix_class_names[MATRIX_CLASSES];

// Creates a stock AIJ matrix of about `rows` rows, or of the class's standard size if that is 0.
// The caller must destroy it. Collective on `comm`.
PetscErrorCode MatrixClassCreate(MPI_Comm comm, MatrixClass which, PetscInt rows, Mat *A);

// Returns a number in [0, 1) that looks random, and is the same for the same arguments.
double RandomAt(uint64_t a, uint64_t b);

#endif
