// What the kernels of dense matrices share.
#define DENSE(name)                                                                                \
  global scalar *name, long name##_offset, long name##_row_step, long name##_column_step
#define AT(name, i, j)                                                                             \
  name[name##_offset + (long)(i)*name##_row_step + (long)(j)*name##_column_step]

// c - a b. These are the only kernels that fuse, which doubles their speed. They do so by name, so
// that the rounding is still the source's.
FUNCTION scalar less_product(scalar c, scalar a, scalar b) {
#if COMPLEX
  return (scalar)(fma(a.y, b.y, fma(-a.x, b.x, c.x)), fma(-a.y, b.x, fma(-a.x, b.y, c.y)));
#else
  return fma(-a, b, c);
#endif
}
