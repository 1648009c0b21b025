#include "kernels/vector/elementwise_table.h"

#define DEFINE_ROW(name, w, x, y, scalars, flops, statement)                                       \
  {{OCL_##w, OCL_##x, OCL_##y}, scalars, flops, statement},

const ocl_elementwise_row ocl_elementwise_rows[] = {OCL_ELEMENTWISE_TABLE(DEFINE_ROW)};
