#include "plugin/command/files/source.h"

#include "plugin/command/files/archive.h"
#include "plugin/command/files/foreign.h"

static const char *Ending(const Source *source) {
  return source->is_right_side ? "_b.mtx" : ".mtx";
}

// A plain column has no mark, so it is what remains for a right-hand side. For a matrix, the Matrix
// Market reader says what is wrong with any other text.
static PetscErrorCode OpenText(Source *source, PetscInt right_side_rows) {
  const char *head = (const char *)source->input.head;
  PetscFunctionBegin;
  if (!IsMatrixMarket(head)) PetscCall(ForeignRefuse(&source->input));
  if (IsHypre(head))
    PetscCall(HypreOpen(source));
  else if (source->is_right_side && !IsMatrixMarket(head))
    PetscCall(ColumnOpen(source, right_side_rows));
  else
    PetscCall(MatrixMarketOpen(source));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SourceTurnToRightSide(Source *source) {
  source->next = source->next_of_right_side;
  source->next_of_right_side = NULL;
  source->stored = source->rows;
  source->columns = 1;
  source->done = 0;
}

static PetscErrorCode SkipMatrix(Source *source) {
  SCRATCH_ARRAY(Entry, ignored);
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(BATCH_SIZE, &ignored));
  for (int count = 1; count;) PetscCall(source->next(source, ignored, &count));
  SourceTurnToRightSide(source);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SourceOpen(Source *source, const char path[], PetscInt right_side_rows) {
  Input *input = &source->input;
  PetscFunctionBegin;
  *source =
      (Source){.path = path, .is_right_side = right_side_rows != SOURCE_MATRIX, .block_size = 1};
  PetscCall(InputOpen(input, path));
  PetscCall(InputPeek(input));
  source->is_binary = IsPetscBinary(input);
  source->is_archived = IsArchive(input);
  if (source->is_binary) {
    PetscCall(PetscBinaryFormatOpen(source));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (source->is_archived) PetscCall(ArchiveEnter(input, Ending(source)));
  PetscCall(OpenText(source, right_side_rows));
  if (source->is_right_side && source->next_of_right_side) PetscCall(SkipMatrix(source));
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
  const char *head = (const char *)input.head;
  InputClose(&input);
  return is_read && (IsPetscBinary(&input) || IsArchive(&input) || IsForeign(&input) ||
                     IsMatrixMarket(head) || IsColumn(head));
}

PetscErrorCode SourceClose(Source *source) {
  PetscFunctionBegin;
  if (source->close) source->close(source);
  InputClose(&source->input);
  PetscCall(PetscFree(source->format));
  PetscFunctionReturn(PETSC_SUCCESS);
}
