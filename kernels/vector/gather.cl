KERNEL void gather(index_t count, global const index_t *indices, VECTOR(packed), VECTOR(x)) {
  const index_t i = get_global_id(0);
  if (i < count) packed[packed_offset + i] = x[x_offset + indices[i]];
}

KERNEL void scatter(index_t count, global const index_t *indices, VECTOR(packed), VECTOR(x)) {
  const index_t i = get_global_id(0);
  if (i < count) x[x_offset + indices[i]] = packed[packed_offset + i];
}
