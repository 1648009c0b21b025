// A matrix or vector in a file of any format, as a stream of entries on one rank. Nothing here is
// collective.
#ifndef PETSCOPENCL_TOOL_SOURCE_H
#define PETSCOPENCL_TOOL_SOURCE_H

#include "plugin/command/files/input.h"

enum { BATCH_SIZE = 1 << 14 };

typedef struct {
  PetscInt row, column;
  PetscScalar value;
} Entry;

typedef struct Source Source;
struct Source {
  const char *path;
  bool is_right_side; // and not the matrix, where a file has both
  Input input;
  bool is_archived, is_binary;

  // The format sets these. `stored` is what the file declares, which a symmetry may double.
  PetscInt64 rows, columns, stored, done;
  // Gives up to BATCH_SIZE entries, and none at the end.
  PetscErrorCode (*next)(Source *source, Entry batch[], int *count);
  void (*close)(Source *source); // may be NULL
  void *format;                  // freed with the source
};

// Opens a file, tells its format from its content, and reads its header. The source borrows `path`.
// The caller must close it, after a failure too.
PetscErrorCode SourceOpen(Source *source, const char path[], bool is_right_side);

// Checks the rest of the file, after the last entry has been read.
PetscErrorCode SourceFinish(Source *source);

// Closes the source's files and frees its format's state. It accepts all zeros.
PetscErrorCode SourceClose(Source *source);

// Returns whether a file's first bytes are those of a format that we read.
bool LooksLikeSource(const char path[]);

// Reads the banner and the sizes of a Matrix Market file, and sets the format's fields of the
// source. SourceOpen() calls it.
PetscErrorCode MatrixMarketOpen(Source *source);

// Returns whether the input's head, which InputPeek() has filled, is that of a PETSc binary file.
bool IsPetscBinary(const Input *input);

// Finds the Mat, or the Vec for a right-hand side, in a PETSc binary file, and sets the format's
// fields of the source. SourceOpen() calls it.
PetscErrorCode PetscBinaryFormatOpen(Source *source);

#endif
