#include "plugin/residency/placement.h"

#include "plugin/options.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/mat_parts.h"
#include "plugin/petscopencl.h"
#include "plugin/report/placements.h"
#include "plugin/residency/census.h"
#include "plugin/residency/gathering.h"
#include "plugin/residency/mat_store.h"

#include <petsc/private/vecimpl.h>

static const char placement_key[] = "petsc-opencl placement";

typedef struct {
  PetscObjectId owner;
  Placement placement;
  bool has_our_name, was_converted;
  // What the examination of the blocks found, and for which structure.
  MatStructureKey structure;
  bool has_foreign_block;
} Record;

static const PlacementScope outermost, *innermost = &outermost;

void PlacementPush(PlacementScope *scope, PlacementRule rule) {
  *scope = *innermost;
  scope->outer = innermost;
  if (rule == PLACE_WITH_HIERARCHY) scope->is_in_hierarchy = true;
  if (rule == PLACE_WITH_PARENT_MATRIX) scope->follows_parent = true;
  if (rule == PLACE_NOTHING_NEW) scope->leaves_new_objects = true;
  innermost = scope;
}

void PlacementPop(const PlacementScope *scope) {
  innermost = scope->outer;
}

bool IsWithinHierarchy(void) {
  return innermost->is_in_hierarchy;
}

bool PlacementTakesOver(void) {
  return PluginOptionsGet()->takeover && !innermost->leaves_new_objects;
}

static Placement Because(PlacementReason reason) {
  return (Placement){.reason = reason, .on_device = reason >= PLACED_BY_TYPE};
}

// Every Vec and Mat is placed here. OpenCL is left alone until an object is large enough.
static PetscErrorCode Choose(PetscObject object, PetscInt global_rows, bool has_our_name,
                             Placement *placement) {
  bool gathers = false;
  PetscMPIInt size;
  int rank;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(object->comm, &size));
  const bool is_large = global_rows / size >= PluginOptionsGet()->min_size;
  if (has_our_name)
    *placement = Because(PLACED_BY_TYPE);
  else if (ocl_is_forked_child())
    *placement = Because(KEPT_IN_FORKED_CHILD);
  else if (is_large || IsWithinHierarchy())
    *placement = Because(is_large ? PLACED_BY_SIZE : PLACED_WITH_HIERARCHY);
  else if (innermost->follows_parent)
    *placement = Because(PLACED_WITH_PARENT);
  else
    *placement = Because(KEPT_SMALL);
  if (has_our_name) PetscFunctionReturn(PETSC_SUCCESS);
  const bool may_be_gathered = size > 1 && GatheringPays(global_rows, size, 1);
  if (placement->on_device || may_be_gathered) PetscCall(GatheringIsInForce(object, &gathers));
  if (gathers) *placement = Because(KEPT_FOR_GATHERING);
  if (gathers && may_be_gathered) PetscCall(GatheringExpectSolve());
  if (!placement->on_device) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CensusFindRankWithoutDevice(object, &rank));
  if (rank >= 0) *placement = (Placement){.reason = KEPT_FOR_RANK_WITHOUT_DEVICE, .rank = rank};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Describe(Placement placement, char text[PLACEMENT_TEXT_SIZE]) {
  static const char *const reasons[] = {
      [KEPT_FOR_GATHERING] = "ranks share a device, so only solves go there (-opencl_gather)",
      [KEPT_FOR_FOREIGN_BLOCK] = "a rank's diagonal block is of another subclass",
      [KEPT_IN_FORKED_CHILD] = "a forked child cannot use its parent's device",
      [PLACED_BY_TYPE] = "the type was chosen by name",
      [PLACED_WITH_HIERARCHY] = "a multigrid keeps all its levels there",
      [PLACED_WITH_PARENT] = "a block follows its matrix"};
  const char *place = placement.on_device ? "on the device" : "on the host";
  const PlacementReason reason = placement.reason;
  if (reason == KEPT_SMALL || reason == PLACED_BY_SIZE)
    (void)snprintf(text, PLACEMENT_TEXT_SIZE, "%s: %s %lld rows a rank (-opencl_min_size)", place,
                   reason == KEPT_SMALL ? "fewer than" : "at least",
                   (long long)PluginOptionsGet()->min_size);
  else if (reason == KEPT_FOR_RANK_WITHOUT_DEVICE)
    (void)snprintf(text, PLACEMENT_TEXT_SIZE, "%s: rank %d has no usable GPU", place,
                   placement.rank);
  else
    (void)snprintf(text, PLACEMENT_TEXT_SIZE, "%s: %s", place, reasons[reason]);
}

static PetscErrorCode Tell(PetscObject object, PetscInt global_rows, const char text[]) {
  PetscFunctionBegin;
  PetscCall(PetscInfo(object, "petsc-opencl: a %s of %" PetscInt_FMT " rows runs %s\n",
                      object->class_name, global_rows, text));
  if (PluginOptionsGet()->view) PlacementCountAdd(text, object->classid == MAT_CLASSID);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TellPlacement(PetscObject object, PetscInt global_rows, Placement placement) {
  char text[PLACEMENT_TEXT_SIZE];
  Describe(placement, text);
  return Tell(object, global_rows, text);
}

PetscErrorCode PlacementDecideForVec(Vec v, bool has_our_name, bool *on_device) {
  Placement placement = {0};
  PetscFunctionBegin;
  PetscCall(Choose((PetscObject)v, v->map->N, has_our_name, &placement));
  PetscCall(TellPlacement((PetscObject)v, v->map->N, placement));
  *on_device = placement.on_device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PlacementForesee(Mat A) {
  PetscMPIInt size;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)A), &size));
  const PetscInt rows = A->rmap->N >= 0 ? A->rmap->N : PetscIntMultTruncate(A->rmap->n, size);
  if (size > 1 && rows > 0 && GatheringPays(rows, size, 1)) PetscCall(GatheringExpectSolve());
  PetscFunctionReturn(PETSC_SUCCESS);
}

