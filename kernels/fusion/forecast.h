// Reductions often come in a row, as a norm and a dot product do in CG. Where the same ones have
// followed a sequence twice, its kernel computes them too, and they cost no launch and no wait.
//
// A guess is only ever used for the same reduction of the same memory, with nothing queued in
// between. A wrong one wastes some arithmetic.
#ifndef OCL_FORECAST_H
#define OCL_FORECAST_H

#include "kernels/fusion/sequences.h"

// All zeros is closed.
typedef struct {
  ocl_signature leader; // of the steps that ended in the first reduction
  size_t length;
  ocl_followers seen, guessed;
  ocl_scalar results[OCL_MAX_RESULTS]; // of the first reduction, and then of the guessed ones
  int first_guess;                     // its place there
} ocl_forecast;

// Opens a forecast for `count` steps that end in a reduction. It appends the reductions that it
// expects next to `steps`, which has room for OCL_MAX_STEPS + 1, and returns the new number of
// steps.
int ocl_forecast_open(ocl_forecast *forecast, ocl_sequences *sequences, ocl_step steps[],
                      int count);

// Notes that this reduction has followed the others, and returns true, if the forecast is open, is
// for vectors of this length and has room.
bool ocl_forecast_admits(ocl_forecast *forecast, const ocl_step *reduction);

// Returns the results of a reduction that was guessed, which the forecast owns, or NULL if it was
// not guessed.
const ocl_scalar *ocl_forecast_results(const ocl_forecast *forecast, const ocl_step *reduction);

// Closes the forecast if it is open, and stores with its sequence which reductions followed.
void ocl_forecast_close(ocl_forecast *forecast, ocl_sequences *sequences);

#endif
