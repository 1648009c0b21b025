// The lines of a text, which may end in LF, CR LF or CR.
#ifndef PETSCOPENCL_TOOL_LINES_H
#define PETSCOPENCL_TOOL_LINES_H

#include "plugin/command/files/input.h"

enum { LONGEST_LINE = 1 << 20 };

// Starts as zeros, but for the input.
typedef struct {
  Input *input;
  PetscInt64 number; // of the last line given
  size_t next, filled;
  bool follows_cr;
  char text[LONGEST_LINE + 1];
} Lines;

#define LineCheck(lines, condition, format, ...)                                                   \
  PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_FILE_UNEXPECTED,                                \
             "%s, line %" PetscInt64_FMT ": " format, (lines)->input->name,                        \
             PetscMax((lines)->number, 1), __VA_ARGS__)

static inline bool IsBlank(char c) {
  return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static inline char *SkipBlanks(char *text) {
  while (IsBlank(*text)) text++;
  return text;
}

// Skips blank lines. `line` starts at its first word and has no line end, or is NULL at the end.
PetscErrorCode LinesNext(Lines *lines, char **line);

// No fewer than the bytes that follow the last line given.
PetscInt64 LinesBytesLeft(const Lines *lines);

#endif
