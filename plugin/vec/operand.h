// A Vec of any type as a kernel's operand. PETSc does not check that operands share a type, so a
// Vec that is not ours lends its host array, and pays for the transfers. Nothing here is
// collective.
#ifndef PETSCOPENCL_VEC_OPERAND_H
#define PETSCOPENCL_VEC_OPERAND_H

#include "kernels/vector/multi.h"
#include "plugin/petsc/compat.h"

#include <petscvec.h>

typedef struct {
  Vec vec; // NULL for an absent operand
  ocl_access access;
  ocl_vector vector;
  PetscBool is_foreign;
  PetscScalar *lent;
} VecOperand;

// Gets an operand, whose Vec may be NULL. Fails unless the Vec has `length` local entries.
PetscErrorCode VecOperandGet(Vec v, ocl_access access, PetscInt length, VecOperand *operand);

// Gives the operands back, and raises the state of those that were written. PETSc leaves that to
// the type in several operations.
PetscErrorCode VecOperandsRestore(size_t count, VecOperand operands[]);

// Declares operands that an early return gives back too, with their arrays and their buffers.
enum { MOST_OPERANDS = 3 };
void VecOperandsAbandon(VecOperand (*operands)[MOST_OPERANDS]);
#define SCOPED_OPERANDS(name)                                                                      \
  __attribute__((cleanup(VecOperandsAbandon))) VecOperand name[MOST_OPERANDS] = {0}

// The first of a list of Vecs to read, as many as one launch takes.
typedef struct {
  size_t count;
  VecOperand operands[OCL_MULTI_VECTORS];
  ocl_vector vectors[OCL_MULTI_VECTORS];
} VecBatch;

// Gets the first Vecs of the list. VecOperandsRestore() gives the operands back.
PetscErrorCode VecBatchGet(PetscInt count, const Vec vecs[], PetscInt length, VecBatch *batch);

// Declares a batch that an early return gives back too.
void VecBatchAbandon(VecBatch *batch);
#define SCOPED_BATCH(name) __attribute__((cleanup(VecBatchAbandon))) VecBatch name = {0}

#endif
