#include "plugin/command/files/source.h"

#include "plugin/command/files/archive.h"

#include <string.h>

// What people have in place of a file that we read.
static PetscErrorCode RefuseOtherFormats(const Input *input) {
  static const struct {
    const char *magic, *advice;
  } others[] = {{"\xff\xfe", "the text is UTF-16; save it as UTF-8 or ASCII"},
                {"\xfe\xff", "the text is UTF-16; save it as UTF-8 or ASCII"},
                {"\x1f\x8b", "the file was compressed twice; unpack it once"},
                {"BZh", "this is bzip2 data; unpack it, or use gzip"},
                {"\xfd\x37zXZ", "this is xz data; unpack it, or use gzip"},
                {"\x28\xb5\x2f\xfd", "this is zstd data; unpack it, or use gzip"},
                {"PK\x03\x04", "this is a zip archive; unpack it"},
                {"\x89HDF", "this is HDF5; save the matrix as Matrix Market or PETSc binary"},
                {"MATLAB ", "this is a MAT-file; save the matrix as Matrix Market"}};
  PetscFunctionBegin;
  for (size_t i = 0; i < sizeof others / sizeof *others; i++)
    PetscCheck(memcmp(input->head, others[i].magic, strlen(others[i].magic)) != 0, PETSC_COMM_SELF,
               PETSC_ERR_FILE_UNEXPECTED, "%s, line 1: %s", input->name, others[i].advice);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char *Ending(const Source *source) {
  return source->is_right_side ? "_b.mtx" : ".mtx";
}

PetscErrorCode SourceOpen(Source *source, const char path[], bool is_right_side) {
  Input *input = &source->input;
  PetscFunctionBegin;
  *source = (Source){.path = path, .is_right_side = is_right_side};
  PetscCall(InputOpen(input, path));
  PetscCall(InputPeek(input));
  source->is_binary = IsPetscBinary(input);
  source->is_archived = IsArchive(input);
  if (source->is_binary) {
    PetscCall(PetscBinaryFormatOpen(source));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (source->is_archived) PetscCall(ArchiveEnter(input, Ending(source)));
  PetscCall(RefuseOtherFormats(input));
  PetscCall(MatrixMarketOpen(source));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SourceFinish(Source *source) {
  PetscFunctionBegin;
  if (source->is_archived) PetscCall(ArchiveLeave(&source->input, Ending(source)));
  PetscCall(InputVerify(&source->input));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool LooksLikeSource(const char path[]) {
  Input input = {.file = gzopen(path, "rb")};
  const bool is_read = input.file && gzread(input.file, input.head, sizeof input.head - 1) > 0;
  InputClose(&input);
  return is_read && (IsPetscBinary(&input) || IsArchive(&input) ||
                     strcasestr((const char *)input.head, "%MatrixMarket"));
}

PetscErrorCode SourceClose(Source *source) {
  PetscFunctionBegin;
  if (source->close) source->close(source);
  InputClose(&source->input);
  PetscCall(PetscFree(source->format));
  PetscFunctionReturn(PETSC_SUCCESS);
}
