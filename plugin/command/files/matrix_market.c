// The Matrix Market format, with the departures from it that files have in practice.
#include "plugin/command/files/amgx.h"
#include "plugin/command/files/source.h"
#include "plugin/command/files/words.h"
#include "plugin/residency/device.h"

#include <string.h>

typedef enum { FIELD_REAL, FIELD_DOUBLE, FIELD_INTEGER, FIELD_PATTERN, FIELD_COMPLEX } Field;
typedef enum { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN } Symmetry;

typedef struct {
  Words words;
  Amgx amgx;
  bool is_vector, is_array;
  Field field;
  Symmetry symmetry;
  bool has_lower, has_upper;
  PetscInt row, column; // where an array's next value goes
} Reader;

#define Require(reader, ...) WordCheck(&(reader)->words, __VA_ARGS__)

static inline PetscErrorCode EndLine(Reader *reader) {
  PetscFunctionBegin;
  Require(reader, WordsAreAtLineEnd(&reader->words),
          "'%.40s' is more than the banner allows on a line", WordsNext(&reader->words));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadChoice(Reader *reader, const char what[], const char *const choices[],
                                 int *choice) {
  const char *word = WordsNext(&reader->words);
  PetscFunctionBegin;
  for (*choice = 0; choices[*choice] && strcasecmp(word, choices[*choice]) != 0;) ++*choice;
  Require(reader, *word, "the banner has no %s, such as %s", what, choices[0]);
  Require(reader, choices[*choice], "the banner's %s '%.40s' is not one that Matrix Market has",
          what, word);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char how_to_add_banner[] =
    ". If its lines are 'ROW COLUMN VALUE', counted from 1, put the lines '%%MatrixMarket matrix "
    "coordinate real general' and 'ROWS COLUMNS ENTRIES' above them. Save a dense table with "
    "scipy.io.mmwrite('A.mtx', numpy.loadtxt(FILE))";

static PetscErrorCode ReadBanner(Reader *reader) {
  static const char *const objects[] = {"matrix", "vector", NULL};
  static const char *const formats[] = {"coordinate", "array", NULL};
  static const char *const fields[] = {"real", "double", "integer", "pattern", "complex", NULL};
  static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                           NULL};
  int object, format, field, symmetry;
  PetscFunctionBegin;
  PetscCall(LinesNext(&reader->words.lines, &reader->words.rest));
  Require(reader, reader->words.rest, "%s", "not a Matrix Market file: it is empty");
  const bool is_marked = *reader->words.rest == '%';
  reader->words.rest += strspn(reader->words.rest, "%");
  const char *word = WordsNext(&reader->words);
  Require(reader, is_marked && !strcasecmp(word, "MatrixMarket"),
          "not a Matrix Market file: it does not start with a %%%%MatrixMarket banner%s",
          is_marked ? WordHint(word) : how_to_add_banner);
  PetscCall(ReadChoice(reader, "object", objects, &object));
  PetscCall(ReadChoice(reader, "format", formats, &format));
  PetscCall(ReadChoice(reader, "field", fields, &field));
  PetscCall(ReadChoice(reader, "symmetry", symmetries, &symmetry));
  PetscCall(EndLine(reader));
  reader->is_vector = object;
  reader->is_array = format;
  reader->field = (Field)field;
  reader->amgx.is_complex = field == FIELD_COMPLEX;
  reader->symmetry = (Symmetry)symmetry;
  Require(reader, field != FIELD_COMPLEX || PetscDefined(USE_COMPLEX), "%s", COMPLEX_IN_REAL_PETSC);
  Require(reader, field != FIELD_PATTERN || !reader->is_array, "%s", "an array needs values");
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Refuses a count of entries that the rest of the file cannot hold, before memory is spent on it. A
// small file passes, since reading it gives a better message, which tells just where it ends.
static PetscErrorCode CheckRoom(const Reader *reader, PetscInt64 entries) {
  const PetscInt64 bytes = LinesBytesLeft(&reader->words.lines);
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

// A block size for PETSc is one number, so blocks that are not square give none.
static void KeepBlockSize(const PetscInt64 block[2], Source *source) {
  if (block[0] == block[1] && block[0] > 0) source->block_size = block[0];
}

// dune-istl, and so OPM Flow, writes "% ISTL_STRUCT blocked ROWS COLUMNS".
static PetscErrorCode ReadIstlStructure(Words *words, Source *source) {
  PetscInt64 block[2] = {0, 0};
  PetscFunctionBegin;
  if (strcasecmp(WordsNext(words), "blocked") != 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(WordsReadCount(words, "number of rows in a block", &block[0]));
  PetscCall(WordsReadCount(words, "number of columns in a block", &block[1]));
  KeepBlockSize(block, source);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stops on the line with the sizes. AmgX's name must touch the % signs, as AmgX itself demands, so
// that a remark such as "% AmgX took 9 iterations" is only a comment.
static PetscErrorCode ReadComments(Reader *reader, Source *source) {
  Words *words = &reader->words;
  PetscFunctionBegin;
  for (;;) {
    PetscCall(LinesNext(&words->lines, &words->rest));
    Require(reader, words->rest, "%s", "the file ends before its sizes");
    const size_t marks = strspn(words->rest, "%");
    if (!marks) break;
    const char *start = words->rest += marks, *word = WordsNext(words);
    if (marks == 2 && word == start && IsAmgxLine(word))
      PetscCall(AmgxReadKeywords(&reader->amgx, words));
    else if (!strcasecmp(word, "ISTL_STRUCT"))
      PetscCall(ReadIstlStructure(words, source));
  }
  KeepBlockSize(reader->amgx.block, source);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadSizes(Reader *reader, Source *source) {
  PetscFunctionBegin;
  source->columns = 1;
  PetscCall(WordsReadCount(&reader->words, "number of rows", &source->rows));
  if (!reader->is_vector)
    PetscCall(WordsReadCount(&reader->words, "number of columns", &source->columns));
  if (!reader->is_array)
    PetscCall(WordsReadCount(&reader->words, "number of entries", &source->stored));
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
  const int first = !reader->amgx.is_zero_based;
  PetscInt64 number = 0;
  PetscFunctionBegin;
  PetscCall(WordsReadCount(&reader->words, what, &number));
  Require(reader, number >= first && number < size + first,
          "%s %" PetscInt64_FMT " is out of range: indices start at %d and end at %" PetscInt64_FMT,
          what, number, first, size + first - 1);
  *index = (PetscInt)(number - first);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadReal(Reader *reader, double *real) {
  char *start = reader->words.rest;
  PetscFunctionBegin;
  PetscCall(WordsReadReal(&reader->words, real));
  if (reader->field != FIELD_INTEGER || *real == floor(*real)) PetscFunctionReturn(PETSC_SUCCESS);
  reader->words.rest = start;
  PetscCall(WordsRefuse(&reader->words, "value", "not an integer, as the banner says"));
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

// Appends the mirror image of the last entry, if the symmetry gives it one.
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

static PetscErrorCode ReadEnd(Reader *reader, const Source *source) {
  const Amgx *amgx = &reader->amgx;
  Words *words = &reader->words;
  PetscFunctionBegin;
  PetscCall(AmgxSkipGuess(&reader->amgx, words, source->rows));
  if (WordsAreAtLineEnd(words)) PetscCall(WordsNextLine(words));
  Require(reader, !words->rest || !(amgx->has_diagonal || amgx->has_right_side || amgx->has_guess),
          "%s", "the file holds more values than its sizes and AmgX's keywords declare");
  Require(reader, !words->rest,
          "the file holds more than the %" PetscInt64_FMT " entries it declares", source->stored);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NextBatch(Source *source, Entry batch[], int *count) {
  Reader *reader = source->format;
  const PetscInt64 listed = source->stored - reader->amgx.diagonal_size;
  PetscFunctionBegin;
  for (*count = 0; *count + 2 <= BATCH_SIZE && source->done < listed; source->done++) {
    PetscCall(WordsNextLine(&reader->words));
    Require(reader, reader->words.rest,
            "the file ends after %" PetscInt64_FMT " of %" PetscInt64_FMT " entries", source->done,
            listed);
    PetscCall(ReadEntry(reader, source, &batch[(*count)++]));
    if (reader->symmetry != GENERAL) PetscCall(Mirror(reader, batch, count));
  }
  for (; *count + 2 <= BATCH_SIZE && source->done < source->stored; source->done++)
    PetscCall(AmgxReadDiagonalEntry(&reader->amgx, &reader->words, &batch[(*count)++]));
  if (!*count && !source->next_of_right_side) PetscCall(ReadEnd(reader, source));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NextBatchOfRightSide(Source *source, Entry batch[], int *count) {
  Reader *reader = source->format;
  PetscFunctionBegin;
  PetscCall(AmgxReadRightSide(&reader->amgx, &reader->words, source, batch, count));
  if (!*count) PetscCall(ReadEnd(reader, source));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool IsMatrixMarket(const char head[]) {
  const char *name = strcasestr(head, "MatrixMarket");
  return name && name == head + strspn(head, "\xef\xbb\xbf\xc2\xa0% \t\r\n");
}

PetscErrorCode MatrixMarketOpen(Source *source) {
  Reader *reader;
  PetscFunctionBegin;
  PetscCall(PetscNew(&reader));
  source->format = reader;
  source->next = NextBatch;
  LinesStart(&reader->words.lines, &source->input);
  PetscCall(ReadBanner(reader));
  PetscCall(ReadComments(reader, source));
  PetscCall(ReadSizes(reader, source));
  PetscCall(AmgxSetSizes(&reader->amgx, &reader->words, source));
  if (reader->amgx.has_right_side) source->next_of_right_side = NextBatchOfRightSide;
  reader->row = TopOfColumn(reader, 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}
