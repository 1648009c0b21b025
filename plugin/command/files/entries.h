// A rank's entries, in any order, on their way into a matrix. Stock's COO assembly would take
// longer than the reading does.
#ifndef PETSCOPENCL_TOOL_ENTRIES_H
#define PETSCOPENCL_TOOL_ENTRIES_H

#include "plugin/command/files/source.h"

#include <petscmat.h>

typedef struct {
  PetscLayout rows, columns;
  Entry *list;
  size_t count, room;
  PetscInt64 distinct; // known once they are assembled
} Entries;

// Divides a matrix of these sizes among the ranks. `entries` must start as all zeros. Collective on
// `comm`.
PetscErrorCode EntriesCreate(MPI_Comm comm, PetscInt rows, PetscInt columns, PetscInt block_size,
                             Entries *entries);

// Frees the list and the layouts. It accepts all zeros. Not collective.
PetscErrorCode EntriesDestroy(Entries *entries);

// Copies those entries of the batch that lie in this rank's rows. Not collective.
PetscErrorCode EntriesKeep(Entries *entries, const Entry batch[], int count);

// Creates a stock AIJ matrix, which the caller must destroy, and frees the list. Repeated entries
// add up in their order. If it `fills_diagonal`, a row with no diagonal entry gains a zero there.
// Collective.
PetscErrorCode EntriesAssemble(Entries *entries, bool fills_diagonal, Mat *A);

#endif
