// The text files of HYPRE_IJMatrixPrint() and HYPRE_IJVectorPrint(). Each rank writes a part, in
// NAME.00000, NAME.00001 and so on. A part starts with its first and last row, and for a matrix its
// first and last column. Each further line is an entry, with indices in the whole matrix.
#include "plugin/command/files/source.h"
#include "plugin/command/files/words.h"
#include "plugin/residency/device.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PART_DIGITS = 5, ROWS = 0, COLUMNS = 1 };

typedef struct {
  PetscInt64 first, last;
} Range;

typedef struct {
  Words words;
  const char *number; // of the part, within the source's path, or NULL if that has none
  int dimensions, parts, part;
  Range whole[2], own[2]; // by ROWS and COLUMNS
} Reader;

static const char *FindPartNumber(const char path[]) {
  size_t end = strlen(path);
  if (end > strlen(".gz") && !strcmp(path + end - strlen(".gz"), ".gz")) end -= strlen(".gz");
  if (end <= PART_DIGITS) return NULL;
  const char *number = path + end - PART_DIGITS;
  return number[-1] == '.' && strspn(number, "0123456789") == PART_DIGITS ? number : NULL;
}

static void NamePart(const Reader *reader, const Source *source, int part,
                     char path[PETSC_MAX_PATH_LEN]) {
  if (reader->number)
    (void)snprintf(path, PETSC_MAX_PATH_LEN, "%.*s%0*d%s", (int)(reader->number - source->path),
                   source->path, PART_DIGITS, part, reader->number + PART_DIGITS);
  else
    (void)snprintf(path, PETSC_MAX_PATH_LEN, "%s", source->path);
}

// An index may be negative, since the last row of an empty first part is -1.
static char *ParseIndex(char *text, int64_t *index) {
  const bool is_negative = *text == '-';
  char *end = ParseCount(text + is_negative, index);
  if (end && is_negative) *index = -*index;
  return EndsWord(end) ? end : NULL;
}

