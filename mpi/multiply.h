#ifndef OCL_MPI_MULTIPLY_H
#define OCL_MPI_MULTIPLY_H

#include "kernels/spmv/spmv.h"
#include "mpi/halo.h"

// A rank's rows: the columns that it owns, and the others, numbered as the halo's ghosts.
// A sequential matrix has only the first.
typedef struct {
  ocl_matrix *diagonal, *off_diagonal;
  Halo *halo;
} DistributedRows;

static inline size_t DistributedEntries(DistributedRows rows) {
  return rows.diagonal->csr.entries + (rows.halo ? rows.off_diagonal->csr.entries : 0);
}

typedef enum { FORM_PLAIN, FORM_OFF_DIAGONAL, FORM_TRANSPOSE, FORM_HERMITIAN } ProductForm;

// Collective. z = form(A) x + addend, where the addend may be absent, {0}, or z itself.
PetscErrorCode DistributedMultiply(DistributedRows rows, ProductForm form, ocl_vector x,
                                   ocl_vector addend, ocl_vector z);

#endif
