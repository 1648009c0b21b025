// The scalar type is chosen when the device is opened, so one build serves every precision.
#ifndef OCL_SCALAR_H
#define OCL_SCALAR_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  bool is_double, is_complex;
} ocl_precision;

// A scalar of any precision, on its way to or from the device.
typedef struct {
  double re, im;
} ocl_scalar;

// Returns the bytes of a real number in that precision.
static inline size_t ocl_real_size(ocl_precision precision) {
  return precision.is_double ? sizeof(double) : sizeof(float);
}

// Returns the bytes of a scalar, real or complex, in that precision.
static inline size_t ocl_scalar_size(ocl_precision precision) {
  return ocl_real_size(precision) * (precision.is_complex ? 2 : 1);
}

// Returns entry i of a host array of scalars in that precision.
static inline ocl_scalar ocl_scalar_load(ocl_precision precision, const void *array, size_t i) {
  const size_t re = precision.is_complex ? 2 * i : i;
  const double *doubles = (const double *)array;
  const float *floats = (const float *)array;
  ocl_scalar value = {precision.is_double ? doubles[re] : floats[re], 0};
  if (precision.is_complex) value.im = precision.is_double ? doubles[re + 1] : floats[re + 1];
  return value;
}

// Rounds a value to that precision, and stores it as entry i of a host array. A real precision
// drops the imaginary part.
static inline void ocl_scalar_store(ocl_precision precision, void *array, size_t i,
                                    ocl_scalar value) {
  const size_t parts = precision.is_complex ? 2 : 1;
  for (size_t part = 0; part < parts; part++) {
    const double real = part ? value.im : value.re;
    if (precision.is_double)
      ((double *)array)[parts * i + part] = real;
    else
      ((float *)array)[parts * i + part] = (float)real;
  }
}

#endif
