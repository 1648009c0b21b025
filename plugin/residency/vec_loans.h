// The pointers that a vector on the device hands out, each known by its address. A pointer keeps
// the data that it was taken from open on the host, whatever the Vec shows afterwards.
#ifndef PETSCOPENCL_RESIDENCY_VEC_LOANS_H
#define PETSCOPENCL_RESIDENCY_VEC_LOANS_H

#include "kernels/runtime/array.h"
#include "plugin/petsc/compat.h"

#include <petscvec.h>

// Opens the data, which v shows now, and gives its host array. `is_read_only` is what the caller
// will say when it restores the array; the access may still allow for writes.
PetscErrorCode VecLoanBegin(Vec v, ocl_vector data, bool is_read_only, ocl_access access,
                            void **array);

// Ends the loan that begins at `array`, or else v's latest. `array` may be NULL.
PetscErrorCode VecLoanEnd(Vec v, ocl_vector data, bool is_read_only, const void *array);

// Ends every loan and alias of a Vec whose array is about to be freed.
PetscErrorCode VecLoansEndAll(Vec v);

#endif
