// The lines of a text file, plain or gzip.
#ifndef PETSCOPENCL_TOOL_LINE_READER_H
#define PETSCOPENCL_TOOL_LINE_READER_H

#include "plugin/compat.h"

#include <zlib.h>

typedef struct {
  const char *path;
  gzFile file;
  long number; // of the line in `text`
  char text[4096];
} LineReader;

#define LineCheck(reader, condition, format, ...)                                                  \
  PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_FILE_UNEXPECTED, "%s, line %ld: " format,       \
             (reader)->path, (reader)->number, __VA_ARGS__)

PetscErrorCode LineReaderOpen(LineReader *reader, const char path[]);
void LineReaderClose(LineReader *reader);

// Skips blank lines, and comments if asked. `line` starts at its first word, or is NULL at the end.
PetscErrorCode LineReaderNext(LineReader *reader, bool skips_comments, char **line);

#endif
