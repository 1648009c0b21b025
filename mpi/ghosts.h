// Arrays that have an item for each index of a numbering, the ghosts included.
#ifndef OCL_MPI_GHOSTS_H
#define OCL_MPI_GHOSTS_H

#include "mpi/halo.h"
#include "mpi/numbering.h"

// All zeros is none.
typedef struct {
  Numbering numbering;
  Halo *halo; // NULL on one rank
} Ghosts;

// Destroys what `ghosts` held, and creates a numbering and its halo from global indices, as
// NumberingCreate() takes them. The caller must destroy it after a failure too. Collective on the
// layout's communicator.
PetscErrorCode GhostsCreate(PetscLayout layout, PetscInt count, const PetscInt indices[],
                            Ghosts *ghosts);

// Releases the numbering and the halo. It accepts all zeros. Collective.
PetscErrorCode GhostsDestroy(Ghosts *ghosts);

// Gives each ghost in `items` a copy of its owner's item, whose size is a multiple of 4 bytes.
// Collective.
PetscErrorCode GhostsFill(const Ghosts *ghosts, size_t item_bytes, ocl_buffer items);

// Adds each ghost's item of `scalars` scalars to its owner's, rank by rank in a fixed order.
// Collective.
PetscErrorCode GhostsAdd(const Ghosts *ghosts, size_t scalars, ocl_buffer items);

#endif
