// The Matrix Market format, with the departures from it that files have in practice.
#include "plugin/command/files/decimal.h"
#include "plugin/command/files/lines.h"
#include "plugin/command/files/source.h"
#include "plugin/residency/device.h"

#include <string.h>

typedef enum { FIELD_REAL, FIELD_DOUBLE, FIELD_INTEGER, FIELD_PATTERN, FIELD_COMPLEX } Field;
typedef enum { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN } Symmetry;

typedef struct {
  Lines lines;
  char *rest; // of the current line
  bool is_vector, is_array;
  Field field;
  Symmetry symmetry;
  bool has_lower, has_upper;
  PetscInt row, column; // where an array's next value goes
} Reader;

#define Require(reader, ...) LineCheck(&(reader)->lines, __VA_ARGS__)

// An empty word at the end of the line.
static char *NextWord(Reader *reader) {
  char *word = SkipBlanks(reader->rest), *end = word;
  while (*end && !IsBlank(*end)) end++;
  reader->rest = *end ? end + 1 : end;
  *end = '\0';
  return word;
}

static PetscErrorCode NextDataLine(Reader *reader) {
  PetscFunctionBegin;
  do PetscCall(LinesNext(&reader->lines, &reader->rest));
  while (reader->rest && *reader->rest == '%');
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EndLine(Reader *reader) {
  const char *word = NextWord(reader);
  PetscFunctionBegin;
  Require(reader, !*word || *word == '%', "'%.40s' is more than the banner allows on a line", word);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Why a word that looks like a number is none.
static const char *Hint(const char *word) {
  for (const char *c = word; *c; c++)
    if (*c & 0x80) return "; it has a character that is not ASCII, such as a no-break space";
  return strpbrk(word, ",;") ? "; write a decimal point, and only blanks between numbers" : "";
}

static bool EndsWord(const char *end) {
  return end && (!*end || IsBlank(*end));
}

// Always fails, on the next word.
static PetscErrorCode Refuse(Reader *reader, const char what[], const char fault[]) {
  const char *word = NextWord(reader);
  PetscFunctionBegin;
  Require(reader, *word, "the %s is missing", what);
  Require(reader, false, "the %s '%.40s' is %s%s", what, word, fault, Hint(word));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline PetscErrorCode ReadCount(Reader *reader, const char what[], PetscInt64 *count) {
  int64_t number = 0;
  char *end = ParseCount(SkipBlanks(reader->rest), &number);
  PetscFunctionBegin;
  if (!EndsWord(end)) PetscCall(Refuse(reader, what, "not a whole number in range"));
  reader->rest = end;
  *count = number;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadChoice(Reader *reader, const char what[], const char *const choices[],
                                 int *choice) {
  const char *word = NextWord(reader);
  PetscFunctionBegin;
  for (*choice = 0; choices[*choice] && strcasecmp(word, choices[*choice]) != 0;) ++*choice;
  Require(reader, *word, "the banner has no %s, such as %s", what, choices[0]);
  Require(reader, choices[*choice], "the banner's %s '%.40s' is not one that Matrix Market has",
          what, word);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadBanner(Reader *reader) {
  static const char *const objects[] = {"matrix", "vector", NULL};
  static const char *const formats[] = {"coordinate", "array", NULL};
  static const char *const fields[] = {"real", "double", "integer", "pattern", "complex", NULL};
  static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                           NULL};
  int object, format, field, symmetry;
  PetscFunctionBegin;
  PetscCall(LinesNext(&reader->lines, &reader->rest));
  Require(reader, reader->rest, "%s", "not a Matrix Market file: it is empty");
  const bool is_marked = *reader->rest == '%';
  reader->rest += strspn(reader->rest, "%");
  const char *word = NextWord(reader);
  Require(reader, is_marked && !strcasecmp(word, "MatrixMarket"),
          "not a Matrix Market file: it does not start with a %%%%MatrixMarket banner%s",
          is_marked ? Hint(word) : "");
  PetscCall(ReadChoice(reader, "object", objects, &object));
  PetscCall(ReadChoice(reader, "format", formats, &format));
  PetscCall(ReadChoice(reader, "field", fields, &field));
  PetscCall(ReadChoice(reader, "symmetry", symmetries, &symmetry));
  PetscCall(EndLine(reader));
  reader->is_vector = object;
  reader->is_array = format;
  reader->field = (Field)field;
  reader->symmetry = (Symmetry)symmetry;
  Require(reader, field != FIELD_COMPLEX || PetscDefined(USE_COMPLEX), "%s",
          "the values are complex, and this PETSc's are real; use a complex PETSc");
  Require(reader, field != FIELD_PATTERN || !reader->is_array, "%s", "an array needs values");
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A short file is read instead, as that tells just where it ends.
static PetscErrorCode CheckRoom(const Reader *reader, PetscInt64 entries) {
  const PetscInt64 bytes = LinesBytesLeft(&reader->lines);
  const int indices = reader->is_array ? 0 : 2 - reader->is_vector;
  const int words = indices + (reader->field != FIELD_PATTERN) + (reader->field == FIELD_COMPLEX);
  PetscFunctionBegin;
  Require(reader,
          entries <= bytes / 2 / PetscMax(words, 1) + 1 || PetscMax(bytes, entries) < LONGEST_LINE,
          "the file is too short for the %" PetscInt64_FMT " entries that it declares; it is "
          "truncated, or this line is wrong",
          entries);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadSizes(Reader *reader, Source *source) {
  PetscFunctionBegin;
  PetscCall(NextDataLine(reader));
  Require(reader, reader->rest, "%s", "the file ends before its sizes");
  source->columns = 1;
  PetscCall(ReadCount(reader, "number of rows", &source->rows));
  if (!reader->is_vector) PetscCall(ReadCount(reader, "number of columns", &source->columns));
  if (!reader->is_array) PetscCall(ReadCount(reader, "number of entries", &source->stored));
  PetscCall(EndLine(reader));
  const PetscInt64 n = source->rows, limit = reader->is_array ? INT32_MAX : PETSC_MAX_INT;
  Require(reader, n <= limit && source->columns <= limit,
          "the matrix has more than the %" PetscInt64_FMT " rows or columns that an index can hold",
          limit);
  Require(reader, reader->symmetry == GENERAL || n == source->columns, "%s",
          "a matrix with a symmetry must be square");
  if (reader->is_array && reader->symmetry == GENERAL) source->stored = n * source->columns;
  if (reader->is_array && reader->symmetry != GENERAL)
    source->stored = n * (reader->symmetry == SKEW_SYMMETRIC ? n - 1 : n + 1) / 2;
  PetscCall(CheckRoom(reader, source->stored));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline PetscErrorCode ReadIndex(Reader *reader, const char what[], PetscInt64 size,
                                       PetscInt *index) {
  PetscInt64 number = 0;
  PetscFunctionBegin;
  PetscCall(ReadCount(reader, what, &number));
  Require(reader, number >= 1 && number <= size,
          "%s %" PetscInt64_FMT " is out of range: indices start at 1 and end at %" PetscInt64_FMT,
          what, number, size);
  *index = (PetscInt)(number - 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadReal(Reader *reader, double *real) {
  char *end = ParseReal(SkipBlanks(reader->rest), real);
  PetscFunctionBegin;
  if (!EndsWord(end)) PetscCall(Refuse(reader, "value", "not a number"));
  if (fabs(*real) > PETSC_MAX_REAL) PetscCall(Refuse(reader, "value", "too large"));
  if (reader->field == FIELD_INTEGER && *real != floor(*real))
    PetscCall(Refuse(reader, "value", "not an integer, as the banner says"));
  reader->rest = end;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// An array goes down each column, from the diagonal if it has a symmetry.
static PetscInt TopOfColumn(const Reader *reader, PetscInt column) {
  return reader->symmetry == GENERAL ? 0 : column + (reader->symmetry == SKEW_SYMMETRIC);
}

static PetscErrorCode ReadEntry(Reader *reader, const Source *source, Entry *entry) {
  ocl_scalar parts = {1, 0};
  PetscFunctionBegin;
  *entry = (Entry){.row = reader->row, .column = reader->column};
  if (reader->is_array) {
    if (++reader->row == source->rows) reader->row = TopOfColumn(reader, ++reader->column);
  } else {
    PetscCall(ReadIndex(reader, "row index", source->rows, &entry->row));
    if (!reader->is_vector)
      PetscCall(ReadIndex(reader, "column index", source->columns, &entry->column));
  }
  if (reader->field != FIELD_PATTERN) PetscCall(ReadReal(reader, &parts.re));
  if (reader->field == FIELD_COMPLEX) PetscCall(ReadReal(reader, &parts.im));
  entry->value = ScalarFromDevice(parts);
  PetscCall(EndLine(reader));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Appends the image of the last entry, if the symmetry gives it one.
static PetscErrorCode Mirror(Reader *reader, Entry batch[], int *count) {
  const Entry entry = batch[*count - 1];
  PetscScalar image = entry.value;
  PetscFunctionBegin;
  if (reader->symmetry == SKEW_SYMMETRIC) image = -image;
  if (reader->symmetry == HERMITIAN) image = PetscConj(image);
  if (entry.row == entry.column) {
    Require(reader, image == entry.value, "%s",
            reader->symmetry == HERMITIAN ? "a Hermitian matrix must have a real diagonal"
                                          : "a skew-symmetric matrix must have a zero diagonal");
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  *(entry.row > entry.column ? &reader->has_lower : &reader->has_upper) = true;
  Require(reader, !reader->has_lower || !reader->has_upper, "%s",
          "a symmetric file holds both triangles; keep one, or call the matrix general");
  batch[(*count)++] = (Entry){.row = entry.column, .column = entry.row, .value = image};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NextBatch(Source *source, Entry batch[], int *count) {
  Reader *reader = source->format;
  PetscFunctionBegin;
  for (*count = 0; *count + 2 <= BATCH_SIZE && source->done < source->stored; source->done++) {
    PetscCall(NextDataLine(reader));
    Require(reader, reader->rest,
            "the file ends after %" PetscInt64_FMT " of %" PetscInt64_FMT " entries", source->done,
            source->stored);
    PetscCall(ReadEntry(reader, source, &batch[(*count)++]));
    if (reader->symmetry != GENERAL) PetscCall(Mirror(reader, batch, count));
  }
  if (*count) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(NextDataLine(reader));
  Require(reader, !reader->rest,
          "the file holds more than the %" PetscInt64_FMT " entries it declares", source->stored);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatrixMarketOpen(Source *source) {
  Reader *reader;
  PetscFunctionBegin;
  PetscCall(PetscNew(&reader));
  source->format = reader;
  source->next = NextBatch;
  reader->lines.input = &source->input;
  PetscCall(ReadBanner(reader));
  PetscCall(ReadSizes(reader, source));
  reader->row = TopOfColumn(reader, 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}
