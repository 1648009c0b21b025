// The words and numbers on the lines of a text. Nothing here is collective.
#ifndef PETSCOPENCL_TOOL_WORDS_H
#define PETSCOPENCL_TOOL_WORDS_H

#include "plugin/command/files/decimal.h"
#include "plugin/command/files/lines.h"

// LinesStart() prepares its lines.
typedef struct {
  Lines lines;
  char *rest; // of the current line, or NULL at the end of the text
} Words;

// Like PetscCheck(), with the input's name and the current line's number before the message.
#define WordCheck(words, ...) LineCheck(&(words)->lines, __VA_ARGS__)

// Moves to the next line that is neither blank nor a comment, which starts with %.
PetscErrorCode WordsNextLine(Words *words);

// Takes the next word of the line, which is empty at the line's end. It lasts as the line does.
char *WordsNext(Words *words);

// Returns whether the line has nothing left but blanks or a comment.
static inline bool WordsAreAtLineEnd(const Words *words) {
  const char *next = SkipBlanks(words->rest);
  return !*next || *next == '%';
}

// Returns a clause that says why a word that looks like a number is none, or else an empty string.
const char *WordHint(const char word[]);

// Always fails, with a message that the next word, which was to be `what`, is `fault` or missing.
PetscErrorCode WordsRefuse(Words *words, const char what[], const char fault[]);

// Returns whether a parser, which gives NULL for no number, has stopped at the end of a word.
static inline bool EndsWord(const char *end) {
  return end && (!*end || IsBlank(*end));
}

// Takes a whole number with no minus sign. `what` names it in an error. It is inline, as most of a
// file is indices.
static inline PetscErrorCode WordsReadCount(Words *words, const char what[], PetscInt64 *count) {
  int64_t number = 0;
  char *end = ParseCount(SkipBlanks(words->rest), &number);
  PetscFunctionBegin;
  if (!EndsWord(end)) PetscCall(WordsRefuse(words, what, "not a whole number in range"));
  words->rest = end;
  *count = number;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Takes a number that is finite as a PetscReal.
PetscErrorCode WordsReadReal(Words *words, double *real);

#endif
