#include "kernels/vector/reduction_table.h"

#define DEFINE_ROW(name, operands, outputs, maximum, cost, ...)                                    \
  {.vectors = (operands),                                                                          \
   .results = (outputs),                                                                           \
   .is_maximum = (maximum),                                                                        \
   .flops = (cost),                                                                                \
   .terms = {__VA_ARGS__}},

const ocl_reduction_row ocl_reduction_rows[] = {OCL_REDUCTION_TABLE(DEFINE_ROW)};
