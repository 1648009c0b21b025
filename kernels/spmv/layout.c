#include "kernels/spmv/layout.h"

#include <stdio.h>
#include <string.h>

ocl_status ocl_layout_acquire_values(size_t count, ocl_layout_data *data) {
  data->value_count = count;
  return ocl_buffer_acquire(count * ocl.scalar_bytes, &data->values);
}

void ocl_layout_release(ocl_layout_data *data) {
  ocl_buffer_release(&data->values);
  for (int i = 0; i < OCL_LAYOUT_BUFFERS; i++) ocl_buffer_release(&data->buffers[i]);
  *data = (ocl_layout_data){0};
}

ocl_status ocl_launch_product(ocl_kernel kernel, const ocl_product *product, ocl_extent extent,
                              const ocl_arg args[], size_t count) {
  enum { PLAIN_ARGUMENTS = 6, MOST_ARGUMENTS = 32 };
  const ocl_relaxation step = product->relaxation ? *product->relaxation : (ocl_relaxation){0};
  const ocl_arg vectors[] = {OCL_PRODUCT(product),
                             OCL_SPAN(step.earlier),
                             OCL_SPAN(step.scales),
                             ocl_value((ocl_scalar){step.of_x, 0}),
                             ocl_value((ocl_scalar){step.of_earlier, 0}),
                             ocl_value((ocl_scalar){step.of_residual, 0})};
  ocl_arg all[MOST_ARGUMENTS];
  char defines[160];
  (void)snprintf(defines, sizeof defines, "%s%s%s", kernel.defines ? kernel.defines : "",
                 product->is_rounded ? "#define ROUNDED\n" : "",
                 product->relaxation ? "#define RELAXES\n" : "");
  kernel.defines = defines;
  memcpy(all, args, count * sizeof *args);
  memcpy(all + count, vectors, sizeof vectors);
  count += product->relaxation ? sizeof vectors / sizeof *vectors : PLAIN_ARGUMENTS;
  return ocl_launch(&kernel, extent, all, count);
}

ocl_product ocl_product_of_step(const ocl_step *step) {
  return (ocl_product){
      .x = step->product->gathered, .addend = step->operands[OCL_X], .z = step->operands[OCL_W]};
}

ocl_step ocl_product_step(const ocl_csr *csr, const ocl_tiled_product *tiled,
                          const ocl_product *product) {
  return (ocl_step){.kind = OCL_STEP_PRODUCT,
                    .caller = "MatMult",
                    .length = csr->rows,
                    .access = {OCL_WRITE, product->addend.buffer.mem ? OCL_READ : OCL_UNUSED},
                    .operands = {product->z, product->addend},
                    .product = tiled};
}
