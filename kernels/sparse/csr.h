// A sparse matrix on the device, in compressed rows with 32-bit indices.
#ifndef OCL_CSR_H
#define OCL_CSR_H

#include "kernels/runtime/array.h"

typedef struct {
  size_t rows, columns, entries;
  ocl_buffer row_start, column, value;
} ocl_csr;

typedef struct {
  size_t rows, columns, entries;
  size_t index_bytes; // 4 or 8
  const void *row_start, *column;
} ocl_host_pattern;

ocl_status ocl_csr_check_size(size_t rows, size_t columns, size_t entries);

// The contents are undefined. Whatever `csr` held before is released first.
ocl_status ocl_csr_acquire(size_t rows, size_t columns, size_t entries, ocl_csr *csr);
// The same in two steps. The second does nothing if there are values.
ocl_status ocl_csr_acquire_pattern(size_t rows, size_t columns, size_t entries, ocl_csr *csr);
ocl_status ocl_csr_acquire_values(ocl_csr *csr);

// How many work-items should share each row, in a kernel that uses ROW_OF_LANE and LANE.
size_t ocl_lanes_for(const ocl_csr *csr);

// After a new pattern the values are undefined.
ocl_status ocl_csr_upload_pattern(ocl_csr *csr, const ocl_host_pattern *pattern);
ocl_status ocl_csr_upload_values(ocl_csr *csr, const void *values);
void ocl_csr_release(ocl_csr *csr);
size_t ocl_csr_bytes(const ocl_csr *csr);

// Zero where the pattern has no diagonal entry.
ocl_status ocl_csr_get_diagonal(const ocl_csr *csr, ocl_vector diagonal);

// Acquires a copy of the pattern, with undefined values.
ocl_status ocl_csr_copy_pattern(const ocl_csr *csr, ocl_csr *copy);

#define OCL_SCRATCH_CSR(name) __attribute__((cleanup(ocl_csr_release))) ocl_csr name = {0}

// The arguments that a kernel declares with CSR_PATTERN, from csr_arguments.cl.
#define OCL_PATTERN(csr) ocl_int((csr)->rows), ocl_mem((csr)->row_start), ocl_mem((csr)->column)

#endif
