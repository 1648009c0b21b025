// A growing list that error paths free too; see SCRATCH_ARRAY() in mpi/error.h.
#ifndef PETSCOPENCL_PROBLEMS_SCRATCH_H
#define PETSCOPENCL_PROBLEMS_SCRATCH_H

#include "plugin/petsc/compat.h"

// The clean-up of SCRATCH_SEG_BUFFER().
static inline void ScratchSegBufferDestroy(PetscSegBuffer *buffer) {
  if (*buffer) (void)PetscSegBufferDestroy(buffer);
}

// Declares a PetscSegBuffer that is destroyed however its scope ends.
#define SCRATCH_SEG_BUFFER(name)                                                                   \
  __attribute__((cleanup(ScratchSegBufferDestroy))) PetscSegBuffer name = NULL

#endif
