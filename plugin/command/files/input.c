#include "plugin/command/files/input.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { BUFFER_SIZE = 1 << 17 };
enum { BEST_GZIP_RATIO = 1032 }; // No deflated data unpacks to more than this times its size.

PetscErrorCode InputOpen(Input *input, const char path[]) {
  struct stat about;
  PetscFunctionBegin;
  *input = (Input){.file = gzopen(path, "rb"), .end = INT64_MAX};
  PetscCheck(input->file, PETSC_COMM_SELF, PETSC_ERR_FILE_OPEN, "cannot open %s: %s", path,
             strerror(errno));
  PetscCall(PetscStrncpy(input->name, path, sizeof input->name));
  gzbuffer(input->file, BUFFER_SIZE);
  if (stat(path, &about) == 0 && S_ISREG(about.st_mode))
    input->end = about.st_size * (gzdirect(input->file) ? 1 : BEST_GZIP_RATIO);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void InputClose(Input *input) {
  if (input->file) gzclose(input->file);
  input->file = NULL;
}

static PetscErrorCode ReadFromFile(Input *input, void *data, size_t size, size_t *count) {
  int code;
  PetscFunctionBegin;
  *count = gzfread(data, 1, size, input->file);
  const char *cause = gzerror(input->file, &code);
  InputCheck(input, code != Z_BUF_ERROR, "%s",
             "the compressed data ends early; the file is truncated");
  InputCheck(input, code != Z_DATA_ERROR, "%s", "the compressed data is damaged");
  PetscCheck(code == Z_OK, PETSC_COMM_SELF, PETSC_ERR_FILE_READ, "cannot read %s", cause);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InputRead(Input *input, void *data, size_t size, size_t *count) {
  PetscFunctionBegin;
  size = PetscMin(size, (size_t)PetscMax(input->end - input->position, 0));
  const size_t ahead = PetscMin(size, input->head_size - input->head_used);
  memmove(data, input->head + input->head_used, ahead);
  input->head_used += ahead;
  PetscCall(ReadFromFile(input, (char *)data + ahead, size - ahead, count));
  *count += ahead;
  input->position += (PetscInt64)*count;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InputPeek(Input *input) {
  size_t count;
  PetscFunctionBegin;
  PetscCall(InputRead(input, input->head, INPUT_HEAD_SIZE, &count));
  memset(input->head + count, 0, sizeof input->head - count);
  input->position -= (PetscInt64)count;
  input->head_size = count;
  input->head_used = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InputSeek(Input *input, PetscInt64 position) {
  PetscFunctionBegin;
  if (position == input->position) PetscFunctionReturn(PETSC_SUCCESS);
  InputCheck(input, gzseek(input->file, position, SEEK_SET) == position, "%s",
             "this format must be read from a file, not from a pipe");
  input->position = position;
  input->head_size = input->head_used = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InputVerify(Input *input) {
  char ignored[1 << 14];
  PetscFunctionBegin;
  for (size_t count = !gzdirect(input->file); count;)
    PetscCall(ReadFromFile(input, ignored, sizeof ignored, &count));
  PetscFunctionReturn(PETSC_SUCCESS);
}
