// The rule for block Jacobi and ASM, and for a factorization by itself.
//
// All the blocks of a group become one block diagonal matrix. Its factor is the blocks' factors,
// and one triangular solve works through them side by side.
#include "kernels/runtime/hash.h"
#include "plugin/mat/symmetric_twin.h"
#include "plugin/petsc/attachment.h"
#include "plugin/residency/mat_store.h"
#include "plugin/takeover/gather/factor_twin.h"
#include "plugin/takeover/gather/overlap.h"
#include "plugin/takeover/gather/rule.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/sources.h"

#include <petsc/private/matimpl.h>

static const char subdomains_key[] = "petsc-opencl gathered subdomains";

// A rank's blocks, as stock has factored them.
typedef struct {
  PetscInt count, rows;
  Mat *matrices;
  FactorKind kind;            // none unless all have the same
  uint64_t patterns, factors; // hashes of their versions, and of their stamps
} Blocks;

typedef struct {
  uint64_t patterns, factors;
  bool is_good;
  GatheredRows matrix;
  FactorTwin factor;
  Overlap overlap;
} Subdomains;

static PetscErrorCode SubdomainsRelease(Subdomains *self) {
  PetscFunctionBegin;
  PetscCall(FactorTwinDestroy(&self->factor));
  PetscCall(GatheredRowsDestroy(&self->matrix));
  PetscCall(OverlapDestroy(&self->overlap));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroySubdomains, SubdomainsRelease)

static void BlocksRelease(Blocks *blocks) {
  (void)PetscFree(blocks->matrices);
}

