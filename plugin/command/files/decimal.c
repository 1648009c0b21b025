#include "plugin/command/files/decimal.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

char *ParseReal(char *text, double *real) {
  static locale_t plain; // the program's own locale may write a decimal comma
  char *end;
  if (!plain) plain = newlocale(LC_ALL_MASK, "C", NULL);
  char *letter = text + strspn(text, "+-.0123456789");
  const char given = *letter;
  if (given == 'd' || given == 'D') *letter = 'e'; // strtod() knows no Fortran
  *real = strtod_l(text, &end, plain);
  *letter = given;
  // strtod() also takes leading blanks, hexadecimal numbers, inf and nan, which a file may not
  // have.
  return end > text && end <= text + strspn(text, "+-.0123456789eEdD") ? end : NULL;
}
