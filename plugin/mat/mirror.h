// The device's copy of a sequential AIJ or BAIJ matrix. The host CSR is the truth, and PETSc's
// object states tell when the copy has fallen behind.
#ifndef PETSCOPENCL_MAT_MIRROR_H
#define PETSCOPENCL_MAT_MIRROR_H

#include "kernels/spmv/spmv.h"
#include "plugin/petsc/compat.h"

#include <petscmat.h>

// A nonzero state alone can repeat, or fall, when PETSc swaps a matrix's insides.
typedef struct {
  PetscObjectId id;
  PetscObjectState nonzero_state;
} PatternKey;

// All zeros is a mirror of nothing.
typedef struct {
  ocl_matrix device;
  PatternKey pattern;
  PetscObjectState state;
  bool has_values;
  uint64_t checksum; // of the values, under -opencl_check
} MatMirror;

static inline bool PatternKeysMatch(PatternKey a, PatternKey b) {
  return a.id == b.id && a.nonzero_state == b.nonzero_state;
}

// Uploads what has changed: nothing, the values, or the pattern too.
PetscErrorCode MatMirrorUpdate(MatMirror *mirror, Mat block);

// Whether it holds the block's pattern, whatever its values.
bool MatMirrorHasPattern(const MatMirror *mirror, Mat block, size_t entries);

// For what was made on the device, and has been written through to the block.
void MatMirrorTakePattern(MatMirror *mirror, Mat block, ocl_csr *csr);
void MatMirrorNoteValues(MatMirror *mirror, Mat block, const PetscScalar values[]);

#endif
