// What the two shapes of the sort share. Keys are handled as bits, whatever their kind.
#include "kernels/runtime/sub_groups.cl"

enum { UNSIGNED, SIGNED, FLOATING };

#if KEY_BYTES == 8
typedef ulong key_t;
#define INFINITE_KEY 0x7ff0000000000000ul
#else
typedef uint key_t;
#define INFINITE_KEY 0x7f800000u
#endif

#if VALUE_BYTES == 8
typedef ulong value_t;
#else
typedef uint value_t;
#endif

#define ALL_ONES (~(key_t)0)
#define SIGN (~(ALL_ONES >> 1))
#define LAST_KEY (KIND == UNSIGNED ? ALL_ONES : ALL_ONES >> 1)

// OF_RUN() is first the count of a digit in a run, and after the scan the place of its first key.
// OF_TILE() counts the digit in the earlier tiles of the same run.
#define PASS                                                                                       \
  index_t count, index_t runs, index_t shift, index_t mask, global index_t *of_runs,               \
      global index_t *of_tiles, global const key_t *keys
#define OF_RUN(run, digit) of_runs[(digit)*runs + (run)]
#define OF_TILE(tile, digit) of_tiles[(tile)*DIGITS + (digit)]

// Null values stand for 0, 1, 2 and so on.
#define MOVED global const value_t *values, global key_t *new_keys, global value_t *new_values

// The unsigned integer that sorts as the key does.
FUNCTION key_t ordered(key_t key) {
  if (KIND == UNSIGNED) return key;
  if (KIND == SIGNED) return key ^ SIGN;
  if ((key & ~SIGN) > INFINITE_KEY) return ALL_ONES;
  return key > SIGN ? ~key : key | SIGN;
}

#define DIGIT(key) ((index_t)(ordered(key) >> shift) & mask)
