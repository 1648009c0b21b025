// A rank's rows of a distributed matrix as one CSR, which it makes to send them to its leader.
#ifndef PETSCOPENCL_GATHER_LOCAL_ROWS_H
#define PETSCOPENCL_GATHER_LOCAL_ROWS_H

#include "mpi/group.h"

// All zeros has no arrays.
typedef struct {
  PetscInt rows, entries;     // so far
  PetscInt *row_end, *column; // NULL if only the values are wanted
  PetscScalar *values;
} LocalRows;

// Makes room for that many rows and entries. Room that stays unused costs no memory.
PetscErrorCode LocalRowsAllocate(LocalRows *self, PetscInt rows, size_t entries, bool has_pattern);

// Frees the arrays.
void LocalRowsRelease(LocalRows *self);

// Declares rows that are released however their scope ends.
#define SCRATCH_LOCAL_ROWS(name) __attribute__((cleanup(LocalRowsRelease))) LocalRows name = {0}

// Some entries of a row. Their columns are `scale` * columns[k] + `shift`, where columns[k] is
// first looked up in `map`, if there is one.
typedef struct {
  PetscInt count, scale, shift;
  const PetscInt *columns, *map;
  const PetscScalar *values;
} Entries;

// Copies the entries to the end of the row that is being written.
static inline void LocalRowsAppend(LocalRows *self, Entries entries) {
  const PetscInt first = self->entries;
  for (PetscInt k = 0; k < entries.count; k++) self->values[first + k] = entries.values[k];
  for (PetscInt k = 0; self->column && k < entries.count; k++) {
    const PetscInt column = entries.map ? entries.map[entries.columns[k]] : entries.columns[k];
    self->column[first + k] = entries.scale * column + entries.shift;
  }
  self->entries += entries.count;
}

// Ends that row, and begins the next.
static inline void LocalRowsEndRow(LocalRows *self) {
  if (self->row_end) self->row_end[self->rows] = self->entries;
  self->rows++;
}

// Gives the columns, which have that layout, the leaders' numbering. Those of the rank's own group
// stay, and count from the group's first. The entries of the others move to `foreign`, which the
// caller releases. Not collective.
PetscErrorCode LocalRowsSplit(LocalRows *self, const Group *group, PetscLayout columns,
                              LocalRows *foreign);

#endif
