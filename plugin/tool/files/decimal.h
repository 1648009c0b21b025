// Numbers in text, in any locale. Each function reads one from the start of `text`, and returns
// where it ends, or NULL if there is none.
#ifndef PETSCOPENCL_TOOL_DECIMAL_H
#define PETSCOPENCL_TOOL_DECIMAL_H

#include <stdint.h>

char *ParseCount(char *text, int64_t *count);

// Correctly rounded. The exponent's letter may be Fortran's D. Too large a number comes out
// infinite.
char *ParseReal(char *text, double *real);

#endif
