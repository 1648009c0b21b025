KERNEL void triad(index_t n, VECTOR(a), VECTOR(b), VECTOR(c), scalar factor) {
  const index_t i = get_global_id(0);
  if (i < n) a[a_offset + i] = b[b_offset + i] + times(factor, c[c_offset + i]);
}
