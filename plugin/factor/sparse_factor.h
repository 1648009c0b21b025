// What a sparse factor keeps, and the steps of its factorization on the device. Stock's own
// symbolic and numeric phases run only when they are needed: for a pattern with fill, for what the
// device declines, or for an operation that has no kernel. Factors are sequential, so nothing here
// is collective.
#ifndef PETSCOPENCL_FACTOR_SPARSE_FACTOR_H
#define PETSCOPENCL_FACTOR_SPARSE_FACTOR_H

#include "kernels/factor/lu.h"
#include "plugin/mat/mat.h"

typedef struct {
  ocl_lu lu;
  bool has_triangles;     // the latest numeric phase ran on the device
  ocl_buffer inverse;     // if present, it solves for vectors
  struct _MatOps stock;   // the operations as stock's latest call has left them
  bool stock_has_pattern; // stock's symbolic phase has run

  // What stock's phases would need later. The matrix may have had new values by then.
  Mat matrix;
  IS rows, columns;
  bool is_complete; // as the symbolic call says, which need not match the factor's type
  MatFactorInfo symbolic_info, numeric_info;
  uint64_t values_version;
  PetscObjectState nonzero_state;
  ocl_buffer matrix_values;
} SparseFactor;

// What a factor that has been given our operations keeps. It stays the factor's.
SparseFactor *SparseFactorOf(Mat F);

// Whether it is a Cholesky or an ICC factor, which stores one triangle.
static inline bool FactorIsSymmetric(Mat F) {
  return F->factortype == MAT_FACTOR_CHOLESKY || F->factortype == MAT_FACTOR_ICC;
}

// Whether the factor's pattern is the matrix's own.
PetscErrorCode FactorHasNoFill(const SparseFactor *factor, bool *has_none);

// Sets the pattern from the matrix's, or else from stock's symbolic phase, and analyses it.
PetscErrorCode FactorAnalyse(Mat F, SparseFactor *factor, const ocl_csr *matrix);

// Runs the numeric phase, with stock's shifts. `is_done` stays false for what stock should meet and
// report itself.
PetscErrorCode FactorOnDevice(Mat F, SparseFactor *factor, const ocl_csr *matrix, bool *is_done);

// Follows a numeric phase. At the bottom of a multigrid, a small complete factor gets an inverse.
PetscErrorCode FactorTryInverse(Mat F, SparseFactor *factor);

// Runs stock's symbolic phase, unless it has run since ours.
PetscErrorCode FactorRunStockSymbolic(Mat F, SparseFactor *factor);

// Computes the host copy with stock's phases, from the values that were factored. The store calls
// it when something asks for that copy.
PetscErrorCode FactorRunStockNumeric(Mat F);

// Gives the factor the operations that suit its present state, with the help of the next two.
void FactorInstallOperations(Mat F, const SparseFactor *factor);

// Installs the operations that must get the host copy first, or that answer without one.
void FactorInstallHostOperations(Mat F, const SparseFactor *factor);

// Installs the solves that the device can do with what it holds.
void FactorInstallSolves(Mat F, const SparseFactor *factor);

#endif
