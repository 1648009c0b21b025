// The step from one level of smoothed aggregation to the next: its aggregates and its prolongator.
#ifndef OCL_MPI_COARSENING_H
#define OCL_MPI_COARSENING_H

#include "mpi/aggregation.h"
#include "mpi/strip.h"

// The caller zeroes it and sets the fields up to `a`, whose ghosts must be whole nodes.
typedef struct {
  PetscInt block, mode_count;
  bool is_unsmoothed; // P is the tentative prolongator
  bool is_finest;     // only then are `shares` and `has_signs` recorded
  bool ignores_signs; // in the strength of connection
  Strip a;
  bool has_signs;     // they have counted in some row of some rank
  ocl_buffer shares;  // for CoarseningStillFits()
  ocl_buffer weights; // see ocl_weigh_rows(); kept from the graph until CoarseningSmooth()
  Ghosts nodes;
  Aggregates aggregates;
  Strip p;
  // On several ranks P multiplies as two blocks, and its strip is only for the Galerkin product.
  ocl_matrix p_own, p_other;
  Halo *p_halo;
} Coarsening;

// Finds the aggregates and the pattern of P. The strip of A must have values. A row with entries
// but a zero diagonal is an error on every rank. Collective.
PetscErrorCode CoarseningAnalyse(Coarsening *self, AggregationRules rules);

// Tells whether the aggregates suit the new values that the strip of A has. Collective.
PetscErrorCode CoarseningStillFits(Coarsening *self, PetscReal threshold, bool *fits);

// Computes the values of P, given the largest eigenvalue of D^-1 A. It replaces `modes`, which stay
// the caller's, by those of the next level. The strip of A must have values. Collective.
PetscErrorCode CoarseningSmooth(Coarsening *self, PetscReal largest_eigenvalue, ocl_buffer *modes);

// Stores P in single precision until it is next smoothed. Not collective.
PetscErrorCode CoarseningRound(Coarsening *self);

// Releases the values of P until it is next smoothed. Not collective.
void CoarseningDropValues(Coarsening *self);

// Releases everything, the strip of A included. Collective.
PetscErrorCode CoarseningDestroy(Coarsening *self);

// Releases the strips' values, which only a set-up needs. Not collective.
void CoarseningRest(Coarsening *self);

// Returns P in the form that multiplies, which the coarsening keeps. Not collective.
DistributedRows CoarseningGetProlongator(Coarsening *self);

#endif
