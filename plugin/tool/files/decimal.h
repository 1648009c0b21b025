#ifndef PETSCOPENCL_TOOL_DECIMAL_H
#define PETSCOPENCL_TOOL_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

// Each reads a whole word, and tells whether that was such a number.
bool ParseCount(const char *word, int64_t *count);

// Correctly rounded, in any locale. The exponent's letter may be Fortran's D. Too large a number
// comes out infinite.
bool ParseReal(char *word, double *real);

#endif
