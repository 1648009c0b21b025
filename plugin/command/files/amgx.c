#include "plugin/command/files/amgx.h"

#include "plugin/residency/device.h"

#include <string.h>

bool IsAmgxLine(const char word[]) {
  return !strcasecmp(word, "AMGX") || !strcasecmp(word, "NVAMG");
}

// Like AmgX, it passes over any other word, and the order that `sorted` promises is not needed. A
// keyword that is misspelt still ends in an error, as the file then holds more than it declares.
static void NoteKeyword(Amgx *amgx, const char word[]) {
  if (!strcasecmp(word, "diagonal"))
    amgx->has_diagonal = true;
  else if (!strcasecmp(word, "rhs"))
    amgx->has_right_side = true;
  else if (!strcasecmp(word, "solution"))
    amgx->has_guess = true;
  else if (!strcasecmp(word, "base0"))
    amgx->is_zero_based = true;
}

// If the line gives one size, the blocks are square.
static PetscErrorCode ReadBlockSize(Amgx *amgx, Words *words, int index) {
  PetscFunctionBegin;
  WordCheck(words, index < 2, "%s", "a block has two sizes, and this line gives more");
  PetscCall(WordsReadCount(words, "block size", &amgx->block[1]));
  WordCheck(words, amgx->block[1] > 0, "%s", "a block size must be at least 1");
  if (!index) amgx->block[0] = amgx->block[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgxReadKeywords(Amgx *amgx, Words *words) {
  PetscFunctionBegin;
  for (int sizes = 0; !WordsAreAtLineEnd(words);) {
    const char first = *SkipBlanks(words->rest);
    if (first >= '0' && first <= '9')
      PetscCall(ReadBlockSize(amgx, words, sizes++));
    else
      NoteKeyword(amgx, WordsNext(words));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgxSetSizes(Amgx *amgx, const Words *words, Source *source) {
  const PetscInt64 size = PetscMax(amgx->block[0], 1);
  PetscFunctionBegin;
  if (!amgx->has_diagonal) PetscFunctionReturn(PETSC_SUCCESS);
  WordCheck(words,
            amgx->block[0] == amgx->block[1] && source->rows == source->columns &&
                source->rows % size == 0,
            "%s", "AmgX's keyword diagonal needs a square matrix of whole, square blocks");
  WordCheck(words, source->rows <= (INT64_MAX - source->stored) / size, "%s",
            "the diagonal blocks have more entries than can be counted");
  amgx->diagonal_size = source->rows * size;
  source->stored += amgx->diagonal_size;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The lists after the entries may break their lines anywhere.
static PetscErrorCode FindWord(Words *words, const char list[], PetscInt64 done, PetscInt64 size) {
  PetscFunctionBegin;
  if (WordsAreAtLineEnd(words)) PetscCall(WordsNextLine(words));
  WordCheck(words, words->rest,
            "the file ends after %" PetscInt64_FMT " of the %" PetscInt64_FMT " values that AmgX's "
            "keyword %s declares",
            done, size, list);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadValue(const Amgx *amgx, Words *words, const char list[], PetscInt64 done,
                                PetscInt64 size, PetscScalar *value) {
  ocl_scalar parts = {0, 0};
  PetscFunctionBegin;
  PetscCall(FindWord(words, list, done, size));
  PetscCall(WordsReadReal(words, &parts.re));
  if (amgx->is_complex) PetscCall(WordsReadReal(words, &parts.im));
  *value = ScalarFromDevice(parts);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Each block is written row by row.
PetscErrorCode AmgxReadDiagonalEntry(Amgx *amgx, Words *words, Entry *entry) {
  const PetscInt64 size = PetscMax(amgx->block[0], 1), done = amgx->diagonal_done++,
                   row = done / size;
  PetscFunctionBegin;
  *entry = (Entry){.row = (PetscInt)row, .column = (PetscInt)(row - row % size + done % size)};
  PetscCall(ReadValue(amgx, words, "diagonal", done, amgx->diagonal_size, &entry->value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// AmgX writes a vector's length before it, but its manual shows none, so files have either form.
// The first vector decides for both. A value that is taken for a length thus leaves the file one
// value short, which is an error.
static PetscErrorCode SkipLength(Amgx *amgx, Words *words, const char list[], PetscInt64 rows,
                                 bool is_first) {
  int64_t number = 0;
  PetscFunctionBegin;
  PetscCall(FindWord(words, list, 0, rows));
  char *end = ParseCount(SkipBlanks(words->rest), &number);
  const bool is_length = EndsWord(end) && number == rows;
  if (is_first) amgx->has_lengths = is_length;
  if (!amgx->has_lengths) PetscFunctionReturn(PETSC_SUCCESS);
  if (!is_length) PetscCall(WordsRefuse(words, "length of the solution", "not the number of rows"));
  words->rest = end;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgxReadRightSide(Amgx *amgx, Words *words, Source *source, Entry batch[],
                                 int *count) {
  PetscFunctionBegin;
  for (*count = 0; *count < BATCH_SIZE && source->done < source->rows; source->done++) {
    Entry *entry = &batch[(*count)++];
    *entry = (Entry){.row = (PetscInt)source->done};
    if (!source->done) PetscCall(SkipLength(amgx, words, "rhs", source->rows, true));
    PetscCall(ReadValue(amgx, words, "rhs", source->done, source->rows, &entry->value));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AmgxSkipGuess(Amgx *amgx, Words *words, PetscInt64 rows) {
  PetscScalar ignored;
  PetscFunctionBegin;
  if (!amgx->has_guess) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SkipLength(amgx, words, "solution", rows, !amgx->has_right_side));
  for (PetscInt64 i = 0; i < rows; i++)
    PetscCall(ReadValue(amgx, words, "solution", i, rows, &ignored));
  PetscFunctionReturn(PETSC_SUCCESS);
}
