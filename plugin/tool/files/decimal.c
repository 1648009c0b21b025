#include "plugin/tool/files/decimal.h"

#include <locale.h>
#include <stdlib.h>

// A double holds this many digits exactly, and these powers of ten.
enum { EXACT_DIGITS = 15, EXACT_POWER = 22 };
enum { COUNT_DIGITS = 18 };

// Appends digits to `number`, which wraps if they are many, and returns how many they are.
static int TakeDigits(const char **at, uint64_t *number) {
  const char *start = *at;
  for (; **at >= '0' && **at <= '9'; ++*at) *number = *number * 10 + (uint64_t)(**at - '0');
  return (int)(*at - start);
}

static bool TakeIsNegative(const char **at) {
  const bool is_negative = **at == '-';
  if (is_negative || **at == '+') ++*at;
  return is_negative;
}

bool ParseCount(const char *word, int64_t *count) {
  uint64_t number = 0;
  const bool is_negative = TakeIsNegative(&word);
  const int digits = TakeDigits(&word, &number);
  *count = (int64_t)number;
  return !is_negative && !*word && digits > 0 && digits <= COUNT_DIGITS;
}

static double ParseSlowly(const char *word) {
  static locale_t plain;
  if (!plain) plain = newlocale(LC_ALL_MASK, "C", NULL);
  return strtod_l(word, NULL, plain);
}

// One operation on exact operands rounds correctly.
static double Scale(uint64_t digits, int64_t power) {
  static const double powers[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  return power < 0 ? (double)digits / powers[-power] : (double)digits * powers[power];
}

bool ParseReal(char *word, double *real) {
  const char *at = word;
  uint64_t mantissa = 0, exponent = 0;
  int decimals = 0, exponent_digits = 0;
  bool shrinks = false;
  const bool is_negative = TakeIsNegative(&at);
  const int whole_digits = TakeDigits(&at, &mantissa);
  if (*at == '.') at++, decimals = TakeDigits(&at, &mantissa);
  char *letter = word + (at - word);
  if (*at == 'e' || *at == 'E' || *at == 'd' || *at == 'D') {
    at++;
    shrinks = TakeIsNegative(&at);
    exponent_digits = TakeDigits(&at, &exponent);
    if (!exponent_digits) return false;
  }
  if (*at || whole_digits + decimals == 0) return false;

  const int64_t power = (int64_t)(shrinks ? -exponent : exponent);
  if (whole_digits + decimals <= EXACT_DIGITS && exponent_digits <= COUNT_DIGITS &&
      llabs(power - decimals) <= EXACT_POWER) {
    *real = (is_negative ? -1 : 1) * Scale(mantissa, power - decimals);
    return true;
  }
  if (*letter) *letter = 'e';
  *real = ParseSlowly(word);
  return true;
}
