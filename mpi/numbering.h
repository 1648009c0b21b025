// The host's side of kernels/sparse/numbering.h.
#ifndef OCL_MPI_NUMBERING_H
#define OCL_MPI_NUMBERING_H

#include "kernels/sparse/numbering.h"
#include "mpi/error.h"

#include <petscis.h>

// The clean-up of SCRATCH_LAYOUT().
static inline void ScratchLayoutDestroy(PetscLayout *layout) {
  (void)PetscLayoutDestroy(layout);
}

// Declares a PetscLayout that is destroyed however its scope ends.
#define SCRATCH_LAYOUT(name) __attribute__((cleanup(ScratchLayoutDestroy))) PetscLayout name = NULL

// All zeros is none.
typedef struct {
  ocl_numbering device;
  PetscInt ghost_count, *ghosts;
} Numbering;

// The ghosts are those of the global `indices` that are another rank's, and the rest of their runs
// of `unit`. The indices may repeat, and negative ones are left out.
PetscErrorCode NumberingCreate(PetscLayout layout, PetscInt count, const PetscInt indices[],
                               PetscInt unit, Numbering *numbering);
void NumberingRelease(Numbering *numbering);

#define SCRATCH_NUMBERING(name) __attribute__((cleanup(NumberingRelease))) Numbering name = {0}

static inline ocl_numbering NumberingOfOwn(PetscLayout layout) {
  return (ocl_numbering){.ranges = {.first = layout->rstart, .own = (cl_uint)layout->n}};
}

// As an off-diagonal block's columns are numbered.
static inline ocl_numbering NumberingOfGhosts(const Numbering *numbering) {
  const cl_uint count = numbering->device.ranges.ghosts;
  return (ocl_numbering){.ranges = {.below = count, .ghosts = count},
                         .ghosts = numbering->device.ghosts};
}

// Of a global index that the numbering holds.
PetscErrorCode NumberingFind(const Numbering *numbering, PetscInt index, cl_uint *local);

// Global indices of 8 bytes on the device, from place `first` on.
PetscErrorCode DownloadGlobalIndices(ocl_buffer from, size_t first, size_t count, PetscInt to[]);

#endif
