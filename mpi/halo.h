// Brings a rank the entries of x that other ranks own. They are packed on the device, so only the
// boundary crosses to the host.
#ifndef OCL_MPI_HALO_H
#define OCL_MPI_HALO_H

#include "kernels/runtime/array.h"
#include "mpi/error.h"

#include <petscis.h>

typedef struct Halo Halo;

// Collective. `ghosts` are the global indices that this rank needs.
PetscErrorCode HaloCreate(PetscLayout layout, PetscInt count, const PetscInt ghosts[], Halo **halo);
PetscErrorCode HaloDestroy(Halo **halo);

// What is queued between these two runs on the device while the ranks exchange their entries.
PetscErrorCode HaloBegin(Halo *halo, ocl_span x);
PetscErrorCode HaloEnd(Halo *halo, ocl_span *ghosts);

// For exchanges of other data: the graph from each rank's packed entries to the ghosts, and the
// local index of each packed entry.
void HaloGetGraph(const Halo *halo, PetscSF *sf, ocl_buffer *boundary, size_t *packed);

// The way back: what a kernel leaves in the ghosts is added to their owners' entries, rank by rank
// in a fixed order.
ocl_span HaloGhosts(const Halo *halo);
PetscErrorCode HaloReturnBegin(Halo *halo);
PetscErrorCode HaloReturnEnd(Halo *halo, ocl_span owned);

#endif
