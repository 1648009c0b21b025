// The messages and index lists that carry out a VecScatter for vectors on the device. Only the
// entries that cross ranks reach the host.
//
// Each rank may run its part on its device or on its host: the messages are the same, and so are
// the bits. As in PETSc, a rank's own entries are applied first, then each other rank's in turn.
#ifndef OCL_MPI_SCATTER_H
#define OCL_MPI_SCATTER_H

#include "kernels/runtime/array.h"
#include "mpi/error.h"

#include <petscsf.h>

// The clean-up of SCRATCH_SF(). Destroying a PetscSF sends no message, so one rank may do it alone.
static inline void ScratchSFDestroy(PetscSF *sf) {
  (void)PetscSFDestroy(sf);
}

// Declares a PetscSF that is destroyed however its scope ends.
#define SCRATCH_SF(name) __attribute__((cleanup(ScratchSFDestroy))) PetscSF name = NULL

// One end of a rank's edges, by the ranks at their other ends.
typedef struct {
  int rank_count;
  const PetscMPIInt *ranks;
  const PetscInt *offsets, *indices; // NULL indices stand for 0, 1, 2 and so on
} ScatterEnds;

// Gives both ends of the edges of a PetscSF that is set up. They borrow its arrays. Not collective.
PetscErrorCode ScatterEndsOfSF(PetscSF sf, ScatterEnds *roots, ScatterEnds *leaves);

// Exchanges items of `type` between two host arrays, and waits. The arrays are in the order of the
// edges, so the ends' indices are not used. Every rank that the ends name must call it with the
// same tag.
PetscErrorCode ScatterOnce(MPI_Comm comm, PetscMPIInt tag, MPI_Datatype type, ScatterEnds from,
                           const void *sent, ScatterEnds to, void *received);

typedef struct Scatter Scatter;

// Creates a scatter for one direction, which the caller must destroy. An index stands for `block`
// scalars. The ends are copied, the communicator is borrowed, and the tag must be the scatter's
// own. Not collective.
PetscErrorCode ScatterCreate(MPI_Comm comm, PetscMPIInt tag, ScatterEnds from, ScatterEnds to,
                             PetscInt block, Scatter **scatter);

// Destroys the scatter, if there is one, and sets the pointer to NULL. Not collective.
PetscErrorCode ScatterDestroy(Scatter **scatter);

// Returns whether each of this rank's `length` targets gets a value. Not collective.
bool ScatterIsOnto(const Scatter *scatter, size_t length);

// Where a rank runs its part: between two spans, or between two host arrays.
typedef struct {
  bool on_device, adds;
  ocl_span from_span, to_span;
  const PetscScalar *from;
  PetscScalar *to;
} ScatterRun;

// Packs and posts this rank's messages, and applies the entries that stay on this rank. Collective
// among the ranks that exchange entries, as a pair with ScatterEnd().
PetscErrorCode ScatterBegin(Scatter *scatter, const ScatterRun *run);

// Waits for the messages and applies the entries that arrive. It does not read the source.
// Collective among the ranks that exchange entries.
PetscErrorCode ScatterEnd(Scatter *scatter, const ScatterRun *run);

#endif
