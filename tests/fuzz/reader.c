// A libFuzzer target: whatever a file holds, the reader gives sound entries or a PETSc error.
// An input is a whole file, so one that fails here can be given to petsc-opencl solve.
#include "plugin/command/files/source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COLUMN_ROWS = 2 }; // as in the seed of a plain column
enum { LARGEST_UNPACKED = 1 << 14, GZIP_WINDOW = MAX_WBITS + 16, GZIP_MEMORY = 8 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static int file;
static char path[64];

static void Require(bool holds, const char what[]) {
  if (holds) return;
  (void)fprintf(stderr, "This does not hold: %s\n", what);
  abort();
}

static PetscErrorCode CheckRefusal(PETSC_UNUSED MPI_Comm comm, PETSC_UNUSED int line,
                                   PETSC_UNUSED const char *function,
                                   PETSC_UNUSED const char *source, PetscErrorCode code,
                                   PetscErrorType type, const char *text,
                                   PETSC_UNUSED void *context) {
  Require(type != PETSC_ERROR_INITIAL || (text && strstr(text, path)), "an error names the file");
  return code;
}

static void CheckEntry(const Source *source, Entry entry) {
  Require(entry.row >= 0 && entry.row < source->rows, "a row is in range");
  Require(entry.column >= 0 && entry.column < source->columns, "a column is in range");
  Require(isfinite(PetscRealPart(entry.value)) && isfinite(PetscImaginaryPart(entry.value)),
          "a value is finite");
}

static PetscErrorCode CheckEntries(Source *source) {
  static Entry batch[BATCH_SIZE];
  int count = 0;
  PetscFunctionBegin;
  do {
    PetscCall(source->next(source, batch, &count));
    for (int i = 0; i < count; i++) CheckEntry(source, batch[i]);
  } while (count);
  Require(source->done == source->stored, "every declared entry was read");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Read(Source *source, PetscInt right_side_rows) {
  PetscFunctionBegin;
  PetscCall(SourceOpen(source, path, right_side_rows));
  PetscCall(CheckEntries(source));
  if (source->next_of_right_side) {
    SourceTurnToRightSide(source);
    PetscCall(CheckEntries(source));
  }
  PetscCall(SourceFinish(source));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int LLVMFuzzerInitialize(PETSC_UNUSED int *argc, PETSC_UNUSED char ***argv) {
  Require(!PetscOptionsSetValue(NULL, "-no_signal_handler", NULL) &&
              !PetscInitializeNoArguments() && !PetscPushErrorHandler(CheckRefusal, NULL),
          "PETSc starts");
  file = memfd_create("input", 0);
  (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Source source;
  Require(!ftruncate(file, 0) && pwrite(file, data, size, 0) == (ssize_t)size, "the input is kept");
  (void)Read(&source, SOURCE_MATRIX);
  Require(!SourceClose(&source), "a source closes");
  (void)Read(&source, COLUMN_ROWS);
  Require(!SourceClose(&source), "a source closes");
  return 0;
}

// Returns the size of the result, or 0 if there is no whole one.
static size_t Convert(bool packs, uint8_t *from, size_t size, uint8_t *to, size_t room) {
  z_stream stream = {.next_in = from, .avail_in = size, .next_out = to, .avail_out = room};
  const int started = packs ? deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
                                           GZIP_MEMORY, Z_DEFAULT_STRATEGY)
                            : inflateInit2(&stream, GZIP_WINDOW);
  Require(started == Z_OK, "zlib starts");
  const bool is_whole = (packs ? deflate : inflate)(&stream, Z_FINISH) == Z_STREAM_END;
  (packs ? deflateEnd : inflateEnd)(&stream);
  return is_whole ? stream.total_out : 0;
}

// Changed gzip data seldom passes its checksum, so most changes are made to what it holds.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  static uint8_t unpacked[LARGEST_UNPACKED];
  const size_t count = seed % 4 ? Convert(false, data, size, unpacked, sizeof unpacked) : 0;
  if (!count) return LLVMFuzzerMutate(data, size, room);
  return Convert(true, unpacked, LLVMFuzzerMutate(unpacked, count, sizeof unpacked), data, room);
}
