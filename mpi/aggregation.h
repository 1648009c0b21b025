// The aggregates of a distributed matrix. They cross the borders between ranks, and are numbered in
// the order of their roots.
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

// Collective. `nodes` numbers the graph's columns.
PetscErrorCode AggregatesCreate(MPI_Comm comm, const Ghosts *nodes, const ocl_graph *graph,
                                AggregationRules rules, Aggregates *aggregates);
PetscErrorCode AggregatesDestroy(Aggregates *aggregates);

#endif
