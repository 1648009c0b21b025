// Which layout a pattern gets. The choice changes the rounding, so it depends on the pattern and
// the device alone, and never on a timing.
#ifndef OCL_LAYOUT_CHOICE_H
#define OCL_LAYOUT_CHOICE_H

#include "kernels/spmv/layout.h"

typedef enum {
  OCL_SPMV_AUTO,
  OCL_SPMV_SCALAR,
  OCL_SPMV_VECTOR,
  OCL_SPMV_BALANCED,
  OCL_SPMV_GRID,
  OCL_SPMV_BLOCK,
  OCL_SPMV_MESH,
  OCL_SPMV_KINDS
} ocl_spmv_kind;

extern const char *const ocl_spmv_names[OCL_SPMV_KINDS];

// Returns the functions of a kind of layout, which must not be OCL_SPMV_AUTO.
const ocl_layout *ocl_layout_of(ocl_spmv_kind kind);

// Builds a layout in `data`, which must be all zeros, and gives its `kind`. That is the `requested`
// one if it can hold the pattern, and else the automatic one, which makes no second copy of the
// values if it `saves_memory`. After a failure `data` holds nothing, and `kind` is OCL_SPMV_AUTO.
ocl_status ocl_layout_choose(const ocl_csr *csr, ocl_spmv_kind requested, bool saves_memory,
                             ocl_spmv_kind *kind, ocl_layout_data *data);

#endif
