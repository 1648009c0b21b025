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

// Releases what `numbering` held, and numbers the layout's own indices and the ghosts. The ghosts
// are those of the global `indices` that are another rank's, together with the rest of their
// aligned runs of `unit`. The indices may repeat, and negative ones are left out. The caller must
// release it after a failure too. Not collective.
PetscErrorCode NumberingCreate(PetscLayout layout, PetscInt count, const PetscInt indices[],
                               PetscInt unit, Numbering *numbering);

// Releases the lists of ghosts and zeroes the struct. Not collective.
void NumberingRelease(Numbering *numbering);

// Declares a numbering that is released however its scope ends.
#define SCRATCH_NUMBERING(name) __attribute__((cleanup(NumberingRelease))) Numbering name = {0}

// Returns the numbering of a layout's own indices, with no ghosts. Not collective.
static inline ocl_numbering NumberingOfOwn(PetscLayout layout) {
  return (ocl_numbering){.ranges = {.first = layout->rstart, .own = (cl_uint)layout->n}};
}

// Returns the numbering of the ghosts alone, which is how an off-diagonal block numbers its
// columns. It borrows their list. Not collective.
static inline ocl_numbering NumberingOfGhosts(const Numbering *numbering) {
  const cl_uint count = numbering->device.ranges.ghosts;
  return (ocl_numbering){.ranges = {.below = count, .ghosts = count},
                         .ghosts = numbering->device.ghosts};
}

// Gives the local index of a global one, which the numbering must hold. Not collective.
PetscErrorCode NumberingFind(const Numbering *numbering, PetscInt index, cl_uint *local);

// Copies `count` global indices of 8 bytes each from the device, from the place `first` on, and
// waits. Not collective.
PetscErrorCode DownloadGlobalIndices(ocl_buffer from, size_t first, size_t count, PetscInt to[]);

#endif
