#include "kernels/runtime/fingerprint.h"

#include <string.h>

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15) // its fraction, in units of 2^-64

enum { RUN = 64 };

// Different words give different results, and so does one word at different positions. The results
// are summed, so that the processor can work on several at once.
static uint64_t mix(uint64_t word, size_t position) {
  const uint64_t keyed = word + position * GOLDEN_RATIO;
  const uint64_t product = (keyed ^ keyed >> 32) * UINT64_C(0xbf58476d1ce4e5b9);
  return product ^ product >> 29;
}

static uint64_t fingerprint_of_range(const char *data, size_t begin, size_t end) {
  uint64_t sum = 0, word;
  for (; begin + sizeof word <= end; begin += sizeof word) {
    memcpy(&word, data + begin, sizeof word);
    sum += mix(word, begin);
  }
  if (begin == end) return sum;
  word = 0;
  memcpy(&word, data + begin, end - begin);
  return sum + mix(word, begin);
}

uint64_t ocl_fingerprint(const void *data, size_t bytes) {
  return data ? fingerprint_of_range(data, 0, bytes) : 0;
}

// The multiples of the golden ratio spread evenly over the unit interval, however many there are.
uint64_t ocl_sampled_fingerprint(const void *data, size_t bytes, size_t places) {
  if (!data || bytes <= places * RUN) return ocl_fingerprint(data, bytes);
  uint64_t sum = fingerprint_of_range(data, bytes - RUN, bytes);
  for (size_t i = 0; i + 1 < places; i++) {
    const size_t begin = ((i * GOLDEN_RATIO >> 32) * (bytes / RUN) >> 32) * RUN;
    sum += fingerprint_of_range(data, begin, begin + RUN);
  }
  return sum;
}
