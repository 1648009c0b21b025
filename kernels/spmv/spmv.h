// A matrix that can multiply: its CSR, and the layout chosen for it at the first product.
#ifndef OCL_SPMV_H
#define OCL_SPMV_H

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

// All zeros is a matrix with no pattern yet. One that has multiplied must keep its address: when
// memory runs out, it gives up its layout and its transpose, and builds the same again later.
typedef struct ocl_matrix {
  ocl_csr csr;
  ocl_spmv_kind requested; // a layout that cannot hold the pattern gives way to the automatic one
  bool saves_memory;       // the automatic one makes no second copy of the values
  ocl_spmv_kind kind;      // OCL_SPMV_AUTO until one is built
  ocl_layout_data layout;
  bool layout_has_values;
  uint64_t pattern_stamp, values_stamp;   // never the same twice, for caches that others keep
  struct ocl_cached_transpose *transpose; // made for the first transposed product
  struct ocl_matrix *next, **link;        // in the list of those that may have such caches
} ocl_matrix;

// The matrix takes the CSR over. Whoever then writes its values must say so.
void ocl_matrix_take_pattern(ocl_matrix *matrix, ocl_csr *csr, ocl_spmv_kind requested);
void ocl_matrix_note_new_values(ocl_matrix *matrix);

// Lends the transpose, which stays the matrix's own. One is lent at a time, until the next launch
// of any matrix or the second call.
ocl_status ocl_matrix_get_transpose(ocl_matrix *matrix, bool conjugates, ocl_matrix **transpose);
void ocl_matrix_return_transpose(void);

// Keeps the CSR alone.
void ocl_matrix_drop_caches(ocl_matrix *matrix);
void ocl_matrix_release(ocl_matrix *matrix);

// Chooses and builds the layout, which the first product does too.
ocl_status ocl_matrix_analyse(ocl_matrix *matrix);

ocl_status ocl_matrix_launch(ocl_matrix *matrix, const ocl_product *product);

// Access to the vectors of z = A x + addend, for any number of launches. The addend may be
// absent, {0}, or z itself. Close z afterwards.
ocl_status ocl_product_open(ocl_vector x, ocl_vector addend, ocl_vector z, ocl_product *product);

#endif
