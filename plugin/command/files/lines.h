// The lines of a text, which may end in LF, CR LF or CR. Nothing here is collective.
#ifndef PETSCOPENCL_TOOL_LINES_H
#define PETSCOPENCL_TOOL_LINES_H

#include "plugin/command/files/input.h"

enum { LONGEST_LINE = 1 << 20 };

// LinesStart() prepares it.
typedef struct {
  Input *input;
  PetscInt64 number;   // of the last line given
  size_t next, filled; // where in `text` the next line starts, and where what has been read ends
  bool follows_cr;     // The last line ended in CR, so an LF that comes next belongs to it.
  char text[LONGEST_LINE + 1];
} Lines;

// Like PetscCheck(), with the input's name and the line's number before the message.
#define LineCheck(lines, condition, format, ...)                                                   \
  PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_FILE_UNEXPECTED,                                \
             "%s, line %" PetscInt64_FMT ": " format, (lines)->input->name,                        \
             PetscMax((lines)->number, 1), __VA_ARGS__)

// Returns whether a character separates words within a line.
static inline bool IsBlank(char c) {
  return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

// Returns the first character of `text` that is not blank.
static inline char *SkipBlanks(char *text) {
  while (IsBlank(*text)) text++;
  return text;
}

// Returns the start of a text's first line, past UTF-8's byte-order mark if it has one.
char *SkipByteOrderMark(char *line);

// Forgets what has been read, and starts on the input's first line.
void LinesStart(Lines *lines, Input *input);

// Gives the next line that is not blank, from its first word on and without its line end, or NULL
// at the end of the text. The caller may change the line, which lasts until the next call.
PetscErrorCode LinesNext(Lines *lines, char **line);

// Returns an upper bound on the bytes that follow the last line given.
PetscInt64 LinesBytesLeft(const Lines *lines);

#endif
