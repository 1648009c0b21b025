KERNEL void apply_route(index_t targets, global const index_t *target, index_t adds, VECTOR(from),
                        VECTOR(to)) {
  global const index_t *start = target + targets, *source = start + targets + 1;
  const index_t i = get_global_id(0);
  if (i >= targets) return;
  global scalar *entry = to + to_offset + target[i];
  const index_t end = start[i + 1];
  scalar value = adds ? *entry : from[from_offset + source[end - 1]];
  for (index_t k = start[i]; adds && k < end; k++) value += from[from_offset + source[k]];
  *entry = value;
}
