// A layout is a cache derived from CSR, with the kernel that multiplies by it.
#ifndef OCL_LAYOUT_H
#define OCL_LAYOUT_H

#include "kernels/fusion/recorder.h"
#include "kernels/runtime/launch.h"
#include "kernels/sparse/survey.h"

// z = A x + addend. The addend may be absent or z itself; if not, the old z is never read.
typedef struct {
  ocl_span x, addend, z;
} ocl_product;

#define OCL_PRODUCT(product)                                                                       \
  OCL_SPAN((product)->x), OCL_SPAN((product)->addend), OCL_SPAN((product)->z)

enum { OCL_LAYOUT_BUFFERS = 5 };

// What a layout keeps. Each one names the buffers and the two numbers for itself.
typedef struct {
  ocl_buffer buffers[OCL_LAYOUT_BUFFERS];
  size_t count, width;
  char defines[96]; // of its kernels
  char detail[96];  // for the user
} ocl_layout_data;

typedef struct {
  // Declines, by leaving `accepted` false, if it cannot hold the pattern within `budget` bytes.
  ocl_status (*build)(const ocl_csr *csr, const ocl_survey *survey, size_t budget,
                      ocl_layout_data *data, bool *accepted);
  // NULL for a layout that reads the CSR values.
  ocl_status (*refresh)(const ocl_csr *csr, const ocl_layout_data *data);
  ocl_status (*multiply)(const ocl_csr *csr, const ocl_layout_data *data,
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

// Returns the step that records a product, for a layout that can multiply tile by tile, so that the
// operations after it may join its kernel. The step borrows `tiled`.
ocl_step ocl_product_step(const ocl_csr *csr, const ocl_tiled_product *tiled,
                          const ocl_product *product);

// The arguments that such a step gives the layout's own kernel.
#define OCL_ARRAYS_OF_STEP(step)                                                                   \
  ocl_mem((step)->product->arrays[0]), ocl_mem((step)->product->arrays[1]),                        \
      ocl_mem((step)->product->arrays[2])
#define OCL_PRODUCT_OF_STEP(step)                                                                  \
  OCL_SPAN((step)->product->gathered), OCL_SPAN((step)->operands[OCL_X]),                          \
      OCL_SPAN((step)->operands[OCL_W])

// Returns whether a layout of that many bytes is within the budget, and within the device's largest
// buffer.
static inline bool ocl_layout_fits(size_t bytes, size_t budget) {
  return bytes <= ocl_min(budget, ocl.device.largest_buffer);
}

#endif
