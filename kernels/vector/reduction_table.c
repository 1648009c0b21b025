#include "kernels/vector/reduction_table.h"

#define DEFINE_ROW(name, vectors, results, is_maximum, flops, ...)                                 \
  {vectors, results, is_maximum, flops, {__VA_ARGS__}},

const ocl_reduction_row ocl_reduction_rows[] = {OCL_REDUCTION_TABLE(DEFINE_ROW)};
