// The files of PETSc's binary viewer. MatLoad() trusts their sizes and columns, and misreads those
// of a PETSc with other indices or scalars, which a file does not name.
#include "plugin/command/files/source.h"
#include "plugin/residency/device.h"

#include <petscmat.h>
#include <string.h>

enum { FIRST_CLASS = 1211200, LAST_CLASS = 1211299, DENSE = -1 };

// A sparse matrix has its row lengths, its columns and its values, one list after the other.
typedef struct {
  size_t index_size;
  size_t parts; // of a value: 1 if it is real, and 2 if it is complex
  bool is_sparse;
  PetscInt64 lengths_at, columns_at, values_at, end;
  Input lengths, columns; // further readers of the file, whose own input gives the values
  PetscInt64 row, left_in_row;
} Reader;

static PetscInt64 BigEndian(const unsigned char bytes[], size_t size) {
  uint64_t bits = 0;
  for (size_t i = 0; i < size; i++) bits = bits << 8 | bytes[i];
  return size == sizeof(int32_t) ? (int32_t)bits : (int64_t)bits;
}

static bool IsClass(PetscInt64 number) {
  return number >= FIRST_CLASS && number <= LAST_CLASS;
}

static size_t IndexSize(const Input *input) {
  return IsClass(BigEndian(input->head, sizeof(int32_t))) ? sizeof(int32_t) : sizeof(int64_t);
}

bool IsPetscBinary(const Input *input) {
  return IsClass(BigEndian(input->head, IndexSize(input)));
}

