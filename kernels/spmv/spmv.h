// A matrix that can multiply: its CSR, and the layout chosen for it at the first product.
#ifndef OCL_SPMV_H
#define OCL_SPMV_H

#include "kernels/spmv/layout_choice.h"

// All zeros is a matrix with no pattern yet. One that has multiplied must keep its address: when
// memory runs out, it gives up its layout and its transpose, and builds the same again later.
typedef struct ocl_matrix {
  ocl_csr csr;
  ocl_spmv_kind requested; // a layout that cannot hold the pattern gives way to the automatic one
  bool saves_memory;       // the automatic one makes no second copy of the values
  ocl_spmv_kind kind;      // OCL_SPMV_AUTO until one is built
  ocl_layout_data layout;
  bool layout_has_values;
  ocl_buffer rounded; // the values that the layout reads, in single precision, once a product asks
  bool has_rounded_values;
  struct ocl_cached_transpose *transpose; // made for the first transposed product
  struct ocl_matrix *next, **link;        // in the list of those that may have such caches
} ocl_matrix;

// Releases what the matrix held, takes `csr` over and leaves it all zeros. `requested` names the
// layout to try first.
void ocl_matrix_take_pattern(ocl_matrix *matrix, ocl_csr *csr, ocl_spmv_kind requested);

// Marks the values of the layout and of the transpose as stale. Whoever writes the CSR's values
// must call it.
void ocl_matrix_note_new_values(ocl_matrix *matrix);

// Rounds the values of a matrix that `saves_memory` and requests no layout to single precision, in
// which it and its transpose then multiply, and frees the others. ocl_csr_acquire_values() undoes
// that.
ocl_status ocl_matrix_round(ocl_matrix *matrix);

// Releases the values of the CSR and of its transpose, and keeps all patterns. The matrix cannot
// multiply until it has new ones.
void ocl_matrix_drop_values(ocl_matrix *matrix);

// Releases the rounded copy of the values, which the next product that needs it makes again.
void ocl_matrix_drop_rounded_values(ocl_matrix *matrix);

// Lends the transpose, or the conjugate transpose, which it builds or refreshes if need be. The
// matrix keeps it. Only one is lent at a time, and it is safe from eviction until any matrix is
// launched or analysed, or until ocl_matrix_return_transpose().
ocl_status ocl_matrix_get_transpose(ocl_matrix *matrix, bool conjugates, ocl_matrix **transpose);

// Ends the loan of ocl_matrix_get_transpose(), so that the transpose may be evicted again.
void ocl_matrix_return_transpose(void);

// Releases the layout and the transpose, and keeps the CSR.
void ocl_matrix_drop_caches(ocl_matrix *matrix);

// Releases the CSR and all that was derived from it. The matrix may then take a new pattern.
void ocl_matrix_release(ocl_matrix *matrix);

// Chooses and builds the layout, unless there is one. The first product does that too.
ocl_status ocl_matrix_analyse(ocl_matrix *matrix);

// Queues or defers z = A x + addend, on spans that ocl_product_open() gave. It first builds the
// layout, or refreshes its values, if need be.
ocl_status ocl_matrix_launch(ocl_matrix *matrix, const ocl_product *product);

// Opens the vectors of z = A x + addend on the device, for any number of launches. The addend may
// be absent, {0}, or z itself. The caller must close z afterwards.
ocl_status ocl_product_open(ocl_vector x, ocl_vector addend, ocl_vector z, ocl_product *product);

#endif
