#ifndef PETSCOPENCL_MAT_HOST_PATTERN_H
#define PETSCOPENCL_MAT_HOST_PATTERN_H

#include "kernels/sparse/coo.h"
#include "plugin/mat/state.h"

// Collective. Preallocates an AIJ matrix for exactly this pattern of one or two blocks, and fills
// it with zeros.
PetscErrorCode MatSetHostPattern(Mat A, const ocl_coo_pattern *pattern, size_t blocks);

#endif
