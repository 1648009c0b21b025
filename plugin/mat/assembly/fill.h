// Fills an AIJ matrix from a list of coordinates on the device, and writes the result through to
// PETSc's host CSR. COO assembly, transposes, sums and products of matrices all end in this way.
#ifndef PETSCOPENCL_MAT_ASSEMBLY_FILL_H
#define PETSCOPENCL_MAT_ASSEMBLY_FILL_H

#include "mpi/assembly.h"
#include "plugin/mat/mat.h"

// How a value for each coordinate becomes the matrix's values.
typedef struct {
  Assembly assembly;          // none if the values are given in the matrix's own order
  size_t entries[2];          // of the diagonal and the off-diagonal block
  MatVersions source, result; // of a transpose, when it was last filled
} MatFill;

// Frees what the fill holds, and leaves it all zeros.
void MatFillRelease(MatFill *fill);

// Declares a fill that is released when it goes out of scope, on an early return too.
#define SCRATCH_FILL(name) __attribute__((cleanup(MatFillRelease))) MatFill name = {0}

// The layouts that the coordinates refer to.
AssemblyTarget MatAssemblyTarget(Mat A);

// Collective. Sorts the list, which is used up, and gives the pattern that it makes.
PetscErrorCode MatFillAnalyse(AssemblyTarget target, ocl_coo_list *list, MatFill *fill,
                              ocl_coo_pattern *pattern);

// Collective. Whether the fill's pattern has more than `entries` local entries, on any rank.
PetscErrorCode MatFillOutgrows(Mat A, const MatFill *fill, size_t entries, bool *outgrows);

// Collective. Gives the matrix the pattern, with zeros, and leaves it unassembled. If the matrix
// belongs on the device, its store takes over the pattern's diagonal block.
PetscErrorCode MatTakePattern(Mat A, ocl_coo_pattern *pattern);

// Collective. Sets or adds the given values. The matrix must be assembled next, and its device copy
// is current once it has been.
PetscErrorCode MatFillSetValues(Mat A, const MatFill *fill, ocl_buffer given, InsertMode mode);

// Collective. Inserts the values, and assembles.
PetscErrorCode MatFillAndAssemble(Mat A, const MatFill *fill, ocl_buffer given);

// A matrix keeps the fills that are used again.
typedef enum { FILL_OF_COO, FILL_OF_TRANSPOSE, FILL_KINDS } MatFillKind;

// Collective. Analyses the list, gives the matrix its pattern, and keeps the fill with the matrix.
PetscErrorCode MatFillCreate(Mat A, MatFillKind kind, AssemblyTarget target, ocl_coo_list *list);

// The fill of that kind, which stays the matrix's, or NULL if it has none.
PetscErrorCode MatFillGet(Mat A, MatFillKind kind, MatFill **fill);

// Gives a duplicate a reference to A's COO fill, so that it takes values for the same coordinates.
PetscErrorCode MatShareCOOFill(Mat A, Mat copy);

// Destroys the fills that the matrix keeps.
PetscErrorCode MatFillsDrop(Mat A);

// Collective. A takes the insides of the given matrix, which is destroyed. A keeps its name, its
// prefix and what the program has composed with it.
PetscErrorCode MatBecome(Mat A, Mat *given);

#endif
