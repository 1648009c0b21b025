KERNEL void fill_noise(index_t length, long first, VECTOR(x)) {
  const index_t i = get_global_id(0);
  if (i < length) x[x_offset + i] = from_real((real)(scramble(first + i) >> 40) * 0x1p-23f - 1);
}
