#include "kernels/coarsen/level_arguments.cl"

// MIS(2); see aggregate.h. A node's key says that it is a root, that it is none, or else that it is
// still a candidate with this priority. Two equal keys may make two roots that are close, which is
// harmless. Strength need not be symmetric: the greatest candidate is decided in every round.
#define NO_ROOT 0u
#define ROOT UINT_MAX

#define MIS2 GRAPH, float threshold
#define FOR_STRONG_CONNECTIONS(k)                                                                  \
  for (index_t k = node_start[node]; k < node_start[node + 1]; k++)                                \
    if (IS_STRONG(k, node, threshold))

enum { MOST_CONNECTIONS_COMPARED = 128 };

// A node that is strong for none of its neighbours would be alone in its aggregate, so it goes
// last.
KERNEL void draw_keys(MIS2, long first_node, global uint *keys, global uint *near) {
  const index_t node = get_global_id(0), self = first_own + node;
  if (node >= nodes) return;
  uint key = 1 + (uint)(scramble(first_node + node) >> 34);
  FOR_STRONG_CONNECTIONS(k)
  if (strength[k] >= threshold * strongest[neighbour[k]]) key |= 1u << 31;
  keys[self] = strongest[self] > 0 ? key : NO_ROOT;
  near[self] = ROOT - 1;
}

// Keys only fall or become ROOT, so both extremes are final.
KERNEL void propagate_keys(MIS2, global const uint *keys, global uint *near) {
  const index_t node = get_global_id(0), self = first_own + node;
  if (node >= nodes || near[self] == ROOT || near[self] == NO_ROOT) return;
  uint greatest = keys[self];
  FOR_STRONG_CONNECTIONS(k) greatest = max(greatest, keys[neighbour[k]]);
  near[self] = greatest;
}

KERNEL void decide(MIS2, global uint *keys, global const uint *near, global uint *has_candidates) {
  const index_t node = get_global_id(0), self = first_own + node;
  if (node >= nodes || keys[self] == ROOT || keys[self] == NO_ROOT) return;
  uint greatest = near[self];
  FOR_STRONG_CONNECTIONS(k) greatest = max(greatest, near[neighbour[k]]);
  if (greatest == ROOT)
    keys[self] = NO_ROOT;
  else if (greatest == keys[self])
    keys[self] = ROOT;
  else
    atomic_or(has_candidates, 1);
}

KERNEL void mark_roots(MIS2, global const uint *keys, global uint *marks) {
  const index_t node = get_global_id(0);
  if (node < nodes) marks[node] = keys[first_own + node] == ROOT;
}

KERNEL void label_roots(MIS2, global const uint *places, long first_label, global long *labels) {
  const index_t node = get_global_id(0);
  if (node >= nodes) return;
  labels[first_own + node] = places[node + 1] > places[node] ? first_label + places[node] : -1;
}

KERNEL void join_aggregates(MIS2, global const long *labels, global long *joined) {
  const index_t node = get_global_id(0), self = first_own + node;
  if (node >= nodes) return;
  long best = labels[self];
  float best_pull = 0;
  joined[self] = best;
  if (best >= 0) return;
  const index_t end = node_start[node + 1];
  FOR_STRONG_CONNECTIONS(k) {
    const long label = labels[neighbour[k]];
    if (label < 0 || label == best) continue;
    float pull = 0;
    for (index_t other = k; other < min(end, k + MOST_CONNECTIONS_COMPARED); other++)
      if (labels[neighbour[other]] == label) pull += strength[other];
    if (pull <= best_pull) continue;
    best = label;
    best_pull = pull;
  }
  joined[self] = best;
}
