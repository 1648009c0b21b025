#include "plugin/tool/line_reader.h"

#include <errno.h>
#include <string.h>

PetscErrorCode LineReaderOpen(LineReader *reader, const char path[]) {
  PetscFunctionBegin;
  *reader = (LineReader){.path = path, .file = gzopen(path, "rb")};
  PetscCheck(reader->file, PETSC_COMM_SELF, PETSC_ERR_FILE_OPEN, "cannot open %s: %s", path,
             strerror(errno));
  gzbuffer(reader->file, 1 << 18);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void LineReaderClose(LineReader *reader) {
  if (reader->file) gzclose(reader->file);
  reader->file = NULL;
}

// `is_cut` tells that the line goes on past the buffer.
static PetscErrorCode ReadPiece(LineReader *reader, char **piece, bool *is_cut) {
  int code;
  PetscFunctionBegin;
  *piece = gzgets(reader->file, reader->text, sizeof reader->text);
  *is_cut = *piece && !strchr(*piece, '\n');
  if (*piece && !*is_cut) PetscFunctionReturn(PETSC_SUCCESS);
  const char *cause = gzerror(reader->file, &code);
  PetscCheck(code != Z_BUF_ERROR, PETSC_COMM_SELF, PETSC_ERR_FILE_READ,
             "%s: the compressed data ends early; the file is truncated", reader->path);
  PetscCheck(code == Z_OK, PETSC_COMM_SELF, PETSC_ERR_FILE_READ, "cannot read %s", cause);
  *is_cut = *is_cut && !gzeof(reader->file);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static char *FirstWord(const LineReader *reader, char *line) {
  const char byte_order_mark[] = "\xef\xbb\xbf";
  if (reader->number == 1 && !strncmp(line, byte_order_mark, sizeof byte_order_mark - 1))
    line += sizeof byte_order_mark - 1;
  return line + strspn(line, " \t\r\n");
}

PetscErrorCode LineReaderNext(LineReader *reader, bool skips_comments, char **line) {
  bool is_cut;
  PetscFunctionBegin;
  for (;;) {
    PetscCall(ReadPiece(reader, line, &is_cut));
    if (!*line) PetscFunctionReturn(PETSC_SUCCESS);
    reader->number++;
    *line = FirstWord(reader, *line);
    const bool is_comment = skips_comments && **line == '%';
    LineCheck(reader, is_comment || !is_cut, "%s",
              "not a Matrix Market file: the line is too long, or is not text");
    if (**line && !is_comment) PetscFunctionReturn(PETSC_SUCCESS);
    while (is_cut) PetscCall(ReadPiece(reader, line, &is_cut));
  }
}
