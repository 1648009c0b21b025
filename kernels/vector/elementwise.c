#include "kernels/vector/elementwise.h"

#include "kernels/vector/tiles.h"

extern const char elementwise_cl[];

#define DEFINE_ROW(name, w, x, y, flops, statement)                                                \
  {{OCL_##w, OCL_##x, OCL_##y},                                                                    \
   flops,                                                                                          \
   "#define W_ACCESS " #w "\n#define X_ACCESS " #x "\n#define Y_ACCESS " #y                        \
   "\n#define STATEMENT " statement "\n"},

const ocl_elementwise_row ocl_elementwise_rows[] = {OCL_ELEMENTWISE_TABLE(DEFINE_ROW)};

ocl_status ocl_elementwise(ocl_elementwise_op op, const ocl_vector vectors[OCL_ELEMENTWISE_VECTORS],
                           const ocl_scalar scalars[OCL_ELEMENTWISE_SCALARS]) {
  if (op == OCL_SET && ocl_vector_try_set_uniform(vectors[0], scalars[0])) return OCL_OK;
  const ocl_elementwise_row *row = &ocl_elementwise_rows[op];
  const ocl_kernel kernel = ocl_tiled_kernel(elementwise_cl, "elementwise", row->defines);
  const ocl_tiling tiling = ocl_tile_for_update(vectors[0].length);
  ocl_span spans[OCL_ELEMENTWISE_VECTORS];
  for (int i = 0; i < OCL_ELEMENTWISE_VECTORS; i++)
    OCL_TRY(ocl_device_open(vectors[i], row->access[i], &spans[i]));
  OCL_TRY(OCL_LAUNCH(kernel, tiling.work_items, ocl_int(vectors[0].length), ocl_int(tiling.run),
                     OCL_SPAN(spans[0]), OCL_SPAN(spans[1]), OCL_SPAN(spans[2]),
                     ocl_value(scalars[0]), ocl_value(scalars[1]), ocl_value(scalars[2])));
  for (int i = 0; i < OCL_ELEMENTWISE_VECTORS; i++)
    OCL_TRY(ocl_device_close(vectors[i], row->access[i]));
  return OCL_OK;
}
