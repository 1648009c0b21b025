// A layout is a cache derived from CSR, with the kernel that multiplies by it.
#ifndef OCL_LAYOUT_H
#define OCL_LAYOUT_H

#include "kernels/fusion/recorder.h"
#include "kernels/runtime/launch.h"
#include "kernels/sparse/survey.h"

// Turns a product into a step of a polynomial smoother, in which the addend is b:
//
//   z = of_x x + of_earlier earlier + of_residual scales (b - A x)
//
// An absent b counts as zeros, and absent scales as ones. A vector whose factor is 0 is not read.
// `earlier` may be z itself.
typedef struct {
  ocl_span earlier, scales;
  double of_x, of_earlier, of_residual;
} ocl_relaxation;

// z = A x + addend. The addend may be absent or z itself; if not, the old z is never read.
typedef struct {
  ocl_span x, addend, z;
  bool is_rounded;                  // it takes A's values in single precision
  const ocl_relaxation *relaxation; // or NULL
} ocl_product;

// The arguments that a kernel declares with PRODUCT_VECTORS, for a product without a relaxation.
#define OCL_PRODUCT(product)                                                                       \
  OCL_SPAN((product)->x), OCL_SPAN((product)->addend), OCL_SPAN((product)->z)

enum { OCL_LAYOUT_BUFFERS = 4 };

// What a layout keeps. Each one names the buffers and the two numbers for itself.
typedef struct {
  ocl_buffer buffers[OCL_LAYOUT_BUFFERS];
  size_t count, width;
  ocl_buffer values; // in its own order; empty if it reads those of the CSR
  size_t value_count;
  char defines[96]; // of its kernels
  char detail[96];  // for the user
} ocl_layout_data;

typedef struct {
  // Declines, by leaving `accepted` false, if it cannot hold the pattern within `budget` bytes.
  ocl_status (*build)(const ocl_csr *csr, const ocl_survey *survey, size_t budget,
                      ocl_layout_data *data, bool *accepted);
  // NULL for a layout that reads the CSR values.
  ocl_status (*refresh)(const ocl_csr *csr, const ocl_layout_data *data);
  // `values` are the layout's or the CSR's, or a rounded copy of them if the product asks for one.
  ocl_status (*multiply)(const ocl_csr *csr, const ocl_layout_data *data, ocl_buffer values,
                         const ocl_product *product);
} ocl_layout;

extern const ocl_layout ocl_scalar_layout, ocl_vector_layout, ocl_balanced_layout, ocl_grid_layout,
    ocl_block_layout, ocl_mesh_layout;

// The grid, block and mesh layouts store this many rows side by side, entry by entry, so that
// neighbouring work-items read neighbouring values. One entry of each of them is a slot.
enum { OCL_SLICE = 32 };

// Describes one of a layout's kernels. It borrows the defines of `data`.
static inline ocl_kernel ocl_layout_kernel(const char *source, const char *name,
                                           const ocl_layout_data *data) {
  return (ocl_kernel){.source = source, .name = name, .defines = data->defines, .group = 0};
}

// Acquires a layout's own values.
ocl_status ocl_layout_acquire_values(size_t count, ocl_layout_data *data);

// Releases a layout's buffers and zeroes the struct.
void ocl_layout_release(ocl_layout_data *data);

// Queues the variant of a layout's kernel that the product asks for. The kernel's last parameters
// are PRODUCT_VECTORS, from product_arguments.cl, and `args` are those before them.
ocl_status ocl_launch_product(ocl_kernel kernel, const ocl_product *product, ocl_extent extent,
                              const ocl_arg args[], size_t count);

// Calls ocl_launch_product() for that many work-items, with the remaining arguments as its `args`.
#define OCL_LAUNCH_PRODUCT(kernel, product, count, ...)                                            \
  ocl_launch_product(kernel, product, (ocl_extent){.work_items = (count)}, OCL_ARGS(__VA_ARGS__))

// Returns whether a product is one that a fused kernel can compute.
static inline bool ocl_product_is_plain(const ocl_product *product) {
  return !product->is_rounded && !product->relaxation;
}

// Returns the step that records a plain product, for a layout that can multiply tile by tile, so
// that the operations after it may join its kernel. The step borrows `tiled`.
ocl_step ocl_product_step(const ocl_csr *csr, const ocl_tiled_product *tiled,
                          const ocl_product *product);

// Returns the product that such a step records.
ocl_product ocl_product_of_step(const ocl_step *step);

// Returns whether a layout of that many bytes is within the budget, and within the device's largest
// buffer.
static inline bool ocl_layout_fits(size_t bytes, size_t budget) {
  return bytes <= ocl_min(budget, ocl.device.largest_buffer);
}

#endif
