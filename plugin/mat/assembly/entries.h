// A matrix's local entries as a list, for what is assembled from other matrices: first those of the
// diagonal block, and then the others.
#ifndef PETSCOPENCL_MAT_ASSEMBLY_ENTRIES_H
#define PETSCOPENCL_MAT_ASSEMBLY_ENTRIES_H

#include "mpi/strip.h"
#include "plugin/mat/mat.h"

// Writes the entries' global coordinates into a list with indices of 8 bytes, from place `at` on.
PetscErrorCode MatListEntries(Mat A, DistributedRows rows, size_t at, const ocl_coo_list *list);

// Writes their values into a buffer, from place `at` on.
PetscErrorCode MatListValues(DistributedRows rows, size_t at, ocl_buffer values);

// Collective. Makes the entries the pattern of a strip, whose ghosts come in whole runs of `unit`.
PetscErrorCode MatCreateStrip(Mat A, DistributedRows rows, PetscInt unit, Strip *strip);

#endif
