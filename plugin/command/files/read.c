#include "plugin/command/files/read.h"

#include "plugin/command/common/failure.h"
#include "plugin/command/common/progress.h"
#include "plugin/command/files/entries.h"

// What the first rank tells the others of a file that it has opened.
typedef struct {
  PetscInt rows, columns, block_size;
  bool is_binary, appends_right_side;
} Header;

typedef struct {
  MPI_Comm comm;
  int rank;
  Source source; // the first rank's
  Header header;
  Entry *batch;
  Entries entries;
  bool is_operator; // as OperatorRead() describes
  Mat A;
  Vec b; // given to be filled, or created when the matrix's file goes on with one
} Reading;

// Takes this rank's share of the first `count` entries of the batch.
typedef PetscErrorCode Consume(Reading *reading, int count);

// Rows cost memory even when they are empty, so a short file must not claim very many.
static PetscErrorCode CheckShape(const Reading *reading, PetscInt length) {
  enum { FREE_ROWS = 1 << 20 };
  const Source *source = &reading->source;
  const PetscInt64 rows = source->rows, columns = source->columns;
  const char *name = source->input.name;
  PetscFunctionBegin;
  PetscCheck(!reading->b || (rows == length && columns == 1) || (rows == 1 && columns == length),
             PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "%s is %" PetscInt64_FMT " by %" PetscInt64_FMT "; the right-hand side must be one "
             "column of %" PetscInt_FMT " values, as the matrix has so many rows",
             name, rows, columns, length);
  PetscCheck(
      !reading->is_operator || (rows == columns && rows > 0), PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
      "%s has %" PetscInt64_FMT " rows and %" PetscInt64_FMT " columns; solve needs a square "
      "matrix that is not empty",
      name, rows, columns);
  PetscCheck(reading->b || (PetscMax(rows, columns) - FREE_ROWS) / 2 <= source->stored,
             PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "%s claims to be %" PetscInt64_FMT " by %" PetscInt64_FMT " with only %" PetscInt64_FMT
             " entries, so most of it would be empty; check the line with its sizes",
             name, rows, columns, source->stored);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Open(Reading *reading, const char path[]) {
  Source *source = &reading->source;
  PetscInt length = SOURCE_MATRIX;
  PetscFunctionBegin;
  if (reading->rank) PetscFunctionReturn(PETSC_SUCCESS);
  if (reading->b) PetscCall(VecGetSize(reading->b, &length));
  PetscCall(SourceOpen(source, path, length));
  PetscCall(CheckShape(reading, length));
  reading->header = (Header){.rows = (PetscInt)source->rows,
                             .columns = (PetscInt)source->columns,
                             .block_size = (PetscInt)PetscMin(source->block_size, PETSC_MAX_INT),
                             .is_binary = source->is_binary,
                             .appends_right_side = source->next_of_right_side != NULL};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NextBatch(Reading *reading, int *count) {
  Source *source = &reading->source;
  PetscFunctionBegin;
  if (reading->rank) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(source->next(source, reading->batch, count));
  if (!*count && !source->next_of_right_side) PetscCall(SourceFinish(source));
  ProgressShow("reading: %.0f%% of %" PetscInt64_FMT " entries",
               100 * (double)source->done / (double)PetscMax(source->stored, 1), source->stored);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The first rank reads one batch after another and sends it to all, so that no rank holds the whole
// file.
static PetscErrorCode Stream(Reading *reading, Consume *consume) {
  int count = 0;
  PetscFunctionBegin;
  do {
    PetscCall(FailureShare(reading->comm, NextBatch(reading, &count)));
    PetscCallMPI(MPI_Bcast(&count, 1, MPI_INT, 0, reading->comm));
    PetscCallMPI(MPI_Bcast(reading->batch, count * (int)sizeof(Entry), MPI_BYTE, 0, reading->comm));
    PetscCall(consume(reading, count));
  } while (count);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddToVector(Reading *reading, int count) {
  PetscInt first, end;
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(VecGetOwnershipRange(reading->b, &first, &end));
  PetscCall(VecGetArray(reading->b, &values));
  for (const Entry *entry = reading->batch; entry < reading->batch + count; entry++) {
    const PetscInt i = entry->row + entry->column; // one of them is 0
    if (i >= first && i < end) values[i - first] += entry->value;
  }
  PetscCall(VecRestoreArray(reading->b, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddToMatrix(Reading *reading, int count) {
  return EntriesKeep(&reading->entries, reading->batch, count);
}

static void OptionsRelease(PetscOptions *options) {
  if (*options) (void)PetscOptionsDestroy(options);
}

// PETSc's binary viewer writes the block size to a file of options beside the matrix, if at all.
static PetscErrorCode ReadInfoFile(MPI_Comm comm, const char path[], PetscInt *block_size) {
  char info[PETSC_MAX_PATH_LEN];
  __attribute__((cleanup(OptionsRelease))) PetscOptions options = NULL;
  PetscFunctionBegin;
  PetscCall(PetscSNPrintf(info, sizeof info, "%s.info", path));
  PetscCall(PetscOptionsCreate(&options));
  PetscCall(PetscOptionsInsertFile(comm, options, info, PETSC_FALSE));
  PetscCall(PetscOptionsGetInt(options, NULL, "-matload_block_size", block_size, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The option wins over what the file says.
static PetscErrorCode FindBlockSize(const Reading *reading, const char path[], PetscInt *size) {
  const Header *header = &reading->header;
  PetscFunctionBegin;
  *size = header->block_size;
  if (header->is_binary) PetscCall(ReadInfoFile(reading->comm, path, size));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-mat_block_size", size, NULL));
  PetscCheck(*size > 0 && header->rows % *size == 0, reading->comm, PETSC_ERR_ARG_SIZ,
             "the block size %" PetscInt_FMT " does not divide the %" PetscInt_FMT " rows; give "
             "another with -mat_block_size",
             *size, header->rows);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadAppendedRightSide(Reading *reading) {
  PetscFunctionBegin;
  if (!reading->rank) SourceTurnToRightSide(&reading->source);
  PetscCall(MatCreateVecs(reading->A, NULL, &reading->b));
  PetscCall(VecSet(reading->b, 0));
  PetscCall(Stream(reading, AddToVector));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadMatrix(Reading *reading, const char path[]) {
  Header *header = &reading->header;
  PetscInt block_size = 1;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Bcast(header, (int)sizeof *header, MPI_BYTE, 0, reading->comm));
  if (reading->is_operator) PetscCall(FindBlockSize(reading, path, &block_size));
  PetscCall(
      EntriesCreate(reading->comm, header->rows, header->columns, block_size, &reading->entries));
  PetscCall(Stream(reading, AddToMatrix));
  PetscCall(EntriesAssemble(&reading->entries, reading->is_operator, &reading->A));
  if (header->appends_right_side) PetscCall(ReadAppendedRightSide(reading));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Reads into `b` if that is set, and else reads the matrix.
static PetscErrorCode Read(Reading *reading, const char path[]) {
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(reading->comm, &reading->rank));
  PetscCall(PetscCalloc1(BATCH_SIZE, &reading->batch));
  PetscCall(FailureShare(reading->comm, Open(reading, path)));
  PetscCall(reading->b ? Stream(reading, AddToVector) : ReadMatrix(reading, path));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void ReadingRelease(Reading *reading) {
  ProgressEnd();
  (void)SourceClose(&reading->source);
  (void)EntriesDestroy(&reading->entries);
  (void)PetscFree(reading->batch);
  (void)VecDestroy(&reading->b);
  (void)MatDestroy(&reading->A);
}

PetscErrorCode MatrixRead(MPI_Comm comm, const char path[], Mat *A) {
  __attribute__((cleanup(ReadingRelease))) Reading reading = {.comm = comm};
  PetscFunctionBegin;
  PetscCall(Read(&reading, path));
  *A = reading.A;
  reading.A = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OperatorRead(MPI_Comm comm, const char path[], Mat *A, Vec *b, PetscInt64 *entries) {
  __attribute__((cleanup(ReadingRelease))) Reading reading = {.comm = comm, .is_operator = true};
  PetscFunctionBegin;
  PetscCall(Read(&reading, path));
  PetscCallMPI(MPI_Allreduce(&reading.entries.distinct, entries, 1, MPIU_INT64, MPI_SUM, comm));
  *A = reading.A;
  *b = reading.b;
  reading.A = NULL;
  reading.b = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VectorRead(const char path[], Vec b) {
  __attribute__((cleanup(ReadingRelease)))
  Reading reading = {.comm = PetscObjectComm((PetscObject)b)};
  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)b));
  reading.b = b;
  PetscCall(VecSet(b, 0));
  PetscCall(Read(&reading, path));
  PetscFunctionReturn(PETSC_SUCCESS);
}
