// The largest or smallest entry of a vector, with its index.
#ifndef OCL_EXTREMUM_H
#define OCL_EXTREMUM_H

#include "kernels/runtime/array.h"

typedef struct {
  double value;
  long index; // -1 for an empty vector
} ocl_extremum;

// Finds the first entry with the largest, or the smallest, real part, and waits for it. As in
// PETSc, a NaN counts only if it is the vector's first entry.
ocl_status ocl_find_extremum(ocl_vector x, bool largest, ocl_extremum *found);

#endif
