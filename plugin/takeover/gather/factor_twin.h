// A factorization on a leader's device that stands in for those which stock has made on the ranks.
#ifndef PETSCOPENCL_GATHER_FACTOR_TWIN_H
#define PETSCOPENCL_GATHER_FACTOR_TWIN_H

#include "plugin/petsc/solver_internals.h"

// What a PC factors with, in ints, so that ranks can compare it.
typedef struct {
  int type; // a MatFactorType; MAT_FACTOR_NONE for a PC that is no such factorization
  int levels;
} FactorKind;

// Looks at a solver of the program's that is set up. `stamp` changes with each factorization. The
// kind is none unless the solver applies a factor of PETSc's own once, and prints nothing.
PetscErrorCode KSPGetFactorKind(KSP ksp, FactorKind *kind, uint64_t *stamp);

// The same for a PC by itself.
PetscErrorCode PCGetFactorKind(PC pc, FactorKind *kind, uint64_t *stamp);

// Whether the factorization is exact.
static inline bool FactorKindIsComplete(FactorKind kind) {
  return kind.type == MAT_FACTOR_LU || kind.type == MAT_FACTOR_CHOLESKY;
}

// A complete factor is too serial for the device, and only a small one gets an inverse there.
enum { MOST_ROWS_OF_COMPLETE_FACTOR = 1024 };

// All zeros is no factor, which is all that a follower ever has.
typedef struct {
  Mat factor;
  PetscObjectId matrix;
  FactorKind kind;
} FactorTwin;

// Factors a sequential twin, with no shift. `is_good` is false if it meets a zero pivot. Not
// collective.
PetscErrorCode FactorTwinUpdate(FactorTwin *self, Mat matrix, FactorKind kind, bool *is_good);

// Collective. Solves for Vecs that can be gathered.
PetscErrorCode FactorTwinSolve(const FactorTwin *self, bool transposes, Vec b, Vec x);

// Destroys the factor, if there is one. Not collective.
PetscErrorCode FactorTwinDestroy(FactorTwin *self);

#endif
