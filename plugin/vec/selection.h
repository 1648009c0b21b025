// An index set on the device, and the operations on the entries of a Vec that it names.
#ifndef PETSCOPENCL_VEC_SELECTION_H
#define PETSCOPENCL_VEC_SELECTION_H

#include "kernels/runtime/pool.h"
#include "plugin/petsc/vec_internals.h"

typedef struct {
  bool is_filled;
  uint64_t fingerprint;   // of the set's indices
  uint64_t quiet_stretch; // in which that was last compared, or 0
  PetscInt first, end;    // the range of the Vec that it was made for
  PetscInt count;
  bool is_local; // the set names distinct entries of this rank's own; else there are no indices
  ocl_buffer indices;
} Selection;

// Gives the set as it applies to the Vec. The result stays with the set, since solvers ask for it
// in every iteration, and is made anew if the set's indices have changed. Not collective.
PetscErrorCode SelectionGet(Vec v, IS set, Selection **result);

typedef enum {
  SELECTION_GATHER,  // part = the selected entries
  SELECTION_SCATTER, // the selected entries = part
  SELECTION_ADD,     // the selected entries += a part
  SELECTION_SET      // the selected entries = a, and `part` is NULL
} SelectionUse;

// Does that on the device, and raises the state of the Vec that it writes. Fails unless the
// selection is local. Not collective.
PetscErrorCode SelectionApply(const Selection *selection, SelectionUse use, Vec whole, Vec part,
                              PetscScalar a);

#endif
