// The table of checks, and the function of each.
#ifndef PETSCOPENCL_CHECK_CHECKS_H
#define PETSCOPENCL_CHECK_CHECKS_H

#include "kernels/spmv/spmv.h"
#include "plugin/command/check/trial.h"

// Those of kernels/runtime/capabilities.h.
typedef enum {
  POLLED_RESULTS = 1,
  STREAMING_LOADS = 2,
  WAITING_GROUPS = 4,
  TENSOR_CORES = 8
} VendorPath;

typedef struct {
  const char *name;
  CheckFunction *function;
  unsigned vendor_paths; // which it takes where they are on
  ocl_spmv_kind spmv;    // OCL_SPMV_AUTO for the user's choice
  bool multiplies;       // it uses a kernel that -opencl_spmv chooses
  bool fuses;            // the others run with fusion off
  bool spans_ranks;      // it is repeated on all ranks together
  const char *bypass;    // the option that keeps this work off the device, or NULL
} Check;

extern const Check checks[];
extern const int check_count;

CheckFunction CheckTransfers, CheckElementwise, CheckReductions, CheckManyVectors, CheckScatters;
CheckFunction CheckFusedUpdates, CheckFusedProduct;
CheckFunction CheckScan, CheckSort;
CheckFunction CheckMultiply, CheckTransposedProducts, CheckCOO, CheckTranspose;
CheckFunction CheckILU, CheckICC, CheckLU, CheckSOR, CheckPointBlocks;
CheckFunction CheckProducts, CheckMultigrid;
CheckFunction CheckDenseMultiply, CheckDenseLU;

#endif
