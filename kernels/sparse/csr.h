// A sparse matrix on the device, in compressed rows with 32-bit indices.
#ifndef OCL_CSR_H
#define OCL_CSR_H

#include "kernels/runtime/array.h"

typedef struct {
  size_t rows, columns, entries;
  ocl_buffer row_start, column, value;
  bool is_rounded; // to single precision; such a matrix can only multiply, or be transposed
} ocl_csr;

// Returns the bytes of a value in the device's precision, or of one that is rounded.
static inline size_t ocl_value_bytes(bool is_rounded) {
  return is_rounded && ocl.settings.precision.is_double ? ocl.scalar_bytes / 2 : ocl.scalar_bytes;
}

// Acquires `rounded`, unless it has a buffer, and writes `count` scalars to it in single precision.
ocl_status ocl_round_values(ocl_buffer values, size_t count, ocl_buffer *rounded);

typedef struct {
  size_t rows, columns, entries;
  size_t index_bytes; // 4 or 8
  const void *row_start, *column;
} ocl_host_pattern;

// Fails if any of the three sizes is too large for 32-bit indices.
ocl_status ocl_csr_check_size(size_t rows, size_t columns, size_t entries);

// Acquires a matrix's pattern and values, all with undefined contents.
ocl_status ocl_csr_acquire(size_t rows, size_t columns, size_t entries, ocl_csr *csr);

// Acquires a matrix's row starts and columns, with undefined contents, and leaves it without
// values.
ocl_status ocl_csr_acquire_pattern(size_t rows, size_t columns, size_t entries, ocl_csr *csr);

// Acquires undefined values for a pattern. It does nothing if the matrix has values that are not
// rounded.
ocl_status ocl_csr_acquire_values(ocl_csr *csr);

// Returns how many work-items should share each row, in a kernel that uses ROW_OF_LANE and LANE.
size_t ocl_lanes_for(const ocl_csr *csr);

// Returns how many work-items should share each row, in a kernel whose lanes combine their results.
// Such a team lies in one group, and is smaller, so that each lane has several entries.
size_t ocl_team_of(const ocl_csr *csr);

// Returns the size that a team would have on a GPU, for that many rows and entries.
size_t ocl_team_for(size_t rows, size_t entries);

// Acquires a matrix with a copy of a pattern on the host. Its values are undefined.
ocl_status ocl_csr_upload_pattern(ocl_csr *csr, const ocl_host_pattern *pattern);

// Copies all of the matrix's values from the host, where they are in the device's precision.
ocl_status ocl_csr_upload_values(ocl_csr *csr, const void *values);

// Releases the matrix's buffers and zeroes the struct.
void ocl_csr_release(ocl_csr *csr);

// Returns the bytes that the pattern and the values take together, if the values are not rounded.
size_t ocl_csr_bytes(const ocl_csr *csr);

// Writes the matrix's diagonal into a vector, with zero where the pattern has no diagonal entry.
ocl_status ocl_csr_get_diagonal(const ocl_csr *csr, ocl_vector diagonal);

// Replaces the diagonal entries that a matrix with sorted rows has.
ocl_status ocl_csr_set_diagonal(const ocl_csr *csr, ocl_vector diagonal);

// Acquires `copy` for the same pattern, with undefined values.
ocl_status ocl_csr_copy_pattern(const ocl_csr *csr, ocl_csr *copy);

// Declares a matrix that is released however its scope ends.
#define OCL_SCRATCH_CSR(name) __attribute__((cleanup(ocl_csr_release))) ocl_csr name = {0}

// The arguments that a kernel declares with CSR_PATTERN, from csr_arguments.cl.
#define OCL_PATTERN(csr) ocl_int((csr)->rows), ocl_mem((csr)->row_start), ocl_mem((csr)->column)

#endif
