#ifndef OCL_EXTREMUM_H
#define OCL_EXTREMUM_H

#include "kernels/runtime/array.h"

typedef struct {
  double value;
  long index; // -1 for an empty vector
} ocl_extremum;

// The first largest or smallest real part. As in PETSc, a NaN counts only as the first entry.
ocl_status ocl_find_extremum(ocl_vector x, bool largest, ocl_extremum *found);

#endif
