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

// All are collective. The indices are those of NumberingCreate().
PetscErrorCode GhostsCreate(PetscLayout layout, PetscInt count, const PetscInt indices[],
                            Ghosts *ghosts);
PetscErrorCode GhostsDestroy(Ghosts *ghosts);

// Gives each ghost its owner's item, of a multiple of 4 bytes.
PetscErrorCode GhostsFill(const Ghosts *ghosts, size_t item_bytes, ocl_buffer items);
// Adds each ghost's item to its owner's, rank by rank in a fixed order.
PetscErrorCode GhostsAdd(const Ghosts *ghosts, size_t scalars, ocl_buffer items);

#endif
