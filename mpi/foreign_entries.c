#include "mpi/foreign_entries.h"

#include "kernels/runtime/transfer.h"

// The entries that leave a rank, or those that reach it, by the other rank.
typedef struct {
  PetscMPIInt rank_count, *ranks, *counts;
  PetscInt *offsets, *places;
  int64_t *rows, *columns;
} Entries;

static PetscErrorCode AllocateIndices(Entries *entries, size_t count) {
  return PetscMalloc2(count, &entries->rows, count, &entries->columns);
}

static void EntriesRelease(Entries *entries) {
  (void)PetscFree(entries->ranks);
  (void)PetscFree(entries->counts);
  (void)PetscFree(entries->offsets);
  (void)PetscFree(entries->places);
  (void)PetscFree2(entries->rows, entries->columns);
}

static PetscErrorCode FindOffsets(Entries *entries) {
  PetscFunctionBegin;
  PetscCall(PetscCalloc1(entries->rank_count + 1, &entries->offsets));
  for (int i = 0; i < entries->rank_count; i++)
    PetscCall(PetscIntSumError(entries->offsets[i], entries->counts[i], &entries->offsets[i + 1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The rows are sorted, so each owner's entries are together.
static PetscErrorCode FindOwners(AssemblyTarget target, size_t count, Entries *out) {
  PetscMPIInt size;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(target.comm, &size));
  PetscCall(PetscMalloc1(size, &out->ranks));
  PetscCall(PetscMalloc1(size, &out->counts));
  for (size_t rank = 0, end = 0; end < count; rank++) {
    const size_t begin = end;
    while (end < count && out->rows[end] < target.rows->range[rank + 1]) end++;
    if (end == begin) continue;
    out->ranks[out->rank_count] = (PetscMPIInt)rank;
    out->counts[out->rank_count++] = (PetscMPIInt)(end - begin);
  }
  PetscCall(FindOffsets(out));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PickOutgoing(AssemblyTarget target, const ocl_coo_list *list, Entries *out) {
  const ocl_coo_frame frame = AssemblyFrame(target);
  OCL_SCRATCH_LIST(foreign);
  OCL_SCRATCH(places);
  PetscFunctionBegin;
  if (!target.ignores_foreign_rows)
    PetscCallOpenCL(ocl_coo_pick_foreign(&frame, list, &foreign, &places));
  const size_t bytes = foreign.count * sizeof *out->rows;
  PetscCall(AllocateIndices(out, foreign.count));
  PetscCall(PetscMalloc1(foreign.count, &out->places));
  PetscCallOpenCL(
      ocl_download_indices(OCL_CARGO_OTHER, out->places, sizeof(PetscInt), places, foreign.count));
  PetscCallOpenCL(ocl_download(OCL_CARGO_OTHER, out->rows, foreign.rows, 0, bytes));
  if (target.columns)
    PetscCallOpenCL(ocl_download(OCL_CARGO_OTHER, out->columns, foreign.columns, 0, bytes));
  PetscCall(FindOwners(target, foreign.count, out));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The senders are sorted, because they are found in the order in which their messages arrive.
static PetscErrorCode ExpectIncoming(MPI_Comm comm, const Entries *out, Entries *in) {
  PetscFunctionBegin;
  PetscCall(PetscCommBuildTwoSided(comm, 1, MPI_INT, out->rank_count, out->ranks, out->counts,
                                   &in->rank_count, &in->ranks, &in->counts));
  PetscCall(PetscSortMPIIntWithArray(in->rank_count, in->ranks, in->counts));
  PetscCall(FindOffsets(in));
  PetscCall(AllocateIndices(in, (size_t)in->offsets[in->rank_count]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ScatterEnds EndsOf(const Entries *entries) {
  return (ScatterEnds){.rank_count = entries->rank_count,
                       .ranks = entries->ranks,
                       .offsets = entries->offsets,
                       .indices = entries->places};
}

PetscErrorCode ForeignEntriesSend(AssemblyTarget target, const ocl_coo_list *list,
                                  ocl_coo_list *received, Scatter **exchange) {
  __attribute__((cleanup(EntriesRelease))) Entries out = {0}, in = {0};
  PetscMPIInt tag;
  PetscFunctionBegin;
  PetscCall(PetscCommGetNewTag(target.comm, &tag));
  PetscCall(PickOutgoing(target, list, &out));
  PetscCall(ExpectIncoming(target.comm, &out, &in));
  const ScatterEnds from = EndsOf(&out), to = EndsOf(&in);
  PetscCall(ScatterOnce(target.comm, tag, MPI_INT64_T, from, out.rows, to, in.rows));
  if (target.columns)
    PetscCall(ScatterOnce(target.comm, tag, MPI_INT64_T, from, out.columns, to, in.columns));
  *received =
      (ocl_coo_list){.count = (size_t)in.offsets[in.rank_count], .index_bytes = sizeof *in.rows};
  PetscCallOpenCL(ocl_coo_upload(in.rows, in.columns, target.columns != NULL, received));
  if (out.rank_count + in.rank_count > 0)
    PetscCall(ScatterCreate(target.comm, tag, from, to, 1, exchange));
  PetscFunctionReturn(PETSC_SUCCESS);
}