static Record *FindRecord(Mat A) {
  Record *record = AttachmentOf(A, placement_key);
  return record && record->owner == ((PetscObject)A)->id ? record : NULL;
}

static PetscErrorCode GetRecord(Mat A, Record **record) {
  PetscFunctionBegin;
  *record = FindRecord(A);
  if (*record) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AttachmentCreate((PetscObject)A, placement_key, sizeof **record, NULL, record));
  (*record)->owner = ((PetscObject)A)->id;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A matrix that was created under our name owns its arrays, as PETSc makes those with given arrays
// stock.
static PetscErrorCode ExamineBlock(Mat block, const Record *record, int *is_borrowed) {
  bool may_wrap = false;
  PetscFunctionBegin;
  if (!block) PetscFunctionReturn(PETSC_SUCCESS);
  if (!record->has_our_name || record->was_converted) PetscCall(MatMayWrapArrays(block, &may_wrap));
  PetscCall(MatStoreSetPolicy(block, may_wrap ? MAT_STORE_BORROWED : MAT_STORE_WRITTEN_THROUGH));
  if (may_wrap) *is_borrowed = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExamineBlocks(Mat A, MatBlocks blocks, Record *record) {
  enum { BORROWED, FOREIGN, FINDINGS };
  int found[FINDINGS] = {0};
  PetscBool is_plain;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)blocks.diagonal, &is_plain, MATSEQAIJ,
                                      MATSEQAIJOPENCL, MATSEQBAIJ, ""));
  found[FOREIGN] = !is_plain;
  PetscCall(ExamineBlock(blocks.diagonal, record, &found[BORROWED]));
  PetscCall(ExamineBlock(blocks.off_diagonal, record, &found[BORROWED]));
  if (blocks.off_diagonal)
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, found, FINDINGS, MPI_INT, MPI_LOR,
                               PetscObjectComm((PetscObject)A)));
  if (found[FOREIGN] && !record->has_foreign_block)
    PetscCall(TellPlacement((PetscObject)A, A->rmap->N, Because(KEPT_FOR_FOREIGN_BLOCK)));
  if (found[BORROWED] && !record->placement.is_borrowed)
    PetscCall(Tell((PetscObject)A, A->rmap->N,
                   "on the host outside solves: the arrays are the program's"));
  record->has_foreign_block = found[FOREIGN];
  record->placement.is_borrowed = found[BORROWED];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Decide(Mat A, Record **result) {
  Placement chosen = {0};
  PetscBool has_our_name;
  PetscFunctionBegin;
  PetscCall(GetRecord(A, result));
  Record *record = *result;
  if (record->placement.on_device) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &has_our_name, MATSEQAIJOPENCL,
                                      MATMPIAIJOPENCL, ""));
  PetscCall(Choose((PetscObject)A, A->rmap->N, has_our_name, &chosen));
  if (chosen.reason != record->placement.reason)
    PetscCall(TellPlacement((PetscObject)A, A->rmap->N, chosen));
  record->placement = chosen;
  record->has_our_name = has_our_name;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PlacementDecide(Mat A) {
  Record *record;
  return Decide(A, &record);
}

PetscErrorCode PlacementExamine(Mat A, bool *is_news) {
  MatBlocks blocks;
  Record *record;
  PetscFunctionBegin;
  *is_news = false;
  PetscCall(Decide(A, &record));
  if (!record->placement.on_device) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetBlocks(A, &blocks));
  const MatStructureKey structure = MatStructureKeyOf(A, blocks);
  if (MatStructureKeysMatch(structure, record->structure)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ExamineBlocks(A, blocks, record));
  record->structure = structure;
  *is_news = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A forked child exchanges no messages, and its copy of a matrix is valid on the host.
Placement PlacementOf(Mat A) {
  const Record *record = FindRecord(A);
  if (!record) return Because(KEPT_UNDECIDED);
  if (ocl_is_forked_child()) return Because(KEPT_IN_FORKED_CHILD);
  return record->has_foreign_block ? Because(KEPT_FOR_FOREIGN_BLOCK) : record->placement;
}

PetscErrorCode PlacementFollow(Mat block, Mat parent) {
  const Record *of_parent = parent ? FindRecord(parent) : NULL;
  Record *record;
  PetscFunctionBegin;
  PetscCall(GetRecord(block, &record));
  if (of_parent) {
    record->has_our_name = of_parent->has_our_name;
    record->was_converted = of_parent->was_converted;
  }
  if (record->placement.on_device) PetscFunctionReturn(PETSC_SUCCESS);
  record->placement = Because(PLACED_WITH_PARENT);
  if (!parent) PetscCall(TellPlacement((PetscObject)block, block->rmap->N, record->placement));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PlacementNoteConversion(Mat A) {
  Record *record;
  PetscFunctionBegin;
  PetscCall(GetRecord(A, &record));
  *record = (Record){.owner = record->owner, .was_converted = true};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PlacementForget(Mat A) {
  return AttachmentDrop((PetscObject)A, placement_key);
}

bool PlacementWasConverted(Mat A) {
  const Record *record = FindRecord(A);
  return record && record->was_converted;
}

PetscErrorCode PlacementFinalize(void) {
  PetscFunctionBegin;
  PlacementCountsClear();
  PetscCall(GatheringsFinalize());
  PetscCall(CensusFinalize());
  PetscFunctionReturn(PETSC_SUCCESS);
}
