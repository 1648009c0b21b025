// The step from one level of smoothed aggregation to the next: its aggregates and its prolongator.
#ifndef OCL_MPI_COARSENING_H
#define OCL_MPI_COARSENING_H

#include "mpi/aggregation.h"
#include "mpi/strip.h"

// The caller sets the first three, and gives the strip of A ghosts that are whole nodes.
typedef struct {
  PetscInt block, mode_count;
  Strip a;
  Ghosts nodes;
  Aggregates aggregates;
  Strip p;
  // On several ranks P multiplies as two blocks, and its strip is only for the Galerkin product.
  ocl_matrix p_own, p_other;
  Halo *p_halo;
} Coarsening;

// All are collective, and the first two need A's values. The first finds the aggregates and P's
// pattern. The second gives P values, and replaces the modes by those of the next level.
PetscErrorCode CoarseningAnalyse(Coarsening *self, AggregationRules rules);
PetscErrorCode CoarseningSmooth(Coarsening *self, PetscReal largest_eigenvalue, ocl_buffer *modes);
PetscErrorCode CoarseningDestroy(Coarsening *self);

// Releases what only a set-up needs.
void CoarseningRest(Coarsening *self);
DistributedRows CoarseningGetProlongator(Coarsening *self);

#endif
