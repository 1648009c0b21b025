#include "plugin/takeover/gather/mat_twins.h"

#include "plugin/mat/blocks.h"
#include "plugin/mat/mat.h"
#include "plugin/mat/multiply/sor.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/names.h"
#include "plugin/residency/scope.h"
#include "plugin/takeover/gather/scope.h"

static const char twins_key[] = "petsc-opencl gathered rows";

typedef struct {
  GatheredRows rows;
  MatVersions versions;
  // When the ranks last agreed that it is current, and the state that the matrix had then.
  uint64_t quiet_stretch;
  PetscObjectState state;
} Twin;

static PetscErrorCode TwinsRelease(Twin twins[MAT_PARTS]) {
  PetscFunctionBegin;
  for (int part = 0; part < MAT_PARTS; part++) PetscCall(GatheredRowsDestroy(&twins[part].rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroyTwins, TwinsRelease)

PetscErrorCode MatCanBeGathered(Mat A, bool *can) {
  bool on_device = false;
  Mat stored;
  PetscFunctionBegin;
  PetscCall(MatMAIJGetAIJ(A, &stored));
  const bool is_plain = stored->assembled && !stored->factortype && !stored->structure_only &&
                        MatIsPlainSparse(stored);
  if (is_plain) PetscCall(MatRunsOnDevice(stored, &on_device));
  *can = is_plain && !on_device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExamineBlockOfNest(Mat block, void *can) {
  return *(bool *)can ? MatCanBeGathered(block, can) : PETSC_SUCCESS;
}

PetscErrorCode MatBlocksCanBeGathered(Mat A, bool *can) {
  *can = true;
  return IsOfType(A, MATNEST) ? MatForEachBlock(A, ExamineBlockOfNest, can)
                              : MatCanBeGathered(A, can);
}

typedef enum { NEW_PATTERN, NEW_VALUES, FOREIGN_BLOCK, INODES, FINDINGS } Finding;

static PetscErrorCode ExamineBlock(Mat block, int found[FINDINGS]) {
  bool may_wrap = false;
  PetscFunctionBegin;
  if (!block) PetscFunctionReturn(PETSC_SUCCESS);
  if (!MatIsPlainSparse(block)) found[FOREIGN_BLOCK] = true;
  PetscCall(MatMayWrapArrays(block, &may_wrap));
  PetscCall(MatStoreSetPolicy(block, may_wrap ? MAT_STORE_BORROWED : MAT_STORE_WRITTEN_THROUGH));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Examine(Mat stored, MatPart part, const Twin *twin, MatVersions *versions,
                              int found[FINDINGS]) {
  PetscInt inodes = 0;
  MatBlocks blocks;
  PetscFunctionBegin;
  PetscCall(MatGetBlocks(stored, &blocks));
  PetscCall(ExamineBlock(blocks.diagonal, found));
  PetscCall(ExamineBlock(blocks.off_diagonal, found));
  if (found[FOREIGN_BLOCK]) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatStoreGetVersions(stored, versions));
  found[NEW_PATTERN] = versions->pattern != twin->versions.pattern;
  found[NEW_VALUES] = versions->values != twin->versions.values;
  if (part == PART_DIAGONAL_BLOCKS) PetscCall(MatCreateInodeSizes(blocks.diagonal, &inodes, NULL));
  found[INODES] = inodes > 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Gives the twin the inodes that stock's SOR would use. A rank that has none sweeps its rows one by
// one.
static PetscErrorCode GatherInodes(const Group *group, Mat stored, Mat twin) {
  SCRATCH_ARRAY(PetscInt, sizes);
  SCRATCH_ARRAY(PetscInt, joined);
  PetscInt count = 0, total = 0;
  MatBlocks blocks;
  PetscFunctionBegin;
  PetscCall(MatGetBlocks(stored, &blocks));
  PetscCall(MatCreateInodeSizes(blocks.diagonal, &count, &sizes));
  if (count == 0) {
    count = stored->rmap->n;
    PetscCall(PetscMalloc1(count, &sizes));
    for (PetscInt i = 0; i < count; i++) sizes[i] = 1;
  }
  PetscCallMPI(MPI_Reduce(&count, &total, 1, MPIU_INT, MPI_SUM, 0, group->members));
  PetscCall(GroupJoinLists(group, sizes, count, MPIU_INT, &joined));
  if (twin) PetscCall(MatTakeInodesForSOR(twin, total, &joined));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Update(Mat A, Mat stored, MatPart part, Twin *twin) {
  const Gathering *gathering = ActiveGatheringOf(A);
  const RowsOfMat description = {.A = A, .part = part};
  const RowSource source = SourceOfMat(&description);
  MatVersions versions = {0};
  int found[FINDINGS] = {0};
  PetscFunctionBegin;
  PetscCall(Examine(stored, part, twin, &versions, found));
  PetscCall(GroupMaximum(&gathering->group, FINDINGS, found));
  twin->versions = (MatVersions){0};
  if (found[FOREIGN_BLOCK])
    PetscCall(GatheredRowsDestroy(&twin->rows));
  else if (found[NEW_PATTERN])
    PetscCall(GatheredRowsCreate(gathering, &source, &twin->rows));
  else if (found[NEW_VALUES] && twin->rows.exists)
    PetscCall(GatheredRowsUpdate(gathering, &source, &twin->rows));
  if (found[NEW_PATTERN] && found[INODES] && twin->rows.exists)
    PetscCall(GatherInodes(&gathering->group, stored, twin->rows.twin));
  if (!found[FOREIGN_BLOCK]) twin->versions = versions;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The question takes a message. Within a quiet stretch only PETSc can change the matrix, and raises
// its state on all ranks if it does, so it is not asked again.
PetscErrorCode MatGetGatheredRows(Mat A, MatPart part, const GatheredRows **rows) {
  Twin *twins;
  Mat stored = A;
  PetscFunctionBegin;
  PetscCall(AttachmentGetOrCreate((PetscObject)A, twins_key, MAT_PARTS * sizeof *twins,
                                  DestroyTwins, &twins));
  Twin *twin = &twins[part];
  if (twin->quiet_stretch != QuietStretch() || twin->state != ((PetscObject)A)->state) {
    PetscCall(MatMAIJGetAIJ(A, &stored));
    PetscCall(Update(A, stored, part, twin));
    twin->quiet_stretch = QuietStretch();
    twin->state = ((PetscObject)A)->state;
  }
  *rows = twin->rows.exists ? &twin->rows : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}
