// Simple kernels come first, as later checks rely on them. The time goes into compiling, so a check
// should reuse the programs of others where it can.
#include "plugin/command/check/checks.h"

static const char host_factor[] = "-pc_factor_mat_solver_type petsc, with -mat_type aijopencl,";
static const char other_pc[] = "another -pc_type, such as jacobi,";
static const char host_products[] = "-matptap_via scalable, and likewise -matmatmult_via,";
static const char host_dense[] = "-mat_type dense";

const Check checks[] = {
    {"transfers", .function = CheckTransfers},
    {"element-wise operations", .function = CheckElementwise},
    {"reductions", CheckReductions, .vendor_paths = POLLED_RESULTS},
    {"MDot and MAXPY", CheckManyVectors, .vendor_paths = POLLED_RESULTS},
    {"scatters", CheckScatters, .spans_ranks = true},
    {"scan", .function = CheckScan},
    {"sort", .function = CheckSort},
    {"MatMult, scalar", CheckMultiply, .spmv = OCL_SPMV_SCALAR, .multiplies = true},
    {"MatMult, vector", CheckMultiply, .spmv = OCL_SPMV_VECTOR, .multiplies = true},
    {"MatMult, balanced", CheckMultiply, STREAMING_LOADS, .spmv = OCL_SPMV_BALANCED,
     .multiplies = true},
    {"MatMult, grid", CheckMultiply, .spmv = OCL_SPMV_GRID, .multiplies = true},
    {"MatMult, block", CheckMultiply, STREAMING_LOADS, .spmv = OCL_SPMV_BLOCK, .multiplies = true},
    {"MatMult, mesh", CheckMultiply, .spmv = OCL_SPMV_MESH, .multiplies = true},
    {"MatMult, as chosen", CheckMultiply, .spans_ranks = true, .multiplies = true},
    {"fused updates", CheckFusedUpdates, POLLED_RESULTS, .fuses = true},
    {"fused MatMult", CheckFusedProduct, POLLED_RESULTS, .fuses = true, .multiplies = true},
    {"transposed products", CheckTransposedProducts, .spans_ranks = true, .multiplies = true},
    {"COO assembly", CheckCOO, .spans_ranks = true},
    {"MatTranspose", CheckTranspose, .spans_ranks = true},
    {"ILU", CheckILU, WAITING_GROUPS, .bypass = host_factor},
    {"ICC", CheckICC, WAITING_GROUPS, .bypass = host_factor},
    {"LU", CheckLU, WAITING_GROUPS, .bypass = host_factor},
    {"SOR", CheckSOR, WAITING_GROUPS, .bypass = other_pc},
    {"point-block Jacobi", CheckPointBlocks, .bypass = other_pc},
    {"matrix products", CheckProducts, .spans_ranks = true, .bypass = host_products},
    {"dense MatMult", CheckDenseMultiply, .bypass = host_dense},
    {"dense LU", CheckDenseLU, WAITING_GROUPS | TENSOR_CORES, .bypass = host_dense},
    {"amgopencl", CheckMultigrid, .spans_ranks = true, .multiplies = true,
     .bypass = "-pc_type gamg"},
};

const int check_count = PETSC_STATIC_ARRAY_LENGTH(checks);
