KERNEL void gather(index_t count, global const index_t *indices, VECTOR(packed), VECTOR(x)) {
  const index_t i = get_global_id(0);
  if (i < count) packed[packed_offset + i] = x[x_offset + indices[i]];
}

KERNEL void scatter(index_t count, global const index_t *indices, VECTOR(packed), VECTOR(x)) {
  const index_t i = get_global_id(0);
  if (i < count) x[x_offset + indices[i]] = packed[packed_offset + i];
}

KERNEL void set_or_add(index_t count, global const index_t *indices, VECTOR(packed), VECTOR(x),
                       scalar a) {
  const index_t i = get_global_id(0);
  if (i >= count) return;
  global scalar *entry = x + x_offset + indices[i];
  *entry = packed ? *entry + times(a, packed[packed_offset + i]) : a;
}

#define ITEMS(type)                                                                                \
  index_t count, global const index_t *indices, index_t first, index_t size, global type *packed,  \
      global type *items
#define ITEM_PART(k) items[(size_t)(first + indices[(k) / size]) * size + (k) % size]

KERNEL void gather_items(ITEMS(uint)) {
  const size_t k = get_global_id(0);
  if (k / size < count) packed[k] = ITEM_PART(k);
}

KERNEL void add_items(ITEMS(scalar)) {
  const size_t k = get_global_id(0);
  if (k / size < count) ITEM_PART(k) += packed[k];
}
