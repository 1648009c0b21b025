// How to tell that an index set has changed. A program may give it other indices in place, as with
// ISSort() or ISGeneralSetIndices(), and PETSc then changes neither its id nor its state. So those
// two can be the key of nothing that is made from its indices.
//
// Checked against src/vec/is/is/interface/index.c and impls/general/general.c of PETSc 3.18 and
// 3.26.
#ifndef PETSCOPENCL_PETSC_INDEX_SETS_H
#define PETSCOPENCL_PETSC_INDEX_SETS_H

#include "plugin/petsc/compat.h"

#include <petscksp.h>
#include <stdint.h>

// Gives a fingerprint of this rank's indices. It reads them all, unless the set is a stride. Not
// collective.
PetscErrorCode ISGetFingerprint(IS set, uint64_t *fingerprint);

// Returns a key for what stock makes at the set-up of one field of a PCFIELDSPLIT. The set alone is
// no key, as it may come back with other indices after PCReset(), but the field then has a new
// solver.
uint64_t KeyOfField(IS set, KSP solver);

#endif
