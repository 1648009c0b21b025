// A strip is a rank's rows as one matrix, with its columns numbered as in numbering.h. Products
// work on strips, and everything else on two blocks: the rank's own columns, and its ghosts.
#ifndef OCL_STRIP_H
#define OCL_STRIP_H

#include "kernels/sparse/numbering.h"

// Each acquires patterns only. The ranges are those of the strip's columns.
ocl_status ocl_join_pattern(const ocl_csr *own, const ocl_csr *other, ocl_ranges ranges,
                            ocl_csr *strip);
ocl_status ocl_split_pattern(const ocl_csr *strip, ocl_ranges ranges, ocl_csr *own, ocl_csr *other);

// From the blocks to the strip if it `joins`, or else the other way.
ocl_status ocl_move_values(const ocl_csr *strip, ocl_ranges ranges, const ocl_csr *own,
                           const ocl_csr *other, bool joins);

#endif
