// A matrix or vector in a file of any format, as a stream of entries on one rank. Nothing here is
// collective.
#ifndef PETSCOPENCL_TOOL_SOURCE_H
#define PETSCOPENCL_TOOL_SOURCE_H

#include "plugin/command/files/input.h"

enum { BATCH_SIZE = 1 << 14, SOURCE_MATRIX = -1 };

#define COMPLEX_IN_REAL_PETSC                                                                      \
  "the values are complex, and this PETSc's are real; use a complex PETSc"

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

  // The format sets these. `stored` is the number of entries that the file declares, of which
  // `done` have been read. A symmetry may give two entries for each.
  PetscInt64 rows, columns, stored, done, block_size;
  // Gives up to BATCH_SIZE entries, and none at the end.
  PetscErrorCode (*next)(Source *source, Entry batch[], int *count);
  // Does the same for a right-hand side that follows the matrix. It is NULL if there is none.
  PetscErrorCode (*next_of_right_side)(Source *source, Entry batch[], int *count);
  void (*close)(Source *source); // may be NULL
  void *format;                  // freed with the source
};

// Opens a file, tells its format from its content, and reads its header. The source borrows `path`.
// `right_side_rows` is the length that a right-hand side should have, or SOURCE_MATRIX to read the
// matrix. The caller must close the source, after a failure too.
PetscErrorCode SourceOpen(Source *source, const char path[], PetscInt right_side_rows);

// Makes a source that has `next_of_right_side`, and has given all of its matrix, a source of that
// right-hand side.
void SourceTurnToRightSide(Source *source);

// Checks the rest of the file, after the last entry has been read.
PetscErrorCode SourceFinish(Source *source);

// Closes the source's files and frees its format's state. It accepts all zeros.
PetscErrorCode SourceClose(Source *source);

// Returns whether a file's first bytes are those of a matrix or vector in a format that we know.
bool LooksLikeSource(const char path[]);

// Returns whether a text, given by its start, has a Matrix Market banner.
bool IsMatrixMarket(const char head[]);

// Reads the banner and the sizes of a Matrix Market file, and sets the format's fields of the
// source. SourceOpen() calls it.
PetscErrorCode MatrixMarketOpen(Source *source);

// Returns whether a text, given by its start, is a part of a matrix or vector in hypre's IJ format.
bool IsHypre(const char head[]);

// Finds all the parts that go with the source's file, and sets the format's fields of the source.
// SourceOpen() calls it.
PetscErrorCode HypreOpen(Source *source);

// Returns whether a text starts as a column of numbers may: with a number or a # comment.
bool IsColumn(const char head[]);

// Sets the format's fields of the source, for a text with `rows` numbers. SourceOpen() calls it.
PetscErrorCode ColumnOpen(Source *source, PetscInt rows);

// Returns whether the input's head, which InputPeek() has filled, is that of a PETSc binary file.
bool IsPetscBinary(const Input *input);

// Finds the Mat, or the Vec for a right-hand side, in a PETSc binary file, and sets the format's
// fields of the source. SourceOpen() calls it.
PetscErrorCode PetscBinaryFormatOpen(Source *source);

#endif
