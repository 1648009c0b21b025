#include "plugin/command/files/decimal.h"

#include <float.h>
#include <locale.h>
#include <stdbool.h>
#include <stdlib.h>

enum { LARGEST_POWER = 27 }; // of ten that a 64-bit mantissa holds

// Appends digits to `number`, which sticks at UINT64_MAX, and returns how many they are.
static int TakeDigits(char **text, uint64_t *number) {
  char *start = *text, *at = start;
  uint64_t sum = *number;
  for (; *at >= '0' && *at <= '9'; at++)
    sum = sum < UINT64_MAX / 10 ? sum * 10 + (uint64_t)(*at - '0') : UINT64_MAX;
  *text = at;
  *number = sum;
  return (int)(at - start);
}

static bool TakeIsNegative(char **at) {
  const bool is_negative = **at == '-';
  if (is_negative || **at == '+') ++*at;
  return is_negative;
}

static double ParseSlowly(const char *text) {
  static locale_t plain;
  if (!plain) plain = newlocale(LC_ALL_MASK, "C", NULL);
  return strtod_l(text, NULL, plain);
}

// Fails for the rare number so near the middle of two doubles that the error here could decide it.
static bool ScaleQuickly(uint64_t digits, int64_t power, double *real) {
  static long double powers[LARGEST_POWER + 1] = {1};
  if (digits == UINT64_MAX || llabs(power) > LARGEST_POWER) return false;
  for (int i = 1; !powers[LARGEST_POWER]; i++) powers[i] = 10 * powers[i - 1];
  const long double scaled = power < 0 ? digits / powers[-power] : digits * powers[power];
  *real = (double)(scaled * (1 - 4 * LDBL_EPSILON));
  return *real == (double)(scaled * (1 + 4 * LDBL_EPSILON));
}

char *ParseReal(char *text, double *real) {
  char *at = text;
  uint64_t mantissa = 0, exponent = 0;
  int decimals = 0;
  bool shrinks = false;
  const bool is_negative = TakeIsNegative(&at);
  const int whole_digits = TakeDigits(&at, &mantissa);
  if (*at == '.') at++, decimals = TakeDigits(&at, &mantissa);
  char *letter = at;
  if (*at == 'e' || *at == 'E' || *at == 'd' || *at == 'D') {
    at++;
    shrinks = TakeIsNegative(&at);
    if (!TakeDigits(&at, &exponent)) return NULL;
  }
  if (whole_digits + decimals == 0) return NULL;

  const int64_t power = (shrinks ? -1 : 1) * (int64_t)(exponent < INT32_MAX ? exponent : INT32_MAX);
  if (ScaleQuickly(mantissa, power - decimals, real)) {
    if (is_negative) *real = -*real;
    return at;
  }
  if (letter < at) *letter = 'e';
  *real = ParseSlowly(text);
  return at;
}
