// A matrix's local entries as a list, for what is assembled from other matrices: first those of the
// diagonal block, and then the others.
#ifndef PETSCOPENCL_MAT_ENTRIES_H
#define PETSCOPENCL_MAT_ENTRIES_H

#include "mpi/strip.h"
#include "plugin/mat/state.h"

// Each writes from place `at` on. The list has indices of 8 bytes.
PetscErrorCode MatListEntries(Mat A, DistributedRows rows, size_t at, const ocl_coo_list *list);
PetscErrorCode MatListValues(DistributedRows rows, size_t at, ocl_buffer values);

// The same entries as the pattern of a strip, whose ghosts come in whole runs of `unit`.
PetscErrorCode MatCreateStrip(Mat A, DistributedRows rows, PetscInt unit, Strip *strip);

#endif