static PetscErrorCode AddBlock(Blocks *blocks, Mat matrix, FactorKind kind, uint64_t stamp) {
  MatVersions versions = {0};
  bool is_symmetric = false;
  Mat expanded = NULL;
  PetscFunctionBegin;
  if (kind.type != MAT_FACTOR_NONE) PetscCall(MatIsSymmetricStorage(matrix, &is_symmetric));
  if (is_symmetric) PetscCall(MatGetSymmetricTwin(matrix, true, &expanded));
  if (is_symmetric && !expanded) kind.type = MAT_FACTOR_NONE;
  if (expanded) matrix = expanded;
  if (blocks->count == 0) blocks->kind = kind;
  if (kind.type != blocks->kind.type || kind.levels != blocks->kind.levels)
    blocks->kind.type = MAT_FACTOR_NONE;
  if (kind.type != MAT_FACTOR_NONE) PetscCall(MatStoreGetVersions(matrix, &versions));
  blocks->patterns = ocl_hash(blocks->patterns, &versions.pattern, sizeof versions.pattern);
  blocks->factors = ocl_hash(blocks->factors, &stamp, sizeof stamp);
  blocks->matrices[blocks->count++] = matrix;
  blocks->rows += matrix->rmap->n;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock's application would pass the flag on to a single block, and set each solver up.
static PetscErrorCode SetUpSolvers(PC pc, bool overlaps, PetscInt *count, KSP *solvers[]) {
  PAUSE_GATHERING();
  PetscFunctionBegin;
  PetscCall((overlaps ? PCASMGetSubKSP : PCBJacobiGetSubKSP)(pc, count, NULL, solvers));
  if (!overlaps && *count == 1 && (*solvers)[0]->pc->pmat->rmap->size == 1)
    PetscCall(KSPSetReusePreconditioner((*solvers)[0], pc->reusepreconditioner));
  for (PetscInt i = 0; i < *count; i++) PetscCall(KSPSetUp((*solvers)[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock reads ASM's type at each application, whereas our overlap is built for one.
static PetscErrorCode AddTypeOfOverlap(PC pc, Blocks *blocks) {
  PCASMType type;
  PetscFunctionBegin;
  PetscCall(PCASMGetType(pc, &type));
  blocks->patterns = ocl_hash(blocks->patterns, &type, sizeof type);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindBlocks(PC pc, bool overlaps, Blocks *blocks) {
  PetscBool has_solvers;
  PetscInt count = 1;
  KSP *solvers = NULL;
  PetscFunctionBegin;
  *blocks = (Blocks){.patterns = OCL_HASH_SEED, .factors = OCL_HASH_SEED};
  PetscCall(PetscObjectTypeCompareAny((PetscObject)pc, &has_solvers, PCBJACOBI, PCASM, ""));
  if (has_solvers) PetscCall(SetUpSolvers(pc, overlaps, &count, &solvers));
  if (overlaps) PetscCall(AddTypeOfOverlap(pc, blocks));
  PetscCall(PetscMalloc1(count, &blocks->matrices));
  for (PetscInt i = 0; i < count; i++) {
    FactorKind kind;
    uint64_t stamp = 0;
    PetscCall(solvers ? KSPGetFactorKind(solvers[i], &kind, &stamp)
                      : PCGetFactorKind(pc, &kind, &stamp));
    PetscCall(AddBlock(blocks, solvers ? solvers[i]->pc->pmat : pc->pmat, kind, stamp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  FactorKind kind; // of every rank that has rows, or none
  bool has_new_patterns, has_new_factors;
} Agreement;

// One maximum finds both ends of a range: the largest value, and the negated smallest. A rank
// with no rows has no say in the kind.
static PetscErrorCode Agree(const Group *group, const Subdomains *self, const Blocks *blocks,
                            Agreement *agreed) {
  enum { TYPE, LEAST_TYPE, LEVELS, LEAST_LEVELS, PATTERNS, FACTORS, FINDINGS };
  const FactorKind kind = blocks->kind;
  int found[FINDINGS] = {[TYPE] = kind.type,
                         [LEAST_TYPE] = -kind.type,
                         [LEVELS] = kind.levels,
                         [LEAST_LEVELS] = -kind.levels,
                         [PATTERNS] = blocks->patterns != self->patterns,
                         [FACTORS] = blocks->factors != self->factors};
  PetscFunctionBegin;
  for (int i = 0; blocks->rows == 0 && i < PATTERNS; i++) found[i] = INT_MIN + 1;
  PetscCall(GroupMaximum(group, FINDINGS, found));
  const bool are_alike = found[TYPE] == -found[LEAST_TYPE] && found[LEVELS] == -found[LEAST_LEVELS];
  *agreed = (Agreement){
      .kind = {.type = are_alike ? found[TYPE] : MAT_FACTOR_NONE, .levels = found[LEVELS]},
      .has_new_patterns = found[PATTERNS],
      .has_new_factors = found[PATTERNS] || found[FACTORS]};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void LayoutRelease(PetscLayout *layout) {
  (void)PetscLayoutDestroy(layout);
}

static PetscErrorCode Renew(PC pc, bool overlaps, const Blocks *blocks, Agreement agreed,
                            Subdomains *self) {
  const Gathering *gathering = ActiveGatheringOf(pc);
  __attribute__((cleanup(LayoutRelease))) PetscLayout layout = NULL;
  PetscFunctionBegin;
  PetscCall(
      PetscLayoutCreateFromSizes(gathering->group.comm, blocks->rows, PETSC_DECIDE, 1, &layout));
  if (FactorKindIsComplete(agreed.kind) &&
      layout->N > MOST_ROWS_OF_COMPLETE_FACTOR * gathering->group.count) {
    PetscCall(GatheredRowsDestroy(&self->matrix));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  const RowsOfBlocks description = {
      .layout = layout, .count = blocks->count, .blocks = blocks->matrices};
  const RowSource source = SourceOfBlocks(&description);
  const bool is_new = agreed.has_new_patterns || !self->matrix.exists;
  if (is_new) PetscCall(OverlapDestroy(&self->overlap));
  if (is_new && overlaps) PetscCall(OverlapCreate(pc, layout, &self->overlap));
  PetscCall((is_new ? GatheredRowsCreate : GatheredRowsUpdate)(gathering, &source, &self->matrix));
  self->is_good = self->matrix.exists;
  if (self->matrix.twin)
    PetscCall(FactorTwinUpdate(&self->factor, self->matrix.twin, agreed.kind, &self->is_good));
  PetscCall(GroupEveryRank(&gathering->group, &self->is_good));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The twin follows the factors, and not the matrix, which may change while a PC is reused.
static PetscErrorCode Prepare(PC pc, RuleOutcome *outcome) {
  __attribute__((cleanup(BlocksRelease))) Blocks blocks = {0};
  Agreement agreed = {0};
  PetscBool overlaps;
  Subdomains *self;
  PetscFunctionBegin;
  *outcome = RULE_DECLINES;
  PetscCall(AttachmentGetOrCreate((PetscObject)pc, subdomains_key, sizeof *self, DestroySubdomains,
                                  &self));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCASM, &overlaps));
  PetscCall(FindBlocks(pc, overlaps, &blocks));
  PetscCall(Agree(&ActiveGatheringOf(pc)->group, self, &blocks, &agreed));
  if (agreed.kind.type == MAT_FACTOR_NONE) PetscFunctionReturn(PETSC_SUCCESS);
  if (agreed.has_new_factors) {
    self->is_good = false;
    self->patterns = self->factors = 0;
    PetscCall(Renew(pc, overlaps, &blocks, agreed, self));
    self->patterns = blocks.patterns;
    self->factors = blocks.factors;
  }
  if (self->is_good) *outcome = agreed.has_new_factors ? RULE_NEEDS_NEW_TRIAL : RULE_NEEDS_TRIAL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(PC pc, bool transposes, Vec x, Vec y) {
  const Subdomains *self;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)pc, subdomains_key, &self));
  const Overlap *overlap = &self->overlap;
  if (!overlap->rhs) {
    PetscCall(FactorTwinSolve(&self->factor, transposes, x, y));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  const GatheredRows *in = transposes ? &overlap->prolongation : &overlap->restriction;
  const GatheredRows *out = transposes ? &overlap->restriction : &overlap->prolongation;
  PetscCall(GatheredRowsMultiply(in, false, x, NULL, overlap->rhs));
  PetscCall(FactorTwinSolve(&self->factor, transposes, overlap->rhs, overlap->solution));
  PetscCall(GatheredRowsMultiply(out, true, overlap->solution, NULL, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const PCRule subdomains_rule = {.prepare = Prepare, .apply = Apply};
