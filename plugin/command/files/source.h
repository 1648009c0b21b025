// A matrix or vector in a file of any format, as a stream of entries on one rank.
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

// Close it after a failure too.
PetscErrorCode SourceOpen(Source *source, const char path[], bool is_right_side);
// Checks the rest of the file, after the last entry.
PetscErrorCode SourceFinish(Source *source);
PetscErrorCode SourceClose(Source *source);

// From its first bytes.
bool LooksLikeSource(const char path[]);

// The formats. Each reads its header.
PetscErrorCode MatrixMarketOpen(Source *source);
bool IsPetscBinary(const Input *input);
PetscErrorCode PetscBinaryFormatOpen(Source *source);

#endif
