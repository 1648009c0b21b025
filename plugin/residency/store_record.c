#include "plugin/residency/store_record.h"

#include "kernels/runtime/fingerprint.h"
#include "plugin/options.h"
#include "plugin/petsc/attachment.h"
#include "plugin/residency/ranges.h"
#include "plugin/residency/scope.h"

static const char store_key[] = "petsc-opencl store";

// Outside a solve the samples are taken at every use, so together they are only about 2 KB.
enum { VALUE_SAMPLES = 20, COLUMN_SAMPLES = 8, ROW_SAMPLES = 3 };

PetscErrorCode StoreReleaseDevice(MatStore *store) {
  ocl_matrix_release(&store->sparse);
  ocl_buffer_release(&store->values);
  store->on_device = (MatVersions){0};
  return HaloDestroy(&store->halo);
}

PetscErrorCode StoreReleaseColumns(MatStore *store) {
  StoredColumns *columns = &store->columns;
  for (size_t j = 0; columns->vectors && j < columns->arrays.columns; j++)
    ocl_vector_release(&columns->vectors[j]);
  return PetscFree(columns->vectors);
}

static PetscErrorCode StoreRelease(MatStore *store) {
  PetscFunctionBegin;
  PetscCall(StoreReleaseColumns(store));
  PetscCall(StoreReleaseDevice(store));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroyStore, StoreRelease)

PetscErrorCode StoreFind(Mat A, MatStore **store) {
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)A, store_key, store));
  if (*store && (*store)->owner != ((PetscObject)A)->id) *store = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StoreGet(Mat A, MatStore **store) {
  PetscFunctionBegin;
  PetscCall(StoreFind(A, store));
  if (*store) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AttachmentCreate((PetscObject)A, store_key, sizeof **store, DestroyStore, store));
  (*store)->owner = ((PetscObject)A)->id;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StoreDrop(Mat A) {
  return AttachmentDrop((PetscObject)A, store_key);
}

void StoreAdvance(MatStore *store, MatChange change) {
  static uint64_t latest_version;
  store->versions.values = ++latest_version;
  if (change == MAT_CHANGED_PATTERN)
    store->versions.pattern = store->versions.ghosts = latest_version;
}

static uint64_t Print(const void *data, size_t bytes, size_t samples, bool is_whole) {
  return is_whole ? ocl_fingerprint(data, bytes) : ocl_sampled_fingerprint(data, bytes, samples);
}

static uint64_t PatternPrintOf(const MatArrays *arrays, bool is_whole) {
  const size_t starts = arrays->entries ? arrays->rows + 1 : 0;
  return 3 * Print(arrays->row_start, starts * sizeof(PetscInt), ROW_SAMPLES, is_whole) +
         Print(arrays->column, arrays->entries * sizeof(PetscInt), COLUMN_SAMPLES, is_whole);
}

