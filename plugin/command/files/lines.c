#include "plugin/command/files/lines.h"

#include <string.h>

// Moves the unfinished line to the front of the buffer, and reads more text after it.
static PetscErrorCode Refill(Lines *lines, bool *has_more) {
  const size_t kept = lines->filled - lines->next;
  size_t count;
  PetscFunctionBegin;
  memmove(lines->text, lines->text + lines->next, kept);
  PetscCall(InputRead(lines->input, lines->text + kept, LONGEST_LINE - kept, &count));
  lines->next = 0;
  lines->filled = kept + count;
  lines->text[lines->filled] = '\0';
  *has_more = count > 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindLineEnd(Lines *lines, size_t *end) {
  PetscFunctionBegin;
  for (bool has_more = true;;) {
    if (lines->follows_cr && lines->next < lines->filled) {
      lines->next += lines->text[lines->next] == '\n';
      lines->follows_cr = false;
    }
    *end = lines->next + strcspn(lines->text + lines->next, "\r\n");
    if (*end < lines->filled || !has_more) PetscFunctionReturn(PETSC_SUCCESS);
    PetscCall(Refill(lines, &has_more));
  }
}

char *SkipByteOrderMark(char *line) {
  const char mark[] = "\xef\xbb\xbf";
  return strncmp(line, mark, strlen(mark)) ? line : line + strlen(mark);
}

void LinesStart(Lines *lines, Input *input) {
  memset(lines, 0, offsetof(Lines, text) + 1);
  lines->input = input;
}

PetscErrorCode LinesNext(Lines *lines, char **line) {
  size_t end;
  PetscFunctionBegin;
  do {
    PetscCall(FindLineEnd(lines, &end));
    *line = lines->next < lines->filled ? lines->text + lines->next : NULL;
    if (!*line) PetscFunctionReturn(PETSC_SUCCESS);
    lines->number++;
    LineCheck(lines, end - lines->next < LONGEST_LINE, "it is longer than %d bytes", LONGEST_LINE);
    LineCheck(lines, lines->text[end] || end == lines->filled, "%s",
              "it holds a zero byte, so this is damaged text or a format that solve does not know");
    lines->follows_cr = lines->text[end] == '\r';
    lines->text[end] = '\0';
    lines->next = PetscMin(end + 1, lines->filled);
    *line = SkipBlanks(lines->number == 1 ? SkipByteOrderMark(*line) : *line);
  } while (!**line);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscInt64 LinesBytesLeft(const Lines *lines) {
  return lines->input->end - lines->input->position + (PetscInt64)(lines->filled - lines->next);
}
