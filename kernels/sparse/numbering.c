#include "kernels/sparse/numbering.h"

#include "kernels/runtime/launch.h"

extern const char numbering_cl[];

OCL_KERNEL(numbering_cl, list_entries);
OCL_KERNEL(numbering_cl, number_globally);
OCL_KERNEL(numbering_cl, number_locally);
OCL_KERNEL(numbering_cl, renumber);

#define NUMBERING(n) ocl_bytes(&(n)->ranges, sizeof(ocl_ranges)), ocl_mem((n)->ghosts)

ocl_status ocl_list_entries(const ocl_csr *csr, const ocl_numbering *rows,
                            const ocl_numbering *columns, size_t at, const ocl_coo_list *list) {
  return OCL_LAUNCH(list_entries, csr->entries, OCL_PATTERN(csr), ocl_int(csr->entries),
                    NUMBERING(rows), NUMBERING(columns), ocl_int(at), ocl_mem(list->rows),
                    ocl_mem(list->columns));
}

ocl_status ocl_number_globally(const ocl_numbering *numbering, ocl_buffer indices,
                               ocl_buffer places, size_t count, ocl_buffer *global) {
  OCL_TRY(ocl_buffer_acquire(count * sizeof(cl_long), global));
  return OCL_LAUNCH(number_globally, count, ocl_int(count), NUMBERING(numbering), ocl_mem(indices),
                    ocl_mem(places), ocl_mem(*global));
}

ocl_status ocl_number_locally(const ocl_numbering *numbering, ocl_buffer global, size_t count,
                              ocl_buffer *indices) {
  OCL_TRY(ocl_buffer_acquire(count * sizeof(cl_uint), indices));
  return OCL_LAUNCH(number_locally, count, ocl_int(count), NUMBERING(numbering), ocl_mem(global),
                    ocl_mem(*indices));
}

ocl_status ocl_renumber(const ocl_numbering *from, const ocl_numbering *to, ocl_buffer indices,
                        size_t count, ocl_buffer renumbered, size_t at) {
  return OCL_LAUNCH(renumber, count, ocl_int(count), NUMBERING(from), NUMBERING(to),
                    ocl_mem(indices), ocl_mem(renumbered), ocl_int(at));
}
