// Brings a rank the entries of x that other ranks own. They are packed on the device, so only the
// boundary crosses to the host.
#ifndef OCL_MPI_HALO_H
#define OCL_MPI_HALO_H

#include "kernels/runtime/array.h"
#include "mpi/error.h"

#include <petscis.h>

typedef struct Halo Halo;

// Creates a halo for the `count` global indices that this rank needs, which are copied. The caller
// must destroy it after a failure too. Collective on the layout's communicator.
PetscErrorCode HaloCreate(PetscLayout layout, PetscInt count, const PetscInt ghosts[], Halo **halo);

// Destroys the halo, if there is one, and sets the pointer to NULL. Collective.
PetscErrorCode HaloDestroy(Halo **halo);

// Packs the entries of x that other ranks need, and starts their download. What is queued between
// this and HaloEnd() runs on the device while the ranks exchange their entries. Collective, as a
// pair with HaloEnd().
PetscErrorCode HaloBegin(Halo *halo, ocl_span x);

// Exchanges the packed entries, queues the upload of those that arrive, and gives their span. The
// halo owns that, and overwrites it in the next exchange. Collective.
PetscErrorCode HaloEnd(Halo *halo, ocl_span *ghosts);

// Lends what an exchange of other data needs: the PetscSF from each rank's packed entries to the
// ghosts, the local index of each packed entry, and their number. Not collective.
void HaloGetGraph(const Halo *halo, PetscSF *sf, ocl_buffer *boundary, size_t *packed);

// Returns the span of the ghosts on the device, which the halo owns. Not collective.
ocl_span HaloGhosts(const Halo *halo);

// Starts to send what a kernel has left in HaloGhosts() back to the owners of those entries.
// Collective, as a pair with HaloReturnEnd().
PetscErrorCode HaloReturnBegin(Halo *halo);

// Adds what the other ranks sent back to this rank's `owned` entries, rank by rank in a fixed
// order. Collective.
PetscErrorCode HaloReturnEnd(Halo *halo, ocl_span owned);

#endif
