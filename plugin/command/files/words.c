#include "plugin/command/files/words.h"

#include <string.h>

PetscErrorCode WordsNextLine(Words *words) {
  PetscFunctionBegin;
  do PetscCall(LinesNext(&words->lines, &words->rest));
  while (words->rest && *words->rest == '%');
  PetscFunctionReturn(PETSC_SUCCESS);
}

char *WordsNext(Words *words) {
  char *word = SkipBlanks(words->rest), *end = word;
  while (*end && !IsBlank(*end)) end++;
  words->rest = *end ? end + 1 : end;
  *end = '\0';
  return word;
}

const char *WordHint(const char word[]) {
  for (const char *c = word; *c; c++)
    if (*c & 0x80) return "; it has a character that is not ASCII, such as a no-break space";
  return strpbrk(word, ",;") ? "; write a decimal point, and only blanks between numbers" : "";
}

PetscErrorCode WordsRefuse(Words *words, const char what[], const char fault[]) {
  const char *word = WordsNext(words);
  PetscFunctionBegin;
  WordCheck(words, *word, "the %s is missing", what);
  WordCheck(words, false, "the %s '%.40s' is %s%s", what, word, fault, WordHint(word));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WordsReadReal(Words *words, double *real) {
  char *end = ParseReal(SkipBlanks(words->rest), real);
  PetscFunctionBegin;
  if (!EndsWord(end)) PetscCall(WordsRefuse(words, "value", "not a number"));
  if (fabs(*real) > PETSC_MAX_REAL) PetscCall(WordsRefuse(words, "value", "too large"));
  words->rest = end;
  PetscFunctionReturn(PETSC_SUCCESS);
}
