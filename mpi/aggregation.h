// The aggregates of a distributed matrix, by MIS(2); see kernels/coarsen/aggregate.h. They cross
// the borders between ranks, and are numbered in the order of their root nodes.
#ifndef OCL_MPI_AGGREGATION_H
#define OCL_MPI_AGGREGATION_H

#include "kernels/coarsen/aggregate.h"
#include "mpi/ghosts.h"

typedef struct {
  PetscReal threshold;
  PetscInt fewest_a_rank; // aggregates; ranks pool theirs until they have that many
  PetscInt most_on_one;   // all the aggregates go to the first rank if there are no more
} AggregationRules;

// All zeros is none.
typedef struct {
  PetscLayout layout;
  Ghosts ghosts;     // the other ranks' aggregates that the level's nodes, or their ghosts, are in
  ocl_buffer labels; // by node, in the numbering of those
} Aggregates;

// Finds the aggregates of a graph whose columns `nodes` numbers, and assigns them to ranks.
// `aggregates` must start as all zeros, and the caller must destroy it after a failure too.
// Collective on `comm`.
PetscErrorCode AggregatesCreate(MPI_Comm comm, const Ghosts *nodes, const ocl_graph *graph,
                                AggregationRules rules, Aggregates *aggregates);

// Releases the aggregates. It accepts all zeros. Collective.
PetscErrorCode AggregatesDestroy(Aggregates *aggregates);

#endif
