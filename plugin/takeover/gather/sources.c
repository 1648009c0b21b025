#include "plugin/takeover/gather/sources.h"

#include "plugin/petsc/mat_arrays.h"

// The arrays of a rank's rows, and which of them are wanted.
typedef struct {
  MatArrays own, others;
  const PetscInt *ghosts;
  PetscInt first_column; // of the diagonal block
  PetscInt copies;       // of each row, for that many interleaved unknowns, as MAIJ has them
} RowArrays;

// Appends what the stored entries from `begin` to `end` hold of a row. For BAIJ each of them is a
// block, which is stored by columns.
static void AppendRun(const MatArrays *block, PetscInt row, PetscInt begin, PetscInt end,
                      Entries entries, LocalRows *to) {
  const PetscInt size = (PetscInt)block->block_size;
  if (size == 1 && begin < end) {
    entries.count = end - begin;
    entries.columns = block->column + begin;
    entries.values = block->values + begin;
    LocalRowsAppend(to, entries);
    return;
  }
  for (PetscInt k = begin; k < end; k++)
    for (PetscInt j = 0; j < size; j++) {
      const PetscInt column = block->column[k] * size + j;
      entries.count = 1;
      entries.columns = &column;
      entries.values =
          block->values + ((size_t)k * (size_t)size + (size_t)j) * (size_t)size + row % size;
      LocalRowsAppend(to, entries);
    }
}

typedef struct {
  PetscInt begin, end;
} Run;

static Run RunOfRow(const MatArrays *block, PetscInt row) {
  if (!block->entries) return (Run){0};
  const PetscInt size = (PetscInt)block->block_size;
  const PetscInt *start = block->row_start + (size == 1 ? row : row / size);
  return (Run){.begin = start[0], .end = start[1]};
}

// The diagonal block's columns lie between the lower and the higher ghosts.
static void AppendRow(const RowArrays *from, PetscInt row, PetscInt copy, LocalRows *to) {
  const Entries own = {.scale = from->copies, .shift = from->copies * from->first_column + copy};
  const Entries other = {.scale = from->copies, .shift = copy, .map = from->ghosts};
  const Run inside = RunOfRow(&from->own, row), outside = RunOfRow(&from->others, row);
  const size_t size = from->others.block_size;
  PetscInt middle = outside.begin;
  while (middle < outside.end &&
         from->ghosts[(size_t)from->others.column[middle] * size] < from->first_column)
    middle++;
  AppendRun(&from->others, row, outside.begin, middle, other, to);
  AppendRun(&from->own, row, inside.begin, inside.end, own, to);
  AppendRun(&from->others, row, middle, outside.end, other, to);
  LocalRowsEndRow(to);
}

static void AppendRows(PetscInt rows, const RowArrays *arrays, LocalRows *to) {
  for (PetscInt row = 0; row < rows; row++)
    for (PetscInt copy = 0; copy < arrays->copies; copy++) AppendRow(arrays, row, copy, to);
}

static PetscErrorCode WriteMat(const void *context, bool has_pattern, LocalRows *rows) {
  const RowsOfMat *self = context;
  SCRATCH_ARRAY(PetscInt, ghosts);
  MatBlocks blocks;
  Mat A;
  PetscFunctionBegin;
  PetscCall(MatMAIJGetAIJ(self->A, &A));
  PetscCall(MatGetBlocks(A, &blocks));
  RowArrays arrays = {.first_column = A->cmap->rstart,
                      .copies = A->rmap->N ? self->A->rmap->N / A->rmap->N : 1};
  if (self->part != PART_OFF_DIAGONAL) PetscCall(MatPeekArrays(blocks.diagonal, &arrays.own));
  if (self->part != PART_DIAGONAL_BLOCKS && blocks.off_diagonal) {
    PetscCall(MatPeekArrays(blocks.off_diagonal, &arrays.others));
    PetscCall(MatCreateGhostList(A, &ghosts));
    arrays.ghosts = ghosts;
  }
  const size_t entries =
      (size_t)arrays.copies * (arrays.own.value_count + arrays.others.value_count);
  PetscCall(LocalRowsAllocate(rows, self->A->rmap->n, entries, has_pattern));
  AppendRows(A->rmap->n, &arrays, rows);
  PetscFunctionReturn(PETSC_SUCCESS);
}

RowSource SourceOfMat(const RowsOfMat *description) {
  return (RowSource){.rows = description->A->rmap,
                     .columns = description->A->cmap,
                     .write = WriteMat,
                     .context = description,
                     .is_block_diagonal = description->part == PART_DIAGONAL_BLOCKS};
}

static PetscErrorCode WriteBlocks(const void *context, bool has_pattern, LocalRows *rows) {
  const RowsOfBlocks *self = context;
  RowArrays arrays = {.first_column = self->layout->rstart, .copies = 1};
  size_t entries = 0;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < self->count; i++) {
    PetscCall(MatPeekArrays(self->blocks[i], &arrays.own));
    entries += arrays.own.value_count;
  }
  PetscCall(LocalRowsAllocate(rows, self->layout->n, entries, has_pattern));
  for (PetscInt i = 0; i < self->count; i++) {
    PetscCall(MatPeekArrays(self->blocks[i], &arrays.own));
    AppendRows(self->blocks[i]->rmap->n, &arrays, rows);
    arrays.first_column += self->blocks[i]->rmap->n;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

RowSource SourceOfBlocks(const RowsOfBlocks *description) {
  return (RowSource){.rows = description->layout,
                     .columns = description->layout,
                     .write = WriteBlocks,
                     .context = description,
                     .is_block_diagonal = true};
}

static PetscErrorCode WriteSelection(const void *context, bool has_pattern, LocalRows *rows) {
  static const PetscScalar one = 1;
  const RowsOfSelection *self = context;
  PetscFunctionBegin;
  PetscCall(LocalRowsAllocate(rows, self->rows->n, (size_t)self->rows->n, has_pattern));
  for (PetscInt i = 0; i < self->rows->n; i++) {
    const PetscInt *index = &self->indices[i];
    LocalRowsAppend(rows,
                    (Entries){.count = *index >= 0, .scale = 1, .columns = index, .values = &one});
    LocalRowsEndRow(rows);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

RowSource SourceOfSelection(const RowsOfSelection *description) {
  return (RowSource){.rows = description->rows,
                     .columns = description->columns,
                     .write = WriteSelection,
                     .context = description};
}

PetscErrorCode GatheredSelectionCreate(const Gathering *gathering, IS set, PetscLayout part,
                                       PetscLayout whole, GatheredRows *rows) {
  RowsOfSelection selection = {.rows = part, .columns = whole};
  const RowSource source = SourceOfSelection(&selection);
  PetscFunctionBegin;
  PetscCall(ISGetIndices(set, &selection.indices));
  const PetscErrorCode outcome = GatheredRowsCreate(gathering, &source, rows);
  PetscCall(ISRestoreIndices(set, &selection.indices));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}
