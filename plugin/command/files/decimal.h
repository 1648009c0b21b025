// Numbers in text, read the same way in any locale.
#ifndef PETSCOPENCL_TOOL_DECIMAL_H
#define PETSCOPENCL_TOOL_DECIMAL_H

#include <stddef.h>
#include <stdint.h>

// Reads a whole number of at most 18 digits, with no minus sign, from the start of `text`. It
// returns where the number ends, or NULL if there is none. It is inline, as most of a file is
// indices.
static inline char *ParseCount(char *text, int64_t *count) {
  enum { MOST_DIGITS = 18 }; // that cannot overflow
  char *start = text + (*text == '+'), *at = start;
  uint64_t number = 0;
  for (; *at >= '0' && *at <= '9'; at++) number = number * 10 + (uint64_t)(*at - '0');
  *count = (int64_t)number;
  return at > start && at - start <= MOST_DIGITS ? at : NULL;
}

// Reads a decimal number from the start of `text` with strtod(), and returns where it ends, or NULL
// if there is none. The exponent's letter may be Fortran's D, for which `text` is changed and then
// restored. Too large a number comes out infinite.
char *ParseReal(char *text, double *real);

#endif
