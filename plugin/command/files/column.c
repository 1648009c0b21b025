// A right-hand side as plain text with one number a line, as NumPy's savetxt() and MATLAB's
// `save -ascii` write it. It declares no length, so it must have the matrix's.
#include "plugin/command/files/source.h"
#include "plugin/command/files/words.h"

#include <string.h>

// NumPy's comments start with #.
static PetscErrorCode NextLine(Words *words) {
  PetscFunctionBegin;
  do PetscCall(WordsNextLine(words));
  while (words->rest && *words->rest == '#');
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadValue(Words *words, PetscScalar *value) {
  double real = 0;
  PetscFunctionBegin;
  PetscCall(WordsReadReal(words, &real));
  WordCheck(words, WordsAreAtLineEnd(words) || *SkipBlanks(words->rest) == '#',
            "'%.40s' follows a number, but a right-hand side with no %%%%MatrixMarket banner must "
            "have one real number a line",
            WordsNext(words));
  *value = (PetscReal)real;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NextBatch(Source *source, Entry batch[], int *count) {
  Words *words = source->format;
  PetscFunctionBegin;
  for (*count = 0; *count < BATCH_SIZE && source->done < source->rows; source->done++) {
    Entry *entry = &batch[(*count)++];
    *entry = (Entry){.row = (PetscInt)source->done};
    PetscCall(NextLine(words));
    WordCheck(words, words->rest,
              "the file ends after %" PetscInt64_FMT " numbers, and the matrix has %" PetscInt64_FMT
              " rows",
              source->done, source->rows);
    PetscCall(ReadValue(words, &entry->value));
  }
  if (*count) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(NextLine(words));
  WordCheck(words, !words->rest,
            "the file goes on after one number for each of the matrix's %" PetscInt64_FMT " rows",
            source->rows);
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool IsColumn(const char head[]) {
  double ignored;
  char start[INPUT_HEAD_SIZE + 1];
  (void)snprintf(start, sizeof start, "%s", head);
  return *head == '#' || ParseReal(SkipBlanks(start), &ignored);
}

PetscErrorCode ColumnOpen(Source *source, PetscInt rows) {
  Words *words;
  PetscFunctionBegin;
  PetscCall(PetscNew(&words));
  LinesStart(&words->lines, &source->input);
  source->format = words;
  source->next = NextBatch;
  source->rows = source->stored = rows;
  source->columns = 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}
