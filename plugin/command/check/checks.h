// The table of checks, and the function of each; trial.h says how such a function is run.
#ifndef PETSCOPENCL_CHECK_CHECKS_H
#define PETSCOPENCL_CHECK_CHECKS_H

#include "kernels/spmv/spmv.h"
#include "plugin/command/check/trial.h"

// The vendor paths of kernels/runtime/capabilities.h, as bits of a set.
typedef enum {
  POLLED_RESULTS = 1,
  STREAMING_LOADS = 2,
  WAITING_GROUPS = 4,
  TENSOR_CORES = 8,
  ATOMIC_WAITS = 16,
  SUB_GROUPS = 32
} VendorPath;

// Other kernels take the results of these as indices, so after a wrong one they would read and
// write outside their buffers.
typedef enum { SCAN = 1, SORT = 2, SUB_GROUP_SCAN = 4 } BuildingBlock;

typedef struct {
  const char *name;
  CheckFunction *function;
  unsigned vendor_paths; // which it takes where they are on
  // A path that programs take only after all its checks have passed. It is on in those alone, and
  // they run only where a device offers it.
  VendorPath tries;
  unsigned tests, needs; // BuildingBlock bits; it is skipped if one that it needs has failed
  ocl_spmv_kind spmv;    // OCL_SPMV_AUTO for the user's choice
  bool multiplies;       // it uses a kernel that -opencl_spmv chooses
  bool fuses;            // the others run with fusion off
  bool tiles;            // the others solve their triangles without tiles
  bool spans_ranks;      // it is repeated on all ranks together
  const char *bypass;    // the option that keeps this work off the device, or NULL
} Check;

extern const Check checks[];
extern const int check_count;

// Checks that vectors of several lengths reach the device and come back.
CheckFunction CheckTransfers;

// Checks VecAXPY() and VecPointwiseMult().
CheckFunction CheckElementwise;

// Checks a dot product, two norms and VecMax().
CheckFunction CheckReductions;

// Checks VecMDot() and VecMAXPY().
CheckFunction CheckManyVectors;

// Checks a random scatter, forward with insertion and in reverse with addition.
CheckFunction CheckScatters;

// Checks that a long sequence of element-wise operations and a dot product is fused, and right.
CheckFunction CheckFusedUpdates;

// Checks that MatMult() and a dot product are fused, and right.
CheckFunction CheckFusedProduct;

// Checks those of CheckReductions() and CheckManyVectors() together.
CheckFunction CheckAllReductions;

// Checks a prefix sum.
CheckFunction CheckScan;

// Checks a stable sort of keys with values.
CheckFunction CheckSort;

// Checks MatMult() and MatMultAdd() with the kernel that the options in force name, on a matrix
// that suits it.
CheckFunction CheckMultiply;

// Checks MatMultTranspose() and MatMultTransposeAdd().
CheckFunction CheckTransposedProducts;

// Checks assembly from coordinates that repeat, and that cross ranks.
CheckFunction CheckCOO;

// Checks MatTranspose().
CheckFunction CheckTranspose;

// Checks the set-up and the application of PCILU.
CheckFunction CheckILU;

// Checks the same for a matrix of many thin levels, whose triangles a GPU solves by tiles.
CheckFunction CheckTiledILU;

// Checks many applications of PCILU to matrices with short and with long rows, since a fault in
// waiting may depend on timing.
CheckFunction CheckRepeatedILU;

// Checks the set-up and the application of PCICC.
CheckFunction CheckICC;

// Checks the set-up and the application of a sparse PCLU.
CheckFunction CheckLU;

// Checks the set-up and the application of PCSOR.
CheckFunction CheckSOR;

// Checks the set-up and the application of PCPBJACOBI.
CheckFunction CheckPointBlocks;

// Checks MatPtAP().
CheckFunction CheckProducts;

// Checks that CG with amgopencl reaches stock's solution in few iterations.
CheckFunction CheckMultigrid;

// Checks MatMult() and MatMultTranspose() of a dense matrix.
CheckFunction CheckDenseMultiply;

// Checks a dense LU that must pivot, and a solve with it.
CheckFunction CheckDenseLU;

#endif
