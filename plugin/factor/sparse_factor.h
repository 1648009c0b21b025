// What a sparse factor keeps, and the steps of its factorization on the device. Stock's own
// symbolic and numeric phases run only when they are needed: for a pattern with fill, for what the
// device declines, or for an operation that has no kernel.
#ifndef PETSCOPENCL_FACTOR_SPARSE_FACTOR_H
#define PETSCOPENCL_FACTOR_SPARSE_FACTOR_H

#include "kernels/factor/lu.h"
#include "plugin/mat/mat.h"

typedef struct {
  ocl_lu lu;
  bool has_triangles;   // the latest numeric phase ran on the device
  ocl_buffer inverse;   // if present, it solves for vectors
  struct _MatOps stock; // as stock has left them
  bool stock_has_pattern;

  // What stock's phases would need later. The matrix may have had new values by then.
  Mat matrix;
  IS rows, columns;
  bool is_complete; // as the symbolic call says, which need not match the factor's type
  MatFactorInfo symbolic_info, numeric_info;
  uint64_t values_version;
  PetscObjectState nonzero_state;
  ocl_buffer matrix_values;
} SparseFactor;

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

#endif
