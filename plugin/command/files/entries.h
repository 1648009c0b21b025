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

PetscErrorCode EntriesCreate(MPI_Comm comm, PetscInt rows, PetscInt columns, PetscInt block_size,
                             Entries *entries);
PetscErrorCode EntriesDestroy(Entries *entries);

// Keeps those of this rank's rows.
PetscErrorCode EntriesKeep(Entries *entries, const Entry batch[], int count);

// Repeated entries add up, in their order.
PetscErrorCode EntriesAssemble(Entries *entries, bool fills_diagonal, Mat *A);

#endif
