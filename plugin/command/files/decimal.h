// Numbers in text, in any locale. Each function reads one from the start of `text`, and returns
// where it ends, or NULL if there is none.
#ifndef PETSCOPENCL_TOOL_DECIMAL_H
#define PETSCOPENCL_TOOL_DECIMAL_H

#include <stddef.h>
#include <stdint.h>

// Inline, as most of a file is indices.
static inline char *ParseCount(char *text, int64_t *count) {
  enum { MOST_DIGITS = 18 }; // that cannot overflow
  char *start = text + (*text == '+'), *at = start;
  uint64_t number = 0;
  for (; *at >= '0' && *at <= '9'; at++) number = number * 10 + (uint64_t)(*at - '0');
  *count = (int64_t)number;
  return at > start && at - start <= MOST_DIGITS ? at : NULL;
}

// Correctly rounded. The exponent's letter may be Fortran's D. Too large a number comes out
// infinite.
char *ParseReal(char *text, double *real);

#endif
