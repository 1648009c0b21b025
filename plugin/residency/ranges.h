// The ranges of host memory that belong to a vector or a matrix, and that someone else can see.
//
// A vector's data stays open on the host for as long as it has such a range. A matrix's store asks
// by address whether its values lie in one.
#ifndef PETSCOPENCL_RESIDENCY_RANGES_H
#define PETSCOPENCL_RESIDENCY_RANGES_H

#include "kernels/runtime/array.h"
#include "plugin/petsc/compat.h"

typedef enum {
  RANGE_LENT_TO_READ,  // by its holder, until a Restore
  RANGE_LENT_TO_WRITE, // likewise
  RANGE_GIVEN_AWAY,    // by its holder, through a call that has no Restore
  RANGE_PLACED,        // in its holder, until that one's array is reset
  RANGE_WRAPPED        // by its holder, which was made on it
} RangeUse;

typedef struct {
  PetscObjectId holder; // the id follows a matrix's arrays when PETSc swaps headers
  RangeUse use;
  const PetscScalar *begin;
  size_t length;
  ocl_vector vector; // whose memory it is, or {0} for a matrix's
  ocl_access access; // with which the vector is open
} HostRange;

// Records a range. If it is a vector's, the record takes over one reference to the vector, and one
// opening of it on the host.
PetscErrorCode HostRangeAdd(const HostRange *range);

// Ends one of the holder's ranges with that use: the one that begins at `hint`, or else the latest.
// `ended` tells whether there was any, and may be NULL.
PetscErrorCode HostRangeEnd(PetscObjectId holder, RangeUse use, const void *hint, bool *ended);

// The same two for a writable pointer to a matrix's values, which MatSetValues() takes at every
// call.
PetscErrorCode HostRangeLendValues(PetscObjectId holder, const PetscScalar values[], size_t count);
PetscErrorCode HostRangeRestoreValues(PetscObjectId holder, const PetscScalar values[]);

// Ends all the holder's ranges.
PetscErrorCode HostRangesEndAll(PetscObjectId holder);

// The holder's latest range with that use, or NULL. It is valid until the next change.
const HostRange *HostRangeOf(PetscObjectId holder, RangeUse use);

// A range that holds the address, or NULL. One that may be written comes first.
const HostRange *HostRangeAt(const PetscScalar *address);

// Whether a range of a matrix's overlaps these values.
bool HostRangesExpose(const PetscScalar values[], size_t count);

// Whether any range is recorded, which is cheaper to ask than where one is.
bool HostRangesExist(void);

#endif
