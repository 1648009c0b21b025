// The triangular solve by tiles. Each row does the arithmetic of solve_row() in sweep.cl, in the
// same order. The parameters are the fields of ocl_tile_layout, ocl_sweep_entries and ocl_sweep.
#include "kernels/factor/awaiting.cl"
#include "kernels/factor/tile_batch.cl"

#define SCALE_AT(place) vectors[(size_t)rows + (place)]
#define KEPT_AT(place) vectors[2 * (size_t)rows + (place)]

// Where groups wait for each other, a result is its own flag and cannot take the place of b. The
// results then come last, and after them the counter of tickets, which starts at minus one.
#define RESULTS(waits) (vectors + ((waits) ? 3 * (size_t)rows : 0))
#define TICKETS ((global index_t *)(RESULTS(true) + rows))

KERNEL void gather_by_place(index_t rows, global const index_t *row_at, VECTOR(b),
                            global const index_t *b_order, global const scalar *scale, VECTOR(old),
                            scalar keep, global scalar *vectors, index_t waits) {
  const index_t place = get_global_id(0);
  if (place >= rows) return;
  const index_t row = row_at[place];
  vectors[place] = b[b_offset + (b_order ? b_order[row] : row)];
  if (scale) SCALE_AT(place) = scale[row];
  if (old) KEPT_AT(place) = real_part(keep) * old[old_offset + row];
  if (waits) RESULTS(true)[place] = (scalar)as_real(~(real_bits)0);
  if (waits && place == 0) *TICKETS = NO_INDEX;
}

KERNEL void scatter_by_row(index_t rows, global const index_t *row_at, global const scalar *vectors,
                           VECTOR(x), global const index_t *x_order, index_t waits) {
  const index_t place = get_global_id(0);
  if (place >= rows) return;
  const index_t row = row_at[place];
  x[x_offset + (x_order ? x_order[row] : row)] = RESULTS(waits)[place];
}

#define ITEM_ENTRIES (BATCH_ENTRIES / GROUP)
#define AHEAD 8 // entries that a row loads together
#define TAIL 4  // a row's last entries, which it holds in registers until its step

// A batch in local memory. An entry is a weight, and the slot of the result to multiply it by. If
// that result was known before the batch, the weight is the product already, and the slot is
// MULTIPLIED, which holds 1. The entry PADDING is zero. So no load depends on a branch.
#define MULTIPLIED BATCH_ROWS
#define PADDING BATCH_ENTRIES
#define STAGED local const scalar *weight, local const ushort *slot, local scalar *result

// Multiplying by 1 changes no real number, but it may change a complex one that is infinite.
FUNCTION scalar term_of(scalar weight, index_t slot, local const scalar *result) {
  const scalar product = times(weight, result[slot]);
  return COMPLEX && slot == MULTIPLIED ? weight : product;
}

FUNCTION scalar subtract_entries(scalar sum, index_t begin, index_t end, STAGED) {
  for (index_t first = begin; first < end; first += AHEAD) {
    scalar term[AHEAD];
    UNROLLED_FOR (u, AHEAD) {
      const index_t k = first + u < end ? first + u : PADDING;
      term[u] = term_of(weight[k], slot[k], result);
    }
    UNROLLED_FOR (u, AHEAD) sum -= term[u];
  }
  return sum;
}

typedef struct {
  row_task task;
  scalar b, scale, kept;
} row_data;

