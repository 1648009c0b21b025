// The weighted errors by which a time stepper chooses its step.
#ifndef OCL_ERROR_NORM_H
#define OCL_ERROR_NORM_H

#include "kernels/runtime/array.h"

// The error is |y - u| unless it is given. Absent tolerance vectors give way to the scalars.
enum {
  OCL_ERROR_U,
  OCL_ERROR_Y,
  OCL_ERROR_GIVEN,
  OCL_ERROR_ATOL,
  OCL_ERROR_RTOL,
  OCL_ERROR_VECTORS
};

// Three measures: against both tolerances together, the absolute one, and the relative one.
enum { OCL_ERROR_MEASURES = 3 };

typedef struct {
  ocl_vector vectors[OCL_ERROR_VECTORS];
  double atol, rtol;
  double ignore_below; // entries where u or y is smaller are left out
  bool maximum;        // else the sum of squares
} ocl_error_request;

// Computes this rank's part of the weighted errors, and waits for it. `results` gets the three
// measures, and then the number of entries that went into each.
ocl_status ocl_weighted_errors(const ocl_error_request *request,
                               ocl_scalar results[2 * OCL_ERROR_MEASURES]);

#endif
