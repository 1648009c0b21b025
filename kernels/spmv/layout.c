#include "kernels/spmv/layout.h"

ocl_step ocl_product_step(const ocl_csr *csr, const ocl_tiled_product *tiled,
                          const ocl_product *product) {
  return (ocl_step){.kind = OCL_STEP_PRODUCT,
                    .caller = "MatMult",
                    .length = csr->rows,
                    .access = {OCL_WRITE, product->addend.buffer.mem ? OCL_READ : OCL_UNUSED},
                    .operands = {product->z, product->addend},
                    .product = tiled};
}
