// The bytes of a file, plain or gzip, or of one member of it. Nothing here is collective.
#ifndef PETSCOPENCL_TOOL_INPUT_H
#define PETSCOPENCL_TOOL_INPUT_H

#include "plugin/petsc/compat.h"

#include <zlib.h>

enum { INPUT_HEAD_SIZE = 512 };

typedef struct {
  char name[PETSC_MAX_PATH_LEN]; // for messages
  gzFile file;
  PetscInt64 position, end; // `end` is a bound, as compressed data and pipes tell no size
  // Read ahead, since a pipe cannot go back. A zero follows, so that it can serve as a string.
  unsigned char head[INPUT_HEAD_SIZE + 1];
  size_t head_size, head_used;
} Input;

// Like PetscCheck(), with the input's name before the message.
#define InputCheck(input, condition, format, ...)                                                  \
  PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_FILE_UNEXPECTED, "%s: " format, (input)->name,  \
             __VA_ARGS__)

// Opens a file or a pipe for reading. The caller must close it.
PetscErrorCode InputOpen(Input *input, const char path[]);

// Closes the file, if one is open.
void InputClose(Input *input);

// Fills `head` with the bytes that the next read will give, and with zeros past the end.
PetscErrorCode InputPeek(Input *input);

// Reads up to `size` bytes. `count` is less than `size` only at the end.
PetscErrorCode InputRead(Input *input, void *data, size_t size, size_t *count);

// Moves to a position in the uncompressed bytes. It fails on a pipe that cannot get there.
PetscErrorCode InputSeek(Input *input, PetscInt64 position);

// Reads on to gzip's checksum, which alone shows that the data was not damaged.
PetscErrorCode InputVerify(Input *input);

#endif
