#include "plugin/tool/files/entries.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  PetscInt *starts, *columns;
  PetscScalar *values;
} Rows;

PetscErrorCode EntriesCreate(MPI_Comm comm, PetscInt rows, PetscInt columns, PetscInt block_size,
                             Entries *entries) {
  PetscFunctionBegin;
  PetscCall(PetscLayoutCreateFromSizes(comm, PETSC_DECIDE, rows, block_size, &entries->rows));
  PetscCall(PetscLayoutCreateFromSizes(comm, PETSC_DECIDE, columns, block_size, &entries->columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode EntriesDestroy(Entries *entries) {
  PetscFunctionBegin;
  PetscCall(PetscLayoutDestroy(&entries->rows));
  PetscCall(PetscLayoutDestroy(&entries->columns));
  PetscCall(PetscFree(entries->list));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Touching new memory for the first time would otherwise take as long as parsing its text.
static void PreferHugePages(void *memory, size_t bytes) {
  const size_t before = (uintptr_t)memory % (size_t)getpagesize();
  (void)madvise((char *)memory - before, before + bytes, MADV_HUGEPAGE);
}

PetscErrorCode EntriesKeep(Entries *entries, const Entry batch[], int count) {
  const PetscInt first = entries->rows->rstart, end = entries->rows->rend;
  PetscFunctionBegin;
  if (entries->count + (size_t)count > entries->room) {
    entries->room = 2 * entries->count + (size_t)count;
    PetscCall(PetscRealloc(entries->room * sizeof(Entry), &entries->list));
    PreferHugePages(entries->list, entries->room * sizeof(Entry));
  }
  for (const Entry *entry = batch; entry < batch + count; entry++)
    if (entry->row >= first && entry->row < end) entries->list[entries->count++] = *entry;
  PetscCheck(entries->count <= (size_t)(PETSC_MAX_INT - entries->rows->n), PETSC_COMM_SELF,
             PETSC_ERR_SUP, "a rank has more entries than an index can hold; use more ranks");
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A counting sort, which keeps the order within a row. Each row gets `spare` free places at its
// end.
static PetscErrorCode GroupByRow(const Entries *entries, PetscInt spare, Rows *rows) {
  const PetscInt count = entries->rows->n, first = entries->rows->rstart;
  const size_t places = entries->count + (size_t)(spare * count);
  PetscFunctionBegin;
  PetscCall(PetscCalloc1((size_t)count + 2, &rows->starts));
  PetscCall(PetscMalloc2(places, &rows->columns, places, &rows->values));
  PreferHugePages(rows->columns, places * sizeof *rows->columns);
  PreferHugePages(rows->values, places * sizeof *rows->values);
  PetscInt *next = rows->starts + 1;
  for (size_t k = 0; k < entries->count; k++) next[entries->list[k].row - first + 1]++;
  for (PetscInt i = 0; i < count; i++) next[i + 1] += next[i] + spare;
  for (size_t k = 0; k < entries->count; k++) {
    const PetscInt place = next[entries->list[k].row - first]++;
    rows->columns[place] = entries->list[k].column;
    rows->values[place] = entries->list[k].value;
  }
  for (PetscInt i = 0; i < count; i++) next[i] += spare;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Within a row, an entry's `row` is its place in the input.
static int ByColumnThenPlace(const void *left, const void *right) {
  const Entry *a = left, *b = right;
  if (a->column != b->column) return a->column < b->column ? -1 : 1;
  return (a->row > b->row) - (a->row < b->row);
}

// Sorts a row into `scratch`, and returns how many entries are left when repeats have been added.
static PetscInt MergeRow(const Rows *rows, PetscInt start, PetscInt length, Entry scratch[]) {
  bool is_sorted = true;
  PetscInt merged = 0;
  for (PetscInt k = 0; k < length; k++) {
    scratch[k] = (Entry){k, rows->columns[start + k], rows->values[start + k]};
    is_sorted = is_sorted && (!k || scratch[k - 1].column <= scratch[k].column);
  }
  if (!is_sorted) qsort(scratch, (size_t)length, sizeof *scratch, ByColumnThenPlace);
  for (PetscInt k = 0; k < length; k++) {
    if (merged && scratch[merged - 1].column == scratch[k].column)
      scratch[merged - 1].value += scratch[k].value;
    else
      scratch[merged++] = scratch[k];
  }
  return merged;
}

static void Append(Rows *rows, PetscInt *end, PetscInt column, PetscScalar value) {
  rows->columns[*end] = column;
  rows->values[(*end)++] = value;
}

// In place. The list of entries has been copied, and serves as scratch.
static void MergeRows(Entries *entries, bool fills_diagonal, Rows *rows) {
  const Entry *row = entries->list;
  for (PetscInt i = 0, start = 0, end = 0; i < entries->rows->n; i++) {
    const PetscInt diagonal = entries->rows->rstart + i, next = rows->starts[i + 1];
    const PetscInt length = MergeRow(rows, start, next - start - fills_diagonal, entries->list);
    PetscInt k = 0;
    for (; k < length && row[k].column < diagonal; k++)
      Append(rows, &end, row[k].column, row[k].value);
    if (fills_diagonal && (k == length || row[k].column > diagonal))
      Append(rows, &end, diagonal, 0);
    for (; k < length; k++) Append(rows, &end, row[k].column, row[k].value);
    entries->distinct += length;
    rows->starts[i + 1] = end;
    start = next;
  }
}

PetscErrorCode EntriesAssemble(Entries *entries, bool fills_diagonal, Mat *A) {
  Rows rows;
  PetscFunctionBegin;
  PetscCall(GroupByRow(entries, fills_diagonal, &rows));
  MergeRows(entries, fills_diagonal, &rows);
  PetscCall(PetscFree(entries->list));
  PetscCall(MatCreate(entries->rows->comm, A));
  PetscCall(MatSetSizes(*A, entries->rows->n, entries->columns->n, entries->rows->N,
                        entries->columns->N));
  PetscCall(MatSetBlockSize(*A, entries->rows->bs));
  PetscCall(MatSetType(*A, MATAIJ));
  PetscCall(MatSeqAIJSetPreallocationCSR(*A, rows.starts, rows.columns, rows.values));
  PetscCall(MatMPIAIJSetPreallocationCSR(*A, rows.starts, rows.columns, rows.values));
  PetscCall(PetscFree(rows.starts));
  PetscCall(PetscFree2(rows.columns, rows.values));
  PetscFunctionReturn(PETSC_SUCCESS);
}