// Fills all of a signature but its fingerprints.
static PetscErrorCode TakeStates(Mat block, MatSignature *signature) {
  PetscFunctionBegin;
  PetscCall(MatPeekArrays(block, &signature->arrays));
  signature->state = ((PetscObject)block)->state;
  signature->structure = MatStructureKeyOf(block, (MatBlocks){.diagonal = block});
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void TakePrints(MatSignature *signature) {
  const bool is_whole = PluginOptionsGet()->check;
  const MatArrays *arrays = &signature->arrays;
  signature->quiet_stretch = QuietStretch();
  signature->pattern_print = PatternPrintOf(arrays, is_whole);
  signature->values_print =
      Print(arrays->values, arrays->value_count * sizeof(PetscScalar), VALUE_SAMPLES, is_whole);
}

PetscErrorCode StoreSign(Mat block, MatStore *store) {
  PetscFunctionBegin;
  store->has_new_values = store->has_new_pattern = false;
  PetscCall(TakeStates(block, &store->seen));
  TakePrints(&store->seen);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Opening a column, where an update would do, lets -opencl_check find a write to its stale copy.
static PetscErrorCode CatchUp(Mat block, MatStore *store) {
  StoredColumns *columns = &store->columns;
  void *host;
  PetscFunctionBegin;
  for (size_t j = 0; j < columns->arrays.columns; j++) {
    PetscCallOpenCL(ocl_host_open(columns->vectors[j], OCL_READ, &host));
    ocl_host_close(columns->vectors[j], OCL_READ);
  }
  MatSeqDenseSwapArray(block, columns->arrays.values);
  columns->are_ahead = false;
  PetscCall(StoreSign(block, store));
  StoreAdvance(store, MAT_CHANGED_VALUES);
  columns->version = store->versions.values;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The Vec of a column and the matrix are about to be used side by side. They agree if the column
// stays open on the host, and the matrix counts as lent, until the Vec is restored.
static PetscErrorCode OpenShownColumn(Mat block, StoredColumns *columns) {
  void *host;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_host_open(columns->shown, OCL_READ_WRITE, &host));
  columns->shown_is_open = true;
  PetscCall(HostRangeLendValues(((PetscObject)block)->id, host, columns->shown.length));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StoreFetchColumns(Mat block, MatStore *store, ocl_access access) {
  StoredColumns *columns = &store->columns;
  PetscFunctionBegin;
  if (columns->are_ahead) PetscCall(CatchUp(block, store));
  if (access & OCL_WRITE) store->has_new_values = true;
  if (columns->shown.array && !columns->shown_is_open &&
      (access & OCL_WRITE || columns->shown_is_writable))
    PetscCall(OpenShownColumn(block, columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void StoreComparePattern(Mat block, MatStore *store, const MatArrays *arrays) {
  const PatternPrint before = store->whole_pattern;
  const PatternPrint now = {.is_known = true,
                            .print = PatternPrintOf(arrays, true),
                            .nonzero_state = block->nonzerostate};
  if (!before.is_known || before.print != now.print || before.nonzero_state != now.nonzero_state)
    store->has_new_pattern = true;
  store->whole_pattern = now;
}

static bool ShowsNewPattern(const MatSignature *before, const MatSignature *now) {
  const MatArrays *a = &before->arrays, *b = &now->arrays;
  return !MatStructureKeysMatch(before->structure, now->structure) || a->rows != b->rows ||
         a->columns != b->columns || a->entries != b->entries || a->block_size != b->block_size ||
         a->row_start != b->row_start || a->column != b->column;
}

static bool ShowsNewValues(const MatSignature *before, const MatSignature *now) {
  return before->state != now->state || before->arrays.values != now->arrays.values ||
         before->arrays.column_step != now->arrays.column_step;
}

// While the program can see the values, and once more afterwards, they count as new at every look,
// except within one quiet stretch. A borrowed pattern may be edited too.
static void AllowForTheProgram(Mat block, MatStore *store, const MatArrays *arrays) {
  const uint64_t stretch = QuietStretch();
  const bool is_borrowed = store->policy == MAT_STORE_BORROWED;
  const bool is_exposed = is_borrowed || HostRangesExpose(arrays->values, arrays->value_count);
  if ((is_exposed || store->was_exposed) && (!stretch || stretch != store->exposed_in)) {
    store->has_new_values = true;
    if (is_borrowed && arrays->row_start) StoreComparePattern(block, store, arrays);
  }
  store->was_exposed = is_exposed;
  store->exposed_in = is_exposed ? stretch : 0;
}

// Only the fingerprint shows this change. A sample might just as well have missed it, so a check
// does not let it pass.
static PetscErrorCode MeetUnannouncedChange(Mat block, const MatStore *store, MatChange change) {
  static const char *const getters[] = {[MAT_FORMAT_AIJ] = "MatSeqAIJGetArray()",
                                        [MAT_FORMAT_BAIJ] = "MatSeqBAIJGetArray()",
                                        [MAT_FORMAT_DENSE] = "MatDenseGetArray()"};
  const bool checks = PluginOptionsGet()->check && !store->was_exposed;
  PetscFunctionBegin;
  PetscCheck(
      !checks || change != MAT_CHANGED_PATTERN, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
      "petsc-opencl: a matrix's pattern was written through a read-only pointer, such as one "
      "from MatGetRowIJ(). Call MatAssemblyBegin() and MatAssemblyEnd() afterwards");
  PetscCheck(!checks, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "petsc-opencl: a matrix's values were written through a pointer that had been "
             "restored, or was read-only. Call %s again, or PetscObjectStateIncrease() afterwards",
             getters[MatFormatOf(block)]);
  PetscCall(PetscInfo(block, "petsc-opencl: a sample shows %s that nothing has announced\n",
                      change == MAT_CHANGED_PATTERN ? "a new pattern" : "new values"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The samples miss the processor's caches, which a multigrid cycle would feel on its small levels.
// They look for the program's writes, so once in a quiet stretch is enough.
static bool WasSampledInThisStretch(const MatStore *store) {
  return QuietStretch() && store->seen.quiet_stretch == QuietStretch() &&
         !PluginOptionsGet()->check;
}

PetscErrorCode StoreLookAtBlock(Mat block, MatStore *store) {
  MatSignature now;
  PetscFunctionBegin;
  if (store->policy == MAT_STORE_DEVICE_ONLY) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(StoreFetchColumns(block, store, OCL_READ));
  PetscCall(TakeStates(block, &now));
  AllowForTheProgram(block, store, &now.arrays);
  if (ShowsNewPattern(&store->seen, &now)) store->has_new_pattern = true;
  if (store->has_new_pattern || ShowsNewValues(&store->seen, &now)) store->has_new_values = true;
  if (!store->has_new_values && WasSampledInThisStretch(store)) PetscFunctionReturn(PETSC_SUCCESS);
  TakePrints(&now);
  if (!store->has_new_pattern && now.pattern_print != store->seen.pattern_print) {
    PetscCall(MeetUnannouncedChange(block, store, MAT_CHANGED_PATTERN));
    store->has_new_pattern = store->has_new_values = true;
  }
  if (!store->has_new_values && now.values_print != store->seen.values_print) {
    PetscCall(MeetUnannouncedChange(block, store, MAT_CHANGED_VALUES));
    store->has_new_values = true;
  }
  if (store->has_new_values)
    StoreAdvance(store, store->has_new_pattern ? MAT_CHANGED_PATTERN : MAT_CHANGED_VALUES);
  store->has_new_values = store->has_new_pattern = false;
  store->seen = now;
  PetscFunctionReturn(PETSC_SUCCESS);
}
