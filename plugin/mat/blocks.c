#include "plugin/mat/blocks.h"

#include "plugin/mat/settle.h"
#include "plugin/residency/placement.h"

#include <petscksp.h>

static PetscErrorCode VisitNest(Mat A, BlockVisitor *visit, void *context) {
  PetscInt rows, columns;
  Mat **blocks;
  PetscFunctionBegin;
  PetscCall(MatNestGetSubMats(A, &rows, &columns, &blocks));
  for (PetscInt i = 0; i < rows; i++)
    for (PetscInt j = 0; j < columns; j++)
      if (blocks[i][j]) PetscCall(visit(blocks[i][j], context));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatForEachChild(Mat A, BlockVisitor *visit, void *context, bool *is_leaf) {
  PetscBool is_nest, is_transpose, is_complement;
  Mat inner[3] = {NULL};
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATNEST, &is_nest));
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATTRANSPOSEVIRTUAL, &is_transpose));
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATSCHURCOMPLEMENT, &is_complement));
  if (is_nest)
    PetscCall(VisitNest(A, visit, context));
  else if (is_transpose)
    PetscCall(MatTransposeGetMat(A, &inner[0]));
  else if (is_complement)
    PetscCall(MatSchurComplementGetSubMatrices(A, NULL, NULL, &inner[0], &inner[1], &inner[2]));
  for (int i = 0; i < 3; i++)
    if (inner[i]) PetscCall(visit(inner[i], context));
  if (is_leaf) *is_leaf = !is_nest && !is_transpose && !is_complement;
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  BlockVisitor *visit;
  void *context;
} Walk;

static PetscErrorCode Descend(Mat A, void *context) {
  const Walk *walk = context;
  bool is_leaf = false;
  PetscFunctionBegin;
  PetscCall(MatForEachChild(A, Descend, context, &is_leaf));
  if (is_leaf) PetscCall(walk->visit(A, walk->context));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatForEachBlock(Mat A, BlockVisitor *visit, void *context) {
  return A ? Descend(A, &(Walk){.visit = visit, .context = context}) : PETSC_SUCCESS;
}

// A small matrix that has been used already has got stock's operations back.
static PetscErrorCode Follow(Mat block, PETSC_UNUSED void *context) {
  PLACEMENT_SCOPE(PLACE_WITH_PARENT_MATRIX);
  PetscFunctionBegin;
  if (PlacementOf(block).reason == KEPT_SMALL && !MatIsOpenCL(block) && !block->factortype)
    PetscCall(MatOpenCLAttach(block, false));
  if (MatIsOpenCL(block) && block->rmap->N >= 0) PetscCall(PlacementDecide(block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatBlocksFollowToDevice(Mat A) {
  return MatForEachBlock(A, Follow, NULL);
}

typedef struct {
  Mat whole;
  PetscInt blocks, on_device;
  bool has_blocks; // the operator is not its own only block
} BlockCount;

static PetscErrorCode Count(Mat block, void *context) {
  BlockCount *count = context;
  bool on_device = false;
  PetscFunctionBegin;
  PetscCall(MatBelongsOnDevice(block, &on_device));
  count->blocks++;
  count->on_device += on_device;
  count->has_blocks = block != count->whole;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ShouldFollow(BlockCount count, bool *should) {
  PetscFunctionBegin;
  *should = count.has_blocks && count.on_device < count.blocks && PlacementTakesOver();
  if (!*should || count.on_device > 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PlacementDecide(count.whole));
  *should = PlacementOf(count.whole).on_device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatPlaceBlocks(Mat A, BlocksOnDevice *placed) {
  BlockCount count = {.whole = A};
  bool follows = false;
  PetscFunctionBegin;
  PetscCall(MatForEachBlock(A, Count, &count));
  PetscCall(ShouldFollow(count, &follows));
  if (follows) {
    PetscCall(MatBlocksFollowToDevice(A));
    count = (BlockCount){.whole = A};
    PetscCall(MatForEachBlock(A, Count, &count));
  }
  *placed = count.on_device == 0             ? NO_BLOCK_ON_DEVICE
            : count.on_device < count.blocks ? SOME_BLOCKS_ON_DEVICE
                                             : ALL_BLOCKS_ON_DEVICE;
  PetscFunctionReturn(PETSC_SUCCESS);
}
