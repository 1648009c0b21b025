#include "plugin/command/solve/distance.h"

#include "plugin/vec/create.h"

// Gives the power of two that is just above the largest magnitude, or 0 if there is none.
static PetscErrorCode FindExponent(Vec v, int *exponent) {
  PetscReal largest;
  PetscFunctionBegin;
  PetscCall(VecNorm(v, NORM_INFINITY, &largest));
  *exponent = 0;
  if (!PetscIsInfOrNanReal(largest)) (void)frexp(largest, exponent);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Dividing by a power of two is exact. It takes two steps, as the whole factor may be out of range.
// VecScale() would carry over a cached norm that has underflowed.
static PetscErrorCode CreateScaled(Vec v, int exponent, Vec *scaled) {
  const PetscReal half = (PetscReal)ldexp(1, -exponent / 2),
                  rest = (PetscReal)ldexp(1, exponent / 2 - exponent);
  PetscScalar *values;
  PetscInt length;
  PetscFunctionBegin;
  PetscCall(VecDuplicate(v, scaled));
  PetscCall(VecCopy(v, *scaled));
  PetscCall(VecGetLocalSize(v, &length));
  PetscCall(VecGetArray(*scaled, &values));
  for (PetscInt i = 0; i < length; i++) values[i] = values[i] * half * rest;
  PetscCall(VecRestoreArray(*scaled, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ScaledNorm(Vec v, PetscReal *norm) {
  int exponent;
  SCRATCH_VEC(scaled);
  PetscFunctionBegin;
  PetscCall(FindExponent(v, &exponent));
  PetscCall(CreateScaled(v, exponent, &scaled));
  PetscCall(VecNorm(scaled, NORM_2, norm));
  *norm = (PetscReal)ldexp(*norm, exponent);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Without a matrix, x itself is compared with b. Both are scaled before the product and the
// difference, which could otherwise leave the range too.
static PetscErrorCode Measure(Mat A, Vec b, Vec x, PetscReal *distance) {
  PetscReal size;
  int exponent;
  SCRATCH_VEC(scaled_x);
  SCRATCH_VEC(difference);
  SCRATCH_VEC(product);
  PetscFunctionBegin;
  PetscCall(FindExponent(b, &exponent));
  PetscCall(CreateScaled(x, exponent, &scaled_x));
  PetscCall(CreateScaled(b, exponent, &difference));
  PetscCall(VecNorm(difference, NORM_2, &size));
  if (A) PetscCall(VecDuplicate(b, &product));
  if (A) PetscCall(MatMult(A, scaled_x, product));
  PetscCall(VecAXPY(difference, -1, A ? product : scaled_x));
  PetscCall(ScaledNorm(difference, distance));
  if (size > 0) *distance /= size;
  *distance = PetscAbsReal(*distance); // A NaN may have a sign, which printf() would show.
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RelativeDistance(Vec v, Vec reference, PetscReal *distance) {
  return Measure(NULL, reference, v, distance);
}

PetscErrorCode RelativeResidual(Mat A, Vec b, Vec x, PetscReal *residual) {
  return Measure(A, b, x, residual);
}
