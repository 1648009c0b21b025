// A strip is a rank's rows as one matrix, with its columns numbered as in numbering.h. Products
// work on strips, and everything else on two blocks: the rank's own columns, and its ghosts.
#ifndef OCL_STRIP_H
#define OCL_STRIP_H

#include "kernels/sparse/numbering.h"

// Acquires the strip's pattern, without values, from those of its two blocks. `ranges` describes
// the strip's columns.
ocl_status ocl_join_pattern(const ocl_csr *own, const ocl_csr *other, ocl_ranges ranges,
                            ocl_csr *strip);

// Acquires the patterns of the two blocks, without values, from the strip's. `ranges` describes the
// strip's columns.
ocl_status ocl_split_pattern(const ocl_csr *strip, ocl_ranges ranges, ocl_csr *own, ocl_csr *other);

// Copies the values from the two blocks to the strip if it `joins`, and else from the strip to the
// blocks. All three must have a buffer for their values.
ocl_status ocl_move_values(const ocl_csr *strip, ocl_ranges ranges, const ocl_csr *own,
                           const ocl_csr *other, bool joins);

#endif
