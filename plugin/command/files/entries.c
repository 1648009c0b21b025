#include "plugin/command/files/entries.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  PetscInt *starts, *columns;
  PetscScalar *values;
} Rows;

static void RowsRelease(Rows *self) {
  (void)PetscFree(self->starts);
  (void)PetscFree2(self->columns, self->values);
}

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

// MergeRow() keeps an entry's place in the input in its `row`. That makes the sort stable, so that
// repeated entries add up in the order of the file.
static int ByColumnThenPlace(const void *left, const void *right) {
  const Entry *a = left, *b = right;
  if (a->column != b->column) return a->column < b->column ? -1 : 1;
  return (a->row > b->row) - (a->row < b->row);
}

// Sorts a row, and returns how many entries are left when repeats have been added.
static PetscInt MergeRow(PetscInt length, PetscInt columns[], PetscScalar values[],
                         Entry scratch[]) {
  PetscInt ascending = 1, merged = 0;
  while (ascending < length && columns[ascending - 1] < columns[ascending]) ascending++;
  if (ascending >= length) return length;
  for (PetscInt k = 0; k < length; k++)
    scratch[k] = (Entry){.row = k, .column = columns[k], .value = values[k]};
  qsort(scratch, (size_t)length, sizeof *scratch, ByColumnThenPlace);
  for (PetscInt k = 0; k < length; k++) {
    const bool repeats = merged && columns[merged - 1] == scratch[k].column;
    if (!repeats) columns[merged++] = scratch[k].column;
    values[merged - 1] = repeats ? values[merged - 1] + scratch[k].value : scratch[k].value;
  }
  return merged;
}

// Inserts a zero on the diagonal of a sorted row that has no entry there, and returns the row's
// length. GroupByRow() has left room for it.
static PetscInt FillDiagonal(PetscInt diagonal, PetscInt length, PetscInt columns[],
                             PetscScalar values[]) {
  for (PetscInt k = 0; k < length; k++)
    if (columns[k] == diagonal) return length;
  PetscInt k = length;
  for (; k > 0 && columns[k - 1] > diagonal; k--)
    columns[k] = columns[k - 1], values[k] = values[k - 1];
  columns[k] = diagonal, values[k] = 0;
  return length + 1;
}

// Sorts and merges each row, and closes the gaps between rows. The list of entries has been copied,
// so it serves as scratch.
static void MergeRows(Entries *entries, bool fills_diagonal, Rows *rows) {
  for (PetscInt i = 0, start = 0, end = 0; i < entries->rows->n; i++) {
    const PetscInt next = rows->starts[i + 1];
    PetscInt *columns = rows->columns + start;
    PetscScalar *values = rows->values + start;
    PetscInt length = MergeRow(next - start - fills_diagonal, columns, values, entries->list);
    entries->distinct += length;
    if (fills_diagonal) length = FillDiagonal(entries->rows->rstart + i, length, columns, values);
    for (PetscInt k = 0; k < length; k++, end++)
      rows->columns[end] = columns[k], rows->values[end] = values[k];
    rows->starts[i + 1] = end;
    start = next;
  }
}

PetscErrorCode EntriesAssemble(Entries *entries, bool fills_diagonal, Mat *A) {
  __attribute__((cleanup(RowsRelease))) Rows rows = {0};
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
  PetscFunctionReturn(PETSC_SUCCESS);
}
