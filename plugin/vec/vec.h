// What the rest of the plugin needs of the Vec types.
#ifndef PETSCOPENCL_VEC_H
#define PETSCOPENCL_VEC_H

#include "kernels/vector/multi.h"
#include "mpi/assembly.h"
#include "plugin/petsc/compat.h"

#include <petscvec.h>

PetscErrorCode VecOpenCLRegister(void);
PetscErrorCode VecOpenCLFinalize(void);

// Follows the creation of a stock Vec.
PetscErrorCode VecTakeOver(PetscObject object);

// Of a Vec of any type.
bool VecIsOpenCL(Vec v);

// Like a duplicate of a Vec that is ours or stock, but with no ghosts, and in the place given.
PetscErrorCode VecCreateTwin(Vec model, bool on_device, Vec *twin);

// A work vector under a stock name, which every operation takes beside any other. The layout is set
// up.
PetscErrorCode VecCreateOnDevice(PetscLayout layout, Vec *v);
// The same, with entries that look random and depend on their global index alone.
PetscErrorCode VecCreateNoise(PetscLayout layout, Vec *noise);

// Declares a Vec that is destroyed when it goes out of scope, on an early return too.
static inline void VecRelease(Vec *v) {
  (void)VecDestroy(v);
}
#define SCRATCH_VEC(name) __attribute__((cleanup(VecRelease))) Vec name = NULL

// Of a Vec that is ours. None of these raises its state.
PetscErrorCode VecGetData(Vec v, ocl_vector *data);
PetscErrorCode VecHasPlacedArray(Vec v, bool *is_placed);
PetscErrorCode VecOpenHostArray(Vec v, ocl_access access, void **array);
PetscErrorCode VecCloseHostArray(Vec v, ocl_access access);

// COO assembly of a Vec that is ours. The first fails if its coordinates have not been set.
PetscErrorCode VecGetAssembly(Vec v, const Assembly **assembly);
PetscErrorCode VecAssemble(Vec v, const Assembly *assembly, ocl_buffer given, InsertMode mode);

// Lets a caller of VecGetArrayAndMemType() put off the download. Each function is given the address
// that the array is asked for at, and returns true if the Vec is to leave its array alone.
typedef struct {
  bool (*begins)(Vec v, const void *place, ocl_access access);
  bool (*ends)(const void *place, ocl_access access);
} VecDeferral;

extern VecDeferral vec_deferral;

// How many KSP solves are under way, one inside the other.
extern int vec_running_solves;

// A Vec of any type as a kernel's operand. PETSc does not check that operands share a type, so a
// Vec that is not ours lends its host array, and pays for the transfers.
typedef struct {
  Vec vec; // NULL for an absent operand
  ocl_access access;
  ocl_vector vector;
  PetscBool is_foreign;
  PetscScalar *lent;
} VecOperand;

// Fails unless the Vec has `length` local entries.
PetscErrorCode VecOperandGet(Vec v, ocl_access access, PetscInt length, VecOperand *operand);

// Raises the state of those that were written. PETSc leaves that to the type in several operations.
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

PetscErrorCode VecBatchGet(PetscInt count, const Vec vecs[], PetscInt length, VecBatch *batch);

void VecBatchAbandon(VecBatch *batch);
#define SCOPED_BATCH(name) __attribute__((cleanup(VecBatchAbandon))) VecBatch name = {0}

#endif
