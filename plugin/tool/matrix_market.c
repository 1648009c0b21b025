#include "plugin/tool/matrix_market.h"

#include "plugin/device.h"
#include "plugin/tool/line_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef enum { FIELD_REAL, FIELD_DOUBLE, FIELD_INTEGER, FIELD_PATTERN, FIELD_COMPLEX } Field;
typedef enum { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN } Symmetry;

typedef struct {
  LineReader lines;
  char *rest; // of the current line
  bool is_vector, is_array;
  Field field;
  Symmetry symmetry;
  PetscInt64 rows, columns, entries;
  bool has_lower, has_upper;
  PetscInt first_row, end_row; // this rank's
  PetscCount kept;
  PetscSegBuffer kept_rows, kept_columns, kept_values;
} Reader;

#define Require(reader, ...) LineCheck(&(reader)->lines, __VA_ARGS__)

static const char blanks[] = " \t\r\n";

// An empty word at the end of the line.
static char *NextWord(Reader *reader) {
  char *word = reader->rest + strspn(reader->rest, blanks);
  reader->rest = word + strcspn(word, blanks);
  if (*reader->rest) *reader->rest++ = '\0';
  return word;
}

static PetscErrorCode ReadChoice(Reader *reader, const char what[], const char *const choices[],
                                 int *choice) {
  const char *word = NextWord(reader);
  PetscFunctionBegin;
  for (*choice = 0; choices[*choice] && strcasecmp(word, choices[*choice]) != 0;) ++*choice;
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
  PetscCall(LineReaderNext(&reader->lines, false, &reader->rest));
  const char *word = reader->rest ? NextWord(reader) : "";
  Require(reader, *word == '%' && !strcasecmp(word + strspn(word, "%"), "MatrixMarket"), "%s",
          "not a Matrix Market file: it does not start with a %%MatrixMarket banner");
  PetscCall(ReadChoice(reader, "object", objects, &object));
  PetscCall(ReadChoice(reader, "format", formats, &format));
  PetscCall(ReadChoice(reader, "field", fields, &field));
  PetscCall(ReadChoice(reader, "symmetry", symmetries, &symmetry));
  reader->is_vector = object;
  reader->is_array = format;
  reader->field = (Field)field;
  reader->symmetry = (Symmetry)symmetry;
  Require(reader, field != FIELD_COMPLEX || PetscDefined(USE_COMPLEX), "%s",
          "the values are complex, and this PETSc's are real; use a complex PETSc");
  Require(reader, field != FIELD_PATTERN || !reader->is_array, "%s", "an array needs values");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadInteger(Reader *reader, const char what[], PetscInt64 *integer) {
  const char *word = NextWord(reader);
  char *end;
  PetscFunctionBegin;
  errno = 0;
  *integer = strtoll(word, &end, 10);
  Require(reader, *word, "the %s is missing", what);
  Require(reader, !*end && !errno && *integer >= 0, "the %s '%.40s' is not a whole number in range",
          what, word);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EndLine(Reader *reader) {
  const char *word = NextWord(reader);
  PetscFunctionBegin;
  Require(reader, !*word || *word == '%', "'%.40s' is more than the banner allows on a line", word);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadSizes(Reader *reader) {
  PetscFunctionBegin;
  PetscCall(LineReaderNext(&reader->lines, true, &reader->rest));
  Require(reader, reader->rest, "%s", "the file ends before its sizes");
  reader->columns = 1;
  PetscCall(ReadInteger(reader, "number of rows", &reader->rows));
  if (!reader->is_vector) PetscCall(ReadInteger(reader, "number of columns", &reader->columns));
  if (!reader->is_array) PetscCall(ReadInteger(reader, "number of entries", &reader->entries));
  PetscCall(EndLine(reader));
  const PetscInt64 n = reader->rows, limit = reader->is_array ? INT32_MAX : PETSC_MAX_INT;
  Require(reader, n <= limit && reader->columns <= limit,
          "the matrix has more than the %" PetscInt64_FMT " rows or columns that an index can hold",
          limit);
  Require(reader, reader->symmetry == GENERAL || n == reader->columns, "%s",
          "a matrix with a symmetry must be square");
  if (reader->is_array && reader->symmetry == GENERAL) reader->entries = n * reader->columns;
  if (reader->is_array && reader->symmetry != GENERAL)
    reader->entries = n * (reader->symmetry == SKEW_SYMMETRIC ? n - 1 : n + 1) / 2;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadIndex(Reader *reader, const char what[], PetscInt64 size,
                                PetscInt *index) {
  PetscInt64 number;
  PetscFunctionBegin;
  PetscCall(ReadInteger(reader, what, &number));
  Require(reader, number >= 1 && number <= size,
          "%s %" PetscInt64_FMT " is out of range: indices start at 1 and end at %" PetscInt64_FMT,
          what, number, size);
  *index = (PetscInt)(number - 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadReal(Reader *reader, double *real) {
  char *word = NextWord(reader), *end;
  PetscFunctionBegin;
  *real = strtod(word, &end);
  if (end > word && (*end == 'd' || *end == 'D')) { // Fortran's exponent
    *end = 'e';
    *real = strtod(word, &end);
  }
  Require(reader, *word, "%s", "a value is missing");
  Require(reader, !*end, "the value '%.40s' is not a number", word);
  Require(reader, reader->field != FIELD_INTEGER || *real == floor(*real),
          "the value %.40s is not an integer, as the banner says", word);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadValue(Reader *reader, PetscScalar *value) {
  ocl_scalar parts = {1, 0};
  PetscFunctionBegin;
  if (reader->field != FIELD_PATTERN) PetscCall(ReadReal(reader, &parts.re));
  if (reader->field == FIELD_COMPLEX) PetscCall(ReadReal(reader, &parts.im));
  *value = ScalarFromDevice(parts);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Keep(Reader *reader, PetscInt row, PetscInt column, PetscScalar value) {
  PetscInt *kept_row, *kept_column;
  PetscScalar *kept_value;
  PetscFunctionBegin;
  if (row < reader->first_row || row >= reader->end_row) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSegBufferGet(reader->kept_rows, 1, &kept_row));
  PetscCall(PetscSegBufferGet(reader->kept_columns, 1, &kept_column));
  PetscCall(PetscSegBufferGet(reader->kept_values, 1, &kept_value));
  *kept_row = row;
  *kept_column = column;
  *kept_value = value;
  reader->kept++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KeepWithMirror(Reader *reader, PetscInt i, PetscInt j, PetscScalar value) {
  PetscFunctionBegin;
  PetscCall(Keep(reader, i, j, value));
  if (reader->symmetry == GENERAL || i == j) PetscFunctionReturn(PETSC_SUCCESS);
  *(i > j ? &reader->has_lower : &reader->has_upper) = true;
  Require(reader, !reader->has_lower || !reader->has_upper, "%s",
          "a symmetric file holds both triangles; keep one, or call the matrix general");
  if (reader->symmetry == SKEW_SYMMETRIC) value = -value;
  if (reader->symmetry == HERMITIAN) value = PetscConj(value);
  PetscCall(Keep(reader, j, i, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// An array goes down each column, from the diagonal if it has a symmetry.
static PetscInt TopOfColumn(const Reader *reader, PetscInt column) {
  return reader->symmetry == GENERAL ? 0 : column + (reader->symmetry == SKEW_SYMMETRIC);
}

static PetscErrorCode ReadEntries(Reader *reader) {
  PetscInt row = TopOfColumn(reader, 0), column = 0;
  PetscScalar value = 0;
  PetscFunctionBegin;
  for (PetscInt64 entry = 0; entry < reader->entries; entry++) {
    PetscCall(LineReaderNext(&reader->lines, true, &reader->rest));
    Require(reader, reader->rest,
            "the file ends after %" PetscInt64_FMT " of %" PetscInt64_FMT " entries", entry,
            reader->entries);
    if (!reader->is_array) PetscCall(ReadIndex(reader, "row index", reader->rows, &row));
    if (!reader->is_array && !reader->is_vector)
      PetscCall(ReadIndex(reader, "column index", reader->columns, &column));
    PetscCall(ReadValue(reader, &value));
    PetscCall(EndLine(reader));
    PetscCall(KeepWithMirror(reader, row, column, value));
    if (reader->is_array && ++row == reader->rows) row = TopOfColumn(reader, ++column);
  }
  PetscCall(LineReaderNext(&reader->lines, true, &reader->rest));
  Require(reader, !reader->rest,
          "the file holds more than the %" PetscInt64_FMT " entries it declares", reader->entries);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Assemble(MPI_Comm comm, Reader *reader, Mat *A) {
  PetscInt *rows, *columns;
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(PetscSegBufferExtractInPlace(reader->kept_rows, &rows));
  PetscCall(PetscSegBufferExtractInPlace(reader->kept_columns, &columns));
  PetscCall(PetscSegBufferExtractInPlace(reader->kept_values, &values));
  PetscCall(MatCreate(comm, A));
  PetscCall(MatSetSizes(*A, reader->end_row - reader->first_row, PETSC_DECIDE,
                        (PetscInt)reader->rows, (PetscInt)reader->columns));
  PetscCall(MatSetType(*A, MATAIJ));
  PetscCall(MatSetPreallocationCOO(*A, reader->kept, rows, columns));
  PetscCall(MatSetValuesCOO(*A, values, INSERT_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Read(MPI_Comm comm, Reader *reader, Mat *A) {
  PetscInt own = PETSC_DECIDE;
  PetscFunctionBegin;
  PetscCall(ReadBanner(reader));
  PetscCall(ReadSizes(reader));
  PetscInt all = (PetscInt)reader->rows;
  PetscCall(PetscSplitOwnership(comm, &own, &all));
  PetscCallMPI(MPI_Scan(&own, &reader->end_row, 1, MPIU_INT, MPI_SUM, comm));
  reader->first_row = reader->end_row - own;
  PetscCall(ReadEntries(reader));
  PetscCall(Assemble(comm, reader, A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatrixMarketRead(MPI_Comm comm, const char path[], Mat *A) {
  enum { FIRST_SEGMENT = 1024 };
  Reader reader = {0};
  PetscFunctionBegin;
  PetscCall(LineReaderOpen(&reader.lines, path));
  PetscCall(PetscSegBufferCreate(sizeof(PetscInt), FIRST_SEGMENT, &reader.kept_rows));
  PetscCall(PetscSegBufferCreate(sizeof(PetscInt), FIRST_SEGMENT, &reader.kept_columns));
  PetscCall(PetscSegBufferCreate(sizeof(PetscScalar), FIRST_SEGMENT, &reader.kept_values));
  const PetscErrorCode outcome = Read(comm, &reader, A);
  LineReaderClose(&reader.lines);
  PetscCall(PetscSegBufferDestroy(&reader.kept_rows));
  PetscCall(PetscSegBufferDestroy(&reader.kept_columns));
  PetscCall(PetscSegBufferDestroy(&reader.kept_values));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}
