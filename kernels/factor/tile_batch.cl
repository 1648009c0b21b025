// What the layout of tiles and their solve share. The host defines PASSES and BATCH_ENTRIES, and
// WAITS if a group may wait for the results of others.
#include "kernels/factor/factor_arguments.cl"

#define BATCH_ROWS (PASSES * FULL_GROUP)

// Consecutive places of one tile. A pass takes FULL_GROUP of them, in a step for each of their
// levels. Batch t is the first of tile t. The host knows only the size, which is 32 bytes.
typedef struct __attribute__((aligned(16))) {
  index_t first, rows, first_entry, entries;
  ulong steps;  // of each pass in 16 bits, from the lowest on; 0 for no pass
  index_t next; // in the same tile, or NO_INDEX
  index_t unused;
} batch;

// A row within its batch, in four numbers of 16 bits: where its entries begin, the first that needs
// a result of its own pass, where they end, and its step. They stay packed until they are used, as
// unpacking would wait for a load that is meant to run ahead.
typedef ulong row_task;
enum { TASK_BEGIN = 0, TASK_WAITING = 16, TASK_END = 32, TASK_STEP = 48 };
#define FIELD_OF(task, field) ((index_t)((task) >> (field)) & USHRT_MAX)
