// Successive over-relaxation, by points or by blocks of rows that share their columns.
#ifndef OCL_SOR_H
#define OCL_SOR_H

#include "kernels/factor/triangles.h"

// The caller creates the blocks, if any. With them, omega is 1 and there is no shift, and the
// sweeps are point sweeps of the matrix scaled by the blocks' inverses.
typedef struct {
  ocl_blocks blocks;
  ocl_triangles triangles;
  double omega, shift;
  ocl_buffer scale;   // omega / (shift + diagonal), or with blocks the scaled values
  ocl_buffer scratch; // two vectors
} ocl_sor;

// Prepares the sweeps for the pattern, and sets `triangles.is_usable`. The struct borrows `csr`
// from then on.
ocl_status ocl_sor_analyse(ocl_sor *sor, const ocl_csr *csr);

// Releases the blocks, the triangles and the buffers, but not the matrix.
void ocl_sor_release(ocl_sor *sor);

// Takes the matrix's current values, with the relaxation factor and the shift of the diagonal. It
// waits, to tell whether the diagonal can be inverted.
ocl_status ocl_sor_set_values(ocl_sor *sor, double omega, double shift, bool *is_good);

typedef enum {
  OCL_SOR_SWEEPS,
  OCL_SOR_EISENSTAT,     // x = (E + L)^-1 A (E + U)^-1 b, where E is the diagonal over omega
  OCL_SOR_APPLY_UPPER,   // x = (E + U) b, for points only
  OCL_SOR_APPLY_DIAGONAL // x = D b
} ocl_sor_kind;

typedef struct {
  ocl_sor_kind kind;
  bool forward, backward, starts_from_zero;
  size_t iterations;
} ocl_sor_task;

// Queues the task. It reads x only for sweeps that do not start from zero.
ocl_status ocl_sor_run(const ocl_sor *sor, ocl_sor_task task, ocl_vector b, ocl_vector x);

#endif
