// The hooks behind MatSeqAIJGetArray() and its kin, which PETSc's own GPU types use.
//
// They are fields of Mat_SeqAIJ, whose header is not installed and changes with the version. So we
// learn where they are by calling the public functions on a dummy of that structure, which holds
// one probe at a time. Checked against src/mat/impls/aij/seq/aij.c of 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_AIJ_HOOKS_H
#define PETSCOPENCL_PETSC_AIJ_HOOKS_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

typedef PetscErrorCode AIJArrayHook(Mat A, PetscScalar *values[]);
typedef PetscErrorCode AIJRowsHook(Mat A, const PetscInt *row_start[], const PetscInt *column[],
                                   PetscScalar *values[], PetscMemType *memory);

// Each takes the place of what the public function does with the array.
typedef struct {
  AIJArrayHook *get, *restore, *get_to_write, *restore_written, *get_to_read;
  AIJRowsHook *get_rows; // MatSeqAIJGetCSRAndMemType()
} AIJHooks;

// Gives the hooks to a matrix of type seqaij, or of a subclass that has none of its own.
PetscErrorCode MatSeqAIJSetHooks(Mat A, const AIJHooks *hooks);

typedef struct {
  const PetscInt *row_start, *column;
  PetscScalar *values;
} AIJArrays;

// The arrays of a sequential AIJ matrix, past the hooks. MatSeqAIJSetHooks() must have been called
// on some matrix before.
AIJArrays MatSeqAIJPeek(Mat A);

// Whether the MatSeqAIJGetCSRAndMemType() under way is PETSc's own, which reads the values and
// keeps no pointer. Newer versions convert a matrix to hypre's in that way.
bool MatRowsAreOnlyRead(void);

#endif
