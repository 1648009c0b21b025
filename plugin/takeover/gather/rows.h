// The rows of a group's members as one matrix on their leader's device. The leader's host has only
// the few entries that couple its group to others, until something asks for a copy of the rest.
#ifndef PETSCOPENCL_GATHER_ROWS_H
#define PETSCOPENCL_GATHER_ROWS_H

#include "plugin/residency/gathering.h"
#include "plugin/takeover/gather/local_rows.h"

#include <petscmat.h>

// A distributed matrix, as a function that allocates and fills this rank's rows, with their global
// columns in ascending order.
typedef struct {
  PetscLayout rows, columns;
  PetscErrorCode (*write)(const void *context, bool has_pattern, LocalRows *rows);
  const void *context;
  bool is_block_diagonal; // no row has another rank's column, so each leader's twin is sequential
} RowSource;

// All zeros is no matrix.
typedef struct {
  bool exists;
  uint64_t version; // changes with the values on all ranks, and is never 0 or used again
  Mat twin;         // of type aijopencl on a leader, and NULL on a follower
} GatheredRows;

// Collective. Gathers the pattern and the values, in the place of what `rows` held. The matrix does
// not exist afterwards if some group has more entries than a device can index.
PetscErrorCode GatheredRowsCreate(const Gathering *gathering, const RowSource *source,
                                  GatheredRows *rows);

// Collective. Gathers new values for the same pattern.
PetscErrorCode GatheredRowsUpdate(const Gathering *gathering, const RowSource *source,
                                  GatheredRows *rows);

// Gives a leader's twin its present values on the host, for code that may read them there.
PetscErrorCode GatheredRowsFetch(const GatheredRows *rows);

// Leaves no matrix. A twin that others hold a reference to lives on. Not collective.
PetscErrorCode GatheredRowsDestroy(GatheredRows *rows);

// Collective. z = A x + addend, or with the transpose, for Vecs that can be gathered. `addend` may
// be NULL.
PetscErrorCode GatheredRowsMultiply(const GatheredRows *rows, bool transposes, Vec x, Vec addend,
                                    Vec z);

#endif
