// Pseudo-random vectors that are the same however they are divided among ranks.
#ifndef OCL_NOISE_H
#define OCL_NOISE_H

#include "kernels/runtime/array.h"

// Fills x with real entries in [-1, 1) that look random. Entry i depends on `first` + i alone.
ocl_status ocl_fill_noise(ocl_vector x, cl_long first);

#endif
