// Applies a formula of kernels/vector/bounds_table.h to Vecs that are ours.
#ifndef PETSCOPENCL_VEC_BOUNDS_FORMULA_H
#define PETSCOPENCL_VEC_BOUNDS_FORMULA_H

#include "kernels/vector/bounds_table.h"
#include "plugin/petsc/vec_internals.h"

// The operands, by the formulas' names. Those that a formula does not use may be NULL.
typedef struct {
  Vec x, lower, upper, g, w;
  PetscReal tolerance;
} Bounded;

// Whether none of the Vecs is NULL, and all are ours and have one global size. All ranks agree on
// that. If it is false, stock's function runs, and raises any error that is due.
#define ARE_ON_DEVICE(...)                                                                         \
  AreOnDevice(PETSC_STATIC_ARRAY_LENGTH(((Vec[]){__VA_ARGS__})), (Vec[]){__VA_ARGS__})
bool AreOnDevice(size_t count, const Vec vecs[]);

// Writes the formula's values to `result`, which may be an operand. Logically collective.
PetscErrorCode BoundedEvaluate(ocl_bounds_formula formula, Bounded on, Vec result);

// Creates the set of the entries where the formula holds, for the caller to destroy. Collective.
PetscErrorCode BoundedSelect(ocl_bounds_formula formula, Bounded on, IS *set);

// Adds up the formula's values over all ranks. Collective.
PetscErrorCode BoundedSum(ocl_bounds_formula formula, Bounded on, double *sum);

#endif
