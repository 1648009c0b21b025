// How the results of a triangular solve pass between work-groups that wait for each other.
//
// A result is its own flag, so no access needs to be ordered with another. NVIDIA's volatile
// accesses go past a compute unit's cache. For AMD, the ones that promise so are relaxed atomics,
// which its compiler, Clang, offers in OpenCL C 1.2 too.
#ifdef ATOMIC_WAITS
#ifdef __MEMORY_SCOPE_DEVICE
#define LOAD_BITS(at) __scoped_atomic_load_n(at, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define STORE_BITS(at, x) __scoped_atomic_store_n(at, x, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#else
#define LOAD_BITS(at) __atomic_load_n(at, __ATOMIC_RELAXED)
#define STORE_BITS(at, x) __atomic_store_n(at, x, __ATOMIC_RELAXED)
#endif

FUNCTION scalar look_at(global scalar *result) {
  global real_bits *bits = (global real_bits *)result;
#if COMPLEX
  return (scalar)(as_real(LOAD_BITS(bits)), as_real(LOAD_BITS(bits + 1)));
#else
  return as_real(LOAD_BITS(bits));
#endif
}

FUNCTION void publish(global scalar *result, scalar x) {
  global real_bits *bits = (global real_bits *)result;
  STORE_BITS(bits, as_real_bits(real_part(x)));
#if COMPLEX
  STORE_BITS(bits + 1, as_real_bits(x.y));
#endif
}
#else
#define look_at(result) (*(volatile global const scalar *)(result))
#define publish(result, x) (*(volatile global scalar *)(result) = (x))
#endif

// Polls for the results at those of `count` places that lie before the place `end`. The others of
// `known` must be zero. It looks at all that are missing together, so that a row waits only as long
// as for its last input.
FUNCTION void await_all(scalar known[], const index_t from[], index_t count, index_t end,
                        global scalar *results, WAITING) {
  bool is_missing = true;
  for (uint look = 0; is_missing && look <= patience; look++) {
    UNROLLED_FOR (u, count)
      if (from[u] < end && (look == 0 || is_unwritten(known[u])))
        known[u] = look_at(results + from[u]);
    is_missing = false;
    UNROLLED_FOR (u, count) is_missing |= is_unwritten(known[u]);
  }
  if (is_missing) *alarm = 1;
}
