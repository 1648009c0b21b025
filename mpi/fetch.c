#include "mpi/fetch.h"

#include "kernels/runtime/transfer.h"

// The rows that a rank sends, or those that it receives, by the other rank.
typedef struct {
  ScatterEnds rows, entries; // an entry's index is its place in the strip, or in the stack
  PetscInt row_count, entry_count;
  PetscInt *lengths, *entry_offsets, *places, *columns;
} Side;

typedef struct {
  PetscSF sf;
  Side out, in;
  PetscInt *own_start; // of B's rows
} Workspace;

static void WorkspaceRelease(Workspace *work) {
  Side *const sides[] = {&work->out, &work->in};
  for (int i = 0; i < 2; i++) {
    (void)PetscFree(sides[i]->lengths);
    (void)PetscFree3(sides[i]->entry_offsets, sides[i]->places, sides[i]->columns);
  }
  (void)PetscFree(work->own_start);
  ScratchSFDestroy(&work->sf);
}

static PetscErrorCode CountRows(Side *side) {
  side->row_count = side->rows.rank_count ? side->rows.offsets[side->rows.rank_count] : 0;
  return PetscMalloc1(side->row_count, &side->lengths);
}

static PetscErrorCode CountEntries(Side *side) {
  const int ranks = side->rows.rank_count;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < side->row_count; i++)
    PetscCall(PetscIntSumError(side->entry_count, side->lengths[i], &side->entry_count));
  PetscCall(PetscMalloc3(ranks + 1, &side->entry_offsets, side->entry_count, &side->places,
                         side->entry_count, &side->columns));
  side->entry_offsets[0] = 0;
  for (int rank = 0; rank < ranks; rank++) {
    PetscInt end = side->entry_offsets[rank];
    for (PetscInt i = side->rows.offsets[rank]; i < side->rows.offsets[rank + 1]; i++)
      end += side->lengths[i];
    side->entry_offsets[rank + 1] = end;
  }
  side->entries = (ScatterEnds){.rank_count = ranks,
                                .ranks = side->rows.ranks,
                                .offsets = side->entry_offsets,
                                .indices = side->places};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PackRows(const Strip *b, Workspace *work) {
  const ocl_csr *csr = &b->matrix->csr;
  Side *out = &work->out;
  const PetscInt *row = out->rows.indices;
  OCL_SCRATCH(places);
  OCL_SCRATCH(columns);
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(csr->rows + 1, &work->own_start));
  PetscCallOpenCL(ocl_download_indices(OCL_CARGO_OTHER, work->own_start, sizeof(PetscInt),
                                       csr->row_start, csr->rows + 1));
  const PetscInt *start = work->own_start;
  PetscCall(CountRows(out));
  for (PetscInt i = 0; i < out->row_count; i++) out->lengths[i] = start[row[i] + 1] - start[row[i]];
  PetscCall(CountEntries(out));
  for (PetscInt i = 0, at = 0; i < out->row_count; i++)
    for (PetscInt k = start[row[i]]; k < start[row[i] + 1]; k++) out->places[at++] = k;
  const size_t count = (size_t)out->entry_count;
  PetscCallOpenCL(
      ocl_upload_indices(OCL_CARGO_OTHER, &places, out->places, sizeof(PetscInt), count));
  PetscCallOpenCL(ocl_number_globally(&b->columns.device, csr->column, places, count, &columns));
  PetscCall(DownloadGlobalIndices(columns, 0, count, out->columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NumberColumns(const Strip *b, const Side *in, Fetch *fetch) {
  const PetscInt known = b->columns.ghost_count;
  SCRATCH_ARRAY(PetscInt, all);
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(known + in->entry_count, &all));
  PetscCall(PetscArraycpy(all, b->columns.ghosts, known));
  for (PetscInt k = 0; k < in->entry_count; k++) all[known + k] = in->columns[k];
  PetscCall(NumberingCreate(b->column_layout, known + in->entry_count, all, 1, &fetch->columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The ghosts are sorted, so the rows arrive in their order.
static PetscErrorCode StackRows(size_t below, Workspace *work, Fetch *fetch) {
  const Side *in = &work->in;
  const size_t rows = fetch->stack.rows, own = rows - (size_t)in->row_count;
  const PetscInt *own_start = work->own_start;
  SCRATCH_ARRAY(cl_uint, start);
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(rows + 1, &start));
  start[0] = 0;
  for (size_t row = 0; row < rows; row++) {
    const size_t mine = row - below;
    start[row + 1] =
        start[row] + (cl_uint)(mine < own ? own_start[mine + 1] - own_start[mine]
                                          : in->lengths[row < below ? row : row - own]);
  }
  const PetscInt before = (PetscInt)start[below];
  fetch->first_own_entry = (size_t)before;
  for (PetscInt k = 0; k < in->entry_count; k++)
    in->places[k] = k < before ? k : k + own_start[own];
  PetscCallOpenCL(
      ocl_upload(OCL_CARGO_PATTERN, fetch->stack.row_start, 0, start, (rows + 1) * sizeof *start));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StackColumns(const Strip *b, const Side *in, const Fetch *fetch) {
  const ocl_csr *own = &b->matrix->csr;
  const size_t before = fetch->first_own_entry, after = (size_t)in->entry_count - before;
  const ocl_buffer columns = fetch->stack.column;
  SCRATCH_ARRAY(cl_uint, local);
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_renumber(&b->columns.device, &fetch->columns.device, own->column,
                               own->entries, columns, before));
  if (!in->entry_count) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscMalloc1(in->entry_count, &local));
  for (PetscInt k = 0; k < in->entry_count; k++)
    PetscCall(NumberingFind(&fetch->columns, in->columns[k], &local[k]));
  PetscCallOpenCL(ocl_upload(OCL_CARGO_PATTERN, columns, 0, local, before * sizeof *local));
  PetscCallOpenCL(ocl_upload(OCL_CARGO_PATTERN, columns, (before + own->entries) * sizeof *local,
                             local + before, after * sizeof *local));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FetchCreate(const Numbering *wanted, const Strip *b, Fetch *fetch) {
  __attribute__((cleanup(WorkspaceRelease))) Workspace work = {0};
  Side *out = &work.out, *in = &work.in;
  PetscMPIInt tag;
  PetscFunctionBegin;
  PetscCall(PetscSFCreate(b->row_layout->comm, &work.sf));
  MPI_Comm comm = PetscObjectComm((PetscObject)work.sf); // PETSc's own, which the matrices keep
  PetscCall(PetscCommGetNewTag(comm, &tag));
  PetscCall(PetscSFSetType(work.sf, PETSCSFBASIC));
  PetscCall(PetscSFSetGraphLayout(work.sf, b->row_layout, wanted->ghost_count, NULL,
                                  PETSC_OWN_POINTER, wanted->ghosts));
  PetscCall(PetscSFSetUp(work.sf));
  PetscCall(ScatterEndsOfSF(work.sf, &out->rows, &in->rows));
  PetscCall(PackRows(b, &work));
  PetscCall(CountRows(in));
  PetscCall(ScatterOnce(comm, tag, MPIU_INT, out->rows, out->lengths, in->rows, in->lengths));
  PetscCall(CountEntries(in));
  PetscCall(ScatterOnce(comm, tag, MPIU_INT, out->entries, out->columns, in->entries, in->columns));
  PetscCall(NumberColumns(b, in, fetch));
  PetscCallOpenCL(ocl_csr_acquire_pattern(
      ocl_numbering_size(&wanted->device), ocl_numbering_size(&fetch->columns.device),
      b->matrix->csr.entries + (size_t)in->entry_count, &fetch->stack));
  PetscCall(StackRows(wanted->device.ranges.below, &work, fetch));
  PetscCall(StackColumns(b, in, fetch));
  PetscCall(ScatterCreate(comm, tag, out->entries, in->entries, 1, &fetch->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FetchValues(Fetch *fetch, const Strip *b) {
  const ocl_csr *own = &b->matrix->csr;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_csr_acquire_values(&fetch->stack));
  const ScatterRun run = {.on_device = true,
                          .from_span = {.buffer = own->value},
                          .to_span = {.buffer = fetch->stack.value}};
  PetscCallOpenCL(ocl_buffer_copy(own->value, fetch->stack.value,
                                  fetch->first_own_entry * sizeof(PetscScalar),
                                  own->entries * sizeof(PetscScalar)));
  PetscCall(ScatterBegin(fetch->values, &run));
  PetscCall(ScatterEnd(fetch->values, &run));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FetchDestroy(Fetch *fetch) {
  ocl_csr_release(&fetch->stack);
  NumberingRelease(&fetch->columns);
  return ScatterDestroy(&fetch->values);
}
