// What AmgX adds to Matrix Market: a header line of keywords, and lists of values after the
// entries. Nothing here is collective.
#ifndef PETSCOPENCL_TOOL_AMGX_H
#define PETSCOPENCL_TOOL_AMGX_H

#include "plugin/command/files/source.h"
#include "plugin/command/files/words.h"

// All zeros describes a file that has no such line.
typedef struct {
  PetscInt64 block[2]; // the rows and columns of a block, or zeros
  bool has_diagonal, has_right_side, has_guess, is_zero_based;
  bool is_complex;
  bool has_lengths;                        // whether each vector is preceded by its length
  PetscInt64 diagonal_size, diagonal_done; // the values of the diagonal blocks: all, and those read
} Amgx;

// Returns whether the first word of a comment, without its % signs, opens a line of keywords.
bool IsAmgxLine(const char word[]);

// Reads the keywords on the rest of that line.
PetscErrorCode AmgxReadKeywords(Amgx *amgx, Words *words);

// Checks the keywords against the source's sizes, and adds the diagonal blocks to `stored`.
PetscErrorCode AmgxSetSizes(Amgx *amgx, const Words *words, Source *source);

// Reads the next entry of the diagonal blocks, which follow the other entries.
PetscErrorCode AmgxReadDiagonalEntry(Amgx *amgx, Words *words, Entry *entry);

// Gives up to BATCH_SIZE values of the right-hand side, which follows the matrix.
PetscErrorCode AmgxReadRightSide(Amgx *amgx, Words *words, Source *source, Entry batch[],
                                 int *count);

// Reads past the initial guess for so many rows, which comes last, if the file has one.
PetscErrorCode AmgxSkipGuess(Amgx *amgx, Words *words, PetscInt64 rows);

#endif