static PetscErrorCode ReadIndex(Words *words, const char what[], PetscInt64 *index) {
  int64_t number = 0;
  char *end = ParseIndex(SkipBlanks(words->rest), &number);
  PetscFunctionBegin;
  if (!end) PetscCall(WordsRefuse(words, what, "not a whole number in range"));
  words->rest = end;
  *index = number;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Returns the dimensions, or 0 if the text is not hypre's. A table of whole numbers starts much as
// a part does, but all its lines are equally long, and a vector's first entry is in its first row.
static int DimensionsOf(const char head[]) {
  char text[INPUT_HEAD_SIZE + 1], *rest = NULL;
  int64_t bounds[4] = {0}, row = 0;
  int count = 0, words = 0;
  (void)snprintf(text, sizeof text, "%s", head);
  char *line = strtok_r(text, "\r\n", &rest), *entry = strtok_r(NULL, "\r\n", &rest);
  if (line) line = SkipByteOrderMark(line);
  while (line && *SkipBlanks(line) && count < 4)
    line = ParseIndex(SkipBlanks(line), &bounds[count++]);
  if (!line || *SkipBlanks(line) || !count || count % 2) return 0;
  if (!entry) return bounds[1] == bounds[0] - 1 ? count / 2 : 0;
  if (!ParseIndex(SkipBlanks(entry), &row)) return 0;
  for (char *word = strtok_r(entry, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
    words++;
  return (count == 2 ? row == bounds[0] : words != count) ? count / 2 : 0;
}

bool IsHypre(const char head[]) {
  return DimensionsOf(head) > 0;
}

// Puts the part in the place of the source's input, and reads its first line.
static PetscErrorCode OpenPart(Reader *reader, Source *source, int part) {
  char path[PETSC_MAX_PATH_LEN];
  Words *words = &reader->words;
  PetscFunctionBegin;
  NamePart(reader, source, part, path);
  InputClose(&source->input);
  PetscCall(InputOpen(&source->input, path));
  LinesStart(&words->lines, &source->input);
  reader->part = part;
  PetscCall(WordsNextLine(words));
  WordCheck(words, words->rest, "%s", "this part of a hypre IJ file is empty");
  for (int i = 0; i < reader->dimensions; i++) {
    PetscCall(ReadIndex(words, i == ROWS ? "first row" : "first column", &reader->own[i].first));
    PetscCall(ReadIndex(words, i == ROWS ? "last row" : "last column", &reader->own[i].last));
    WordCheck(words, reader->own[i].last >= reader->own[i].first - 1, "%s",
              "a range ends before it starts");
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// No part tells the size of the whole or its own number of entries, so each is read once for those.
static PetscErrorCode MeasurePart(Reader *reader, Source *source, int part) {
  Words *words = &reader->words;
  PetscInt64 entries = 0;
  PetscFunctionBegin;
  PetscCall(OpenPart(reader, source, part));
  for (int i = 0; i < reader->dimensions; i++) {
    if (!part) reader->whole[i].first = reader->own[i].first;
    WordCheck(words, !part || reader->own[i].first == reader->whole[i].last + 1, "%s",
              "this part does not start where the one before it ends; remove it if an earlier run "
              "on more ranks has left it");
    reader->whole[i].last = reader->own[i].last;
  }
  for (; words->rest; entries += words->rest != NULL) PetscCall(WordsNextLine(words));
  const PetscInt64 rows = reader->own[ROWS].last - reader->own[ROWS].first + 1;
  WordCheck(words, reader->dimensions == 2 || entries == rows,
            "this part of a hypre IJ vector has %" PetscInt64_FMT " values for %" PetscInt64_FMT
            " rows",
            entries, rows);
  source->stored += entries;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A complex value has a comma between its parts.
static PetscErrorCode ReadValue(Words *words, PetscScalar *value) {
  ocl_scalar parts = {0, 0};
  PetscFunctionBegin;
  PetscCall(WordsReadReal(words, &parts.re));
  if (!WordsAreAtLineEnd(words)) {
    const char *word = WordsNext(words);
    WordCheck(words, !strcmp(word, ","), "'%.40s' follows the value of a hypre IJ entry", word);
    WordCheck(words, PetscDefined(USE_COMPLEX), "%s", COMPLEX_IN_REAL_PETSC);
    PetscCall(WordsReadReal(words, &parts.im));
  }
  WordCheck(words, WordsAreAtLineEnd(words), "%s", "a complex value has only two parts");
  *value = ScalarFromDevice(parts);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadEntry(Reader *reader, Entry *entry) {
  const Range rows = reader->own[ROWS], columns = reader->whole[COLUMNS];
  Words *words = &reader->words;
  PetscInt64 row = 0, column = 0;
  PetscFunctionBegin;
  PetscCall(ReadIndex(words, "row index", &row));
  WordCheck(words, row >= rows.first && row <= rows.last,
            "row %" PetscInt64_FMT " is outside the range on the first line", row);
  if (reader->dimensions == 2) PetscCall(ReadIndex(words, "column index", &column));
  WordCheck(words, column >= columns.first && column <= columns.last,
            "column %" PetscInt64_FMT " is outside the %d part%s of this hypre IJ matrix; keep the "
            "files of all ranks together, as NAME.00000, NAME.00001 and so on",
            column, reader->parts, reader->parts > 1 ? "s" : "");
  *entry = (Entry){.row = (PetscInt)(row - reader->whole[ROWS].first),
                   .column = (PetscInt)(column - columns.first)};
  PetscCall(ReadValue(words, &entry->value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NextBatch(Source *source, Entry batch[], int *count) {
  Reader *reader = source->format;
  PetscFunctionBegin;
  for (*count = 0; *count < BATCH_SIZE && source->done < source->stored;) {
    PetscCall(WordsNextLine(&reader->words));
    if (reader->words.rest) {
      PetscCall(ReadEntry(reader, &batch[(*count)++]));
      source->done++;
    } else {
      PetscCall(OpenPart(reader, source, reader->part + 1));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool HasPart(const Reader *reader, const Source *source, int part) {
  char path[PETSC_MAX_PATH_LEN];
  NamePart(reader, source, part, path);
  return !part || (reader->number && access(path, F_OK) == 0);
}

PetscErrorCode HypreOpen(Source *source) {
  const Input *input = &source->input;
  Reader *reader;
  PetscFunctionBegin;
  InputCheck(input, input->end != INT64_MAX && !source->is_archived, "%s",
             "hypre's IJ format must be read from its own files, not from a pipe or an archive");
  PetscCall(PetscNew(&reader));
  source->format = reader;
  source->next = NextBatch;
  reader->number = FindPartNumber(source->path);
  reader->dimensions = DimensionsOf((const char *)input->head);
  for (; HasPart(reader, source, reader->parts); reader->parts++)
    PetscCall(MeasurePart(reader, source, reader->parts));
  InputCheck(input, !reader->number || strtol(reader->number, NULL, 10) < reader->parts,
             "part %0*d, which lies between this file and %s, is missing", PART_DIGITS,
             reader->parts, source->path);
  PetscCall(OpenPart(reader, source, 0));
  source->rows = reader->whole[ROWS].last - reader->whole[ROWS].first + 1;
  source->columns = reader->whole[COLUMNS].last - reader->whole[COLUMNS].first + 1;
  InputCheck(input, PetscMax(source->rows, source->columns) <= PETSC_MAX_INT, "%s",
             "the matrix has more rows or columns than an index can hold");
  PetscFunctionReturn(PETSC_SUCCESS);
}
