#include "plugin/takeover/gather/sources.h"

#include "plugin/petsc/mat_arrays.h"

// The arrays of a rank's rows, and which of them are wanted.
typedef struct {
  MatArrays own, others;
  const PetscInt *ghosts;
  PetscInt first_column; // of the diagonal block
  PetscInt copies;       // of each row, for that many interleaved unknowns, as MAIJ has them
} RowArrays;

static Entries EntriesOf(const MatArrays *block, PetscInt begin, PetscInt end, Entries numbering) {
  numbering.count = end - begin;
  numbering.columns = block->column + begin;
  numbering.values = block->values + begin;
  return numbering;
}

// The diagonal block's columns lie between the lower and the higher ghosts.
static void AppendRow(const RowArrays *from, PetscInt row, PetscInt copy, LocalRows *to) {
  const Entries own = {.scale = from->copies, .shift = from->copies * from->first_column + copy};
  const Entries other = {.scale = from->copies, .shift = copy, .map = from->ghosts};
  const PetscInt begin = from->others.entries ? from->others.row_start[row] : 0;
  const PetscInt end = from->others.entries ? from->others.row_start[row + 1] : 0;
  PetscInt middle = begin;
  while (middle < end && from->ghosts[from->others.column[middle]] < from->first_column) middle++;
  if (begin < middle) LocalRowsAppend(to, EntriesOf(&from->others, begin, middle, other));
  if (from->own.entries)
    LocalRowsAppend(
        to, EntriesOf(&from->own, from->own.row_start[row], from->own.row_start[row + 1], own));
  if (middle < end) LocalRowsAppend(to, EntriesOf(&from->others, middle, end, other));
  LocalRowsEndRow(to);
}

static PetscErrorCode AppendBlockRows(Mat A, PetscInt shift, LocalRows *to) {
  PetscFunctionBegin;
  for (PetscInt i = A->rmap->rstart; i < A->rmap->rend; i++) {
    Entries row = {.scale = 1, .shift = shift};
    PetscCall(MatGetRow(A, i, &row.count, &row.columns, &row.values));
    LocalRowsAppend(to, row);
    LocalRowsEndRow(to);
    PetscCall(MatRestoreRow(A, i, &row.count, &row.columns, &row.values));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// MatGetRow() takes several times as long as reading an AIJ matrix's arrays.
static PetscErrorCode AppendRows(Mat A, const RowArrays *arrays, LocalRows *to) {
  if (MatFormatOf(A) == MAT_FORMAT_BAIJ)
    return AppendBlockRows(A, arrays->first_column - A->cmap->rstart, to);
  for (PetscInt row = 0; row < A->rmap->n; row++)
    for (PetscInt copy = 0; copy < arrays->copies; copy++) AppendRow(arrays, row, copy, to);
  return PETSC_SUCCESS;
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
  PetscCall(AppendRows(self->part == PART_DIAGONAL_BLOCKS ? blocks.diagonal : A, &arrays, rows));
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
    PetscCall(AppendRows(self->blocks[i], &arrays, rows));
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