// Solves a row for each work-item, and returns its result. The steps follow each other, so each row
// does all it can before them: it subtracts its leading entries, and loads its last TAIL.
FUNCTION scalar solve_pass(row_data row, index_t own_slot, index_t steps, bool scales, bool keeps,
                           STAGED) {
  const index_t begin = FIELD_OF(row.task, TASK_BEGIN), end = FIELD_OF(row.task, TASK_END);
  const index_t tail = max(end, begin + TAIL) - TAIL,
                waiting = min(FIELD_OF(row.task, TASK_WAITING), tail);
  scalar sum = subtract_entries(row.b, begin, waiting, weight, slot, result), tail_weight[TAIL];
  index_t tail_slot[TAIL];
  UNROLLED_FOR (u, TAIL) {
    const index_t k = tail + u < end ? tail + u : PADDING;
    tail_weight[u] = weight[k];
    tail_slot[u] = slot[k];
  }
  index_t step = 0;
  do {
    if (step == FIELD_OF(row.task, TASK_STEP)) {
      sum = subtract_entries(sum, waiting, tail, weight, slot, result);
      UNROLLED_FOR (u, TAIL) sum -= term_of(tail_weight[u], tail_slot[u], result);
      if (scales) sum = times(sum, row.scale);
      if (keeps) sum = row.kept + sum;
      result[own_slot] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (++step < steps);
  return never_all_ones(sum);
}

// A work-item's share of all that a batch reads and that depends on no other row.
typedef struct {
  index_t input[ITEM_ENTRIES];
  scalar value[ITEM_ENTRIES];
  row_data row[PASSES];
} share;

FUNCTION void load_share(share *s, const batch *b, index_t rows, global const row_task *tasks,
                         global const index_t *input, global const scalar *value,
                         global const scalar *vectors, bool scales, bool keeps) {
  const row_task idle = (row_task)USHRT_MAX << TASK_STEP;
  UNROLLED_FOR (u, ITEM_ENTRIES) {
    const index_t k = u * GROUP + get_local_id(0);
    s->input[u] = k < b->entries ? input[b->first_entry + k] : NO_INDEX;
    s->value[u] = k < b->entries ? value[b->first_entry + k] : ZERO;
  }
  UNROLLED_FOR (pass, PASSES) {
    const index_t i = pass * GROUP + get_local_id(0), place = b->first + i;
    s->row[pass].task = i < b->rows ? tasks[place] : idle;
    s->row[pass].b = i < b->rows ? vectors[place] : ZERO;
    s->row[pass].scale = i < b->rows && scales ? SCALE_AT(place) : ZERO;
    s->row[pass].kept = i < b->rows && keeps ? KEPT_AT(place) : ZERO;
  }
}

// Puts a share's entries in local memory. Inputs have earlier places than their rows, so those
// before the batch's `first` are known or awaited, and the others are in the batch.
FUNCTION void stage_entries(const share *s, index_t first, global scalar *results,
                            local scalar *weight, local ushort *slot, bool waits, WAITING) {
  scalar known[ITEM_ENTRIES];
  UNROLLED_FOR (u, ITEM_ENTRIES)
    known[u] = !waits && s->input[u] < first ? results[s->input[u]] : ZERO;
  if (waits) await_all(known, s->input, ITEM_ENTRIES, first, results, patience, alarm);
  UNROLLED_FOR (u, ITEM_ENTRIES) {
    const index_t k = u * GROUP + get_local_id(0), from = s->input[u];
    weight[k] = from < first ? times(s->value[u], known[u]) : s->value[u];
    slot[k] = from < first || from == NO_INDEX ? MULTIPLIED : from - first;
  }
}

// A group solves a tile. While it solves one batch, the next one's loads are under way, and so is
// the description of the one after that.
FUNCTION void solve_tile(index_t tile, index_t rows, global const batch *batches,
                         global const row_task *tasks, global const index_t *input,
                         global const scalar *value, global scalar *vectors, index_t scales,
                         index_t keeps, local scalar *weight, local ushort *slot,
                         local scalar *result, bool waits, WAITING) {
  batch now = batches[tile], next = batches[now.next == NO_INDEX ? tile : now.next];
  share loaded;
  load_share(&loaded, &now, rows, tasks, input, value, vectors, scales, keeps);
  if (get_local_id(0) == 0) {
    weight[PADDING] = ZERO;
    slot[PADDING] = MULTIPLIED;
    result[MULTIPLIED] = ONE;
  }
  bool is_last;
  do {
    row_data row[PASSES];
    UNROLLED_FOR (pass, PASSES) row[pass] = loaded.row[pass];
    stage_entries(&loaded, now.first, RESULTS(waits), weight, slot, waits, patience, alarm);
    is_last = now.next == NO_INDEX;
    if (!is_last) load_share(&loaded, &next, rows, tasks, input, value, vectors, scales, keeps);
    const batch later = batches[next.next == NO_INDEX ? tile : next.next];
    barrier(CLK_LOCAL_MEM_FENCE);
    // The rows move up, as registers have no index, and PoCL takes a minute to build this unrolled.
    index_t i = get_local_id(0);
    ulong steps = now.steps;
    do {
      const scalar x =
          solve_pass(row[0], i, steps & USHRT_MAX, scales, keeps, weight, slot, result);
      if (i < now.rows && waits) publish(RESULTS(true) + now.first + i, x);
      if (i < now.rows && !waits) vectors[now.first + i] = x;
      UNROLLED_FOR (pass, PASSES - 1) row[pass] = row[pass + 1];
      i += GROUP;
    } while (steps >>= 16);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    now = next;
    next = later;
  } while (!is_last);
}

#if TURNS > 1
// A pass has a row for each work-item, so no narrowed kernel could solve it. The layout is made for
// the groups that the driver allows instead.
#elif WAITS
// Solves all the tiles in one launch. They are numbered stage by stage and groups draw tickets for
// them, so the rows that one waits for belong to groups that have started.
KERNEL void solve_tiles_waiting(index_t rows, index_t tiles, global const batch *batches,
                                global const row_task *tasks, global const index_t *input,
                                global const scalar *value, global scalar *vectors, index_t scales,
                                index_t keeps, WAITING) {
  local scalar weight[BATCH_ENTRIES + 1], result[BATCH_ROWS + 1];
  local ushort slot[BATCH_ENTRIES + 1];
  local index_t ticket;
  for (;;) {
    if (get_local_id(0) == 0) ticket = atomic_inc(TICKETS) + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    const index_t tile = ticket;
    if (tile >= tiles) return;
    solve_tile(tile, rows, batches, tasks, input, value, vectors, scales, keeps, weight, slot,
               result, true, patience, alarm);
  }
}
#else
// Solves the tiles of one stage. A group reads only results of earlier launches and its own.
KERNEL void solve_tiles(index_t rows, index_t first_tile, global const batch *batches,
                        global const row_task *tasks, global const index_t *input,
                        global const scalar *value, global scalar *vectors, index_t scales,
                        index_t keeps) {
  local scalar weight[BATCH_ENTRIES + 1], result[BATCH_ROWS + 1];
  local ushort slot[BATCH_ENTRIES + 1];
  solve_tile(first_tile + get_group_id(0), rows, batches, tasks, input, value, vectors, scales,
             keeps, weight, slot, result, false, 0, 0);
}
#endif