static PetscErrorCode ReadBytes(Input *input, void *bytes, size_t size) {
  size_t count;
  PetscFunctionBegin;
  PetscCall(InputRead(input, bytes, size, &count));
  InputCheck(input, count == size, "%s", "the file ends early; it is truncated");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadIndex(const Reader *reader, Input *input, PetscInt64 *index) {
  unsigned char bytes[sizeof(int64_t)];
  PetscFunctionBegin;
  PetscCall(ReadBytes(input, bytes, reader->index_size));
  *index = BigEndian(bytes, reader->index_size);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// An object ends at the file's end, or where another starts.
static PetscErrorCode IsEnd(const Reader *reader, Input *input, PetscInt64 position, bool *is_end) {
  unsigned char bytes[1 + sizeof(int64_t)] = {0};
  size_t count;
  PetscFunctionBegin;
  PetscCall(InputSeek(input, position - 1));
  PetscCall(InputRead(input, bytes, sizeof bytes, &count));
  *is_end = count == 1 || IsClass(BigEndian(bytes + 1, reader->index_size));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Finds where each list starts. A file does not say whether its values are real or complex, so this
// tries which of the two sizes brings it to the end of the object.
static PetscErrorCode FindLists(Reader *reader, Source *source) {
  Input *input = &source->input;
  const PetscInt64 room = input->end / (PetscInt64)sizeof(float);
  const PetscInt64 index_size = reader->is_sparse ? (PetscInt64)reader->index_size : 0;
  bool is_end = false;
  PetscFunctionBegin;
  InputCheck(input, source->stored <= PetscMin(room, INT64_MAX / 64),
             "the file is too short for the %" PetscInt64_FMT " entries that it declares",
             source->stored);
  reader->lengths_at = input->position;
  reader->columns_at = reader->lengths_at + source->rows * index_size;
  reader->values_at = reader->columns_at + source->stored * index_size;
  for (reader->parts = 0; reader->parts < 2 && !is_end;) {
    reader->end =
        reader->values_at + source->stored * (PetscInt64)(++reader->parts * sizeof(PetscReal));
    PetscCall(IsEnd(reader, input, reader->end, &is_end));
  }
  InputCheck(input, is_end,
             "its size does not fit the %" PetscInt64_FMT " entries that it declares; it is "
             "truncated, or from a PETSc of another precision",
             source->stored);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc 3.20 and 3.21 write their largest index in the place of a count of entries that exceeds it.
// The row lengths then tell the count. The input is at their start, and is left there.
static PetscErrorCode CountEntries(const Reader *reader, Source *source) {
  Input *input = &source->input;
  const PetscInt64 lengths_at = input->position;
  PetscFunctionBegin;
  source->stored = 0;
  for (PetscInt64 row = 0, length; row < source->rows; row++) {
    PetscCall(ReadIndex(reader, input, &length));
    InputCheck(input, length >= 0 && length <= source->columns,
               "the length of row %" PetscInt64_FMT " does not fit its number of columns", row);
    source->stored += length;
  }
  PetscCall(InputSeek(input, lengths_at));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadHeader(Reader *reader, Source *source, PetscInt64 *class_id) {
  Input *input = &source->input;
  PetscFunctionBegin;
  source->columns = 1;
  source->stored = DENSE;
  PetscCall(ReadIndex(reader, input, class_id));
  InputCheck(input, *class_id == MAT_FILE_CLASSID || *class_id == VEC_FILE_CLASSID, "%s",
             "it holds a PETSc object that is neither a Mat nor a Vec");
  PetscCall(ReadIndex(reader, input, &source->rows));
  if (*class_id == MAT_FILE_CLASSID) PetscCall(ReadIndex(reader, input, &source->columns));
  if (*class_id == MAT_FILE_CLASSID) PetscCall(ReadIndex(reader, input, &source->stored));
  InputCheck(input, source->rows >= 0 && source->columns >= 0 && source->stored >= DENSE, "%s",
             "its header has a negative size");
  InputCheck(input, PetscMax(source->rows, source->columns) <= PetscMin(PETSC_MAX_INT, 1LL << 48),
             "%s", "the matrix has more rows or columns than an index can hold");
  reader->is_sparse = source->stored != DENSE;
  if (reader->index_size == sizeof(int32_t) && source->stored == INT32_MAX)
    PetscCall(CountEntries(reader, source));
  if (!reader->is_sparse && __builtin_mul_overflow(source->rows, source->columns, &source->stored))
    source->stored = INT64_MAX;
  PetscCall(FindLists(reader, source));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NextRow(Reader *reader, const Source *source) {
  PetscFunctionBegin;
  reader->row++;
  PetscCall(ReadIndex(reader, &reader->lengths, &reader->left_in_row));
  InputCheck(&source->input,
             reader->left_in_row >= 0 && reader->left_in_row <= source->stored - source->done,
             "the length of row %" PetscInt64_FMT " does not fit its number of entries",
             reader->row);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadPlace(Reader *reader, const Source *source, Entry *entry) {
  PetscInt64 column;
  PetscFunctionBegin;
  while (!reader->left_in_row) {
    InputCheck(&source->input, reader->row + 1 < source->rows, "%s",
               "its rows hold fewer entries than it declares");
    PetscCall(NextRow(reader, source));
  }
  reader->left_in_row--;
  PetscCall(ReadIndex(reader, &reader->columns, &column));
  InputCheck(&source->input, column >= 0 && column < source->columns,
             "column %" PetscInt64_FMT " in row %" PetscInt64_FMT " is out of range", column,
             reader->row);
  *entry = (Entry){.row = (PetscInt)reader->row, .column = (PetscInt)column};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadValue(const Reader *reader, Input *input, Entry *entry) {
  PetscReal parts[2] = {0, 0};
  PetscFunctionBegin;
  PetscCall(ReadBytes(input, parts, reader->parts * sizeof *parts));
  if (!PetscBinaryBigEndian()) PetscCall(PetscByteSwap(parts, PETSC_REAL, 2));
  entry->value = ScalarFromDevice((ocl_scalar){parts[0], parts[1]});
  InputCheck(input, isfinite(parts[0]) && isfinite(parts[1]),
             "the value in row %" PetscInt_FMT ", column %" PetscInt_FMT " is NaN or infinite",
             entry->row, entry->column);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NextBatch(Source *source, Entry batch[], int *count) {
  Reader *reader = source->format;
  PetscFunctionBegin;
  for (*count = 0; *count < BATCH_SIZE && source->done < source->stored; source->done++) {
    Entry *entry = &batch[(*count)++];
    if (reader->is_sparse)
      PetscCall(ReadPlace(reader, source, entry));
    else
      *entry = (Entry){.row = (PetscInt)(source->done / source->columns),
                       .column = (PetscInt)(source->done % source->columns)};
    PetscCall(ReadValue(reader, &source->input, entry));
  }
  if (*count) PetscFunctionReturn(PETSC_SUCCESS);
  while (reader->is_sparse && reader->row + 1 < source->rows) PetscCall(NextRow(reader, source));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Close(Source *source) {
  Reader *reader = source->format;
  InputClose(&reader->lengths);
  InputClose(&reader->columns);
}

// A program often saves its matrix, and then its right-hand side, in one file.
static PetscErrorCode FindObject(Reader *reader, Source *source) {
  Input *input = &source->input;
  const PetscInt64 wanted = source->is_right_side ? VEC_FILE_CLASSID : MAT_FILE_CLASSID;
  PetscInt64 class_id;
  PetscFunctionBegin;
  for (;;) {
    PetscCall(ReadHeader(reader, source, &class_id));
    if (class_id == wanted) PetscFunctionReturn(PETSC_SUCCESS);
    PetscCall(InputSeek(input, reader->end));
    PetscCall(InputPeek(input));
    InputCheck(input, input->head_size, "it holds no %s", source->is_right_side ? "Vec" : "Mat");
  }
}

PetscErrorCode PetscBinaryFormatOpen(Source *source) {
  Reader *reader;
  PetscFunctionBegin;
  PetscCall(PetscNew(&reader));
  *reader = (Reader){.index_size = IndexSize(&source->input), .row = -1};
  source->format = reader;
  source->next = NextBatch;
  source->close = Close;
  PetscCall(FindObject(reader, source));
  InputCheck(&source->input, reader->parts == 1 || PetscDefined(USE_COMPLEX), "%s",
             COMPLEX_IN_REAL_PETSC);
  PetscCall(InputSeek(&source->input, reader->values_at));
  PetscCall(InputOpen(&reader->lengths, source->path));
  PetscCall(InputSeek(&reader->lengths, reader->lengths_at));
  PetscCall(InputOpen(&reader->columns, source->path));
  PetscCall(InputSeek(&reader->columns, reader->columns_at));
  PetscFunctionReturn(PETSC_SUCCESS);
}
