// Writes a pattern that the device has made into PETSc's own arrays.
#ifndef PETSCOPENCL_MAT_ASSEMBLY_HOST_PATTERN_H
#define PETSCOPENCL_MAT_ASSEMBLY_HOST_PATTERN_H

#include "kernels/sparse/coo.h"
#include "plugin/petsc/compat.h"

#include <petscmat.h>

// Collective. Preallocates an AIJ matrix for exactly this pattern of one or two blocks, and fills
// it with zeros.
PetscErrorCode MatSetHostPattern(Mat A, const ocl_coo_pattern *pattern, size_t blocks);

#endif
