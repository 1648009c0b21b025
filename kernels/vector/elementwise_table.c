#include "kernels/vector/elementwise_table.h"

#define DEFINE_ROW(name, w, x, y, factors, cost, text)                                             \
  {.access = {OCL_##w, OCL_##x, OCL_##y},                                                          \
   .scalars = (factors),                                                                           \
   .flops = (cost),                                                                                \
   .statement = (text)},

const ocl_elementwise_row ocl_elementwise_rows[] = {OCL_ELEMENTWISE_TABLE(DEFINE_ROW)};
