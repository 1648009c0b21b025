// What a pattern looks like, in a few numbers.
#ifndef OCL_SURVEY_H
#define OCL_SURVEY_H

#include "kernels/sparse/csr.h"

typedef struct {
  size_t longest_row;
  size_t filled_rows; // rows with an entry
} ocl_survey;

// Measures a pattern, and waits for the numbers.
ocl_status ocl_survey_pattern(const ocl_csr *csr, ocl_survey *survey);

// Acquires `list` and fills it with the rows that have an entry, in order.
ocl_status ocl_list_filled_rows(const ocl_csr *csr, ocl_buffer *list);

#endif
