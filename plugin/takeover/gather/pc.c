#include "plugin/takeover/gather/pc.h"

#include "kernels/runtime/hash.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/mat_parts.h"
#include "plugin/petsc/names.h"
#include "plugin/petscopencl.h"
#include "plugin/report/gathered_work.h"
#include "plugin/takeover/gather/amg.h"
#include "plugin/takeover/gather/mat.h"
#include "plugin/takeover/gather/mat_twins.h"
#include "plugin/takeover/gather/nest.h"
#include "plugin/takeover/gather/rule.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/set_up.h"
#include "plugin/takeover/gather/trial.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/takeover/stand_in.h"
#include "plugin/vec/nest.h"

static const char diverted_key[] = "petsc-opencl diverted PC";

// A twin that keeps failing, as one does for another ordering, is not worth building again.
enum { MOST_FAILURES_IN_A_ROW = 2 };

typedef enum { UNTRIED, PASSED, FAILED } Verdict;

// What the trials have shown since the PC got its type.
typedef struct {
  uint64_t type;          // a hash of its name
  Verdict verdicts[2];    // on the plain and the transposed application
  int failures;           // in a row
  uint64_t swept_version; // of the rows that SOR was last tried on
} Trials;

typedef struct {
  struct _PCOps own;
  bool is_diverted;
  PetscObjectState state; // of the matrix, at the set-up that the rest is for
  const PCRule *rule;     // NULL if none serves the PC
  bool needs_trial;
  Trials trials;
} Diverted;

static Diverted *DivertedOf(PC pc) {
  return AttachmentOf(pc, diverted_key);
}

// The rules under which stock's own code runs. It works through Vec and Mat operations, and through
// inner solvers, which divert their own parts.

static PetscErrorCode PrepareNothing(PETSC_UNUSED PC pc, RuleOutcome *outcome) {
  *outcome = RULE_SERVES;
  return PETSC_SUCCESS;
}

// Stock sweeps the matrix as it is now, whatever the PC was set up for.
static PetscErrorCode PrepareSOR(PC pc, RuleOutcome *outcome) {
  const GatheredRows *blocks = NULL;
  bool can_be_gathered = false;
  PetscFunctionBegin;
  *outcome = RULE_DECLINES;
  if (MatIsPlainSparse(pc->pmat)) PetscCall(MatCanBeGathered(pc->pmat, &can_be_gathered));
  if (can_be_gathered) PetscCall(MatGetGatheredRows(pc->pmat, PART_DIAGONAL_BLOCKS, &blocks));
  if (!blocks) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatDivert(pc->pmat));
  Trials *trials = &DivertedOf(pc)->trials;
  *outcome = blocks->version == trials->swept_version ? RULE_NEEDS_TRIAL : RULE_NEEDS_NEW_TRIAL;
  trials->swept_version = blocks->version;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PrepareLevels(PC pc, RuleOutcome *outcome) {
  const PC_MG *mg = pc->data;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < mg->nlevels; i++) {
    const PC_MG_Levels *level = mg->levels[i];
    PetscCall(MatDivert(level->A));
    PetscCall(MatDivert(level->interpolate));
    PetscCall(MatDivert(level->restrct));
    // The finest level's x is left over from the latest application, and may have been destroyed.
    if (i < mg->nlevels - 1) PetscCall(VecGather(level->x));
    PetscCall(VecGather(level->r));
  }
  *outcome = RULE_SERVES;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PrepareComposite(PC pc, RuleOutcome *outcome) {
  PetscInt count;
  PC part;
  PetscFunctionBegin;
  PetscCall(PCCompositeGetNumberPC(pc, &count));
  for (PetscInt i = 0; i < count; i++) {
    PetscCall(PCCompositeGetPC(pc, i, &part));
    PetscCall(PCDivert(part));
  }
  PetscCall(MatDivert(pc->pmat));
  *outcome = RULE_SERVES;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PrepareStandIn(PC pc, RuleOutcome *outcome) {
  *outcome = RULE_SERVES;
  return PCDivert(PCGetStandIn(pc));
}

static const PCRule stand_in_rule = {.prepare = PrepareStandIn};
static const PCRule stock_rule = {.prepare = PrepareNothing}, sor_rule = {.prepare = PrepareSOR},
                    levels_rule = {.prepare = PrepareLevels},
                    composite_rule = {.prepare = PrepareComposite};

static const struct {
  PCType type;
  const PCRule *rule;
} rules[] = {{PCNONE, &stock_rule},
             {PCJACOBI, &stock_rule},
             {PCKSP, &stock_rule},
             {PCSOR, &sor_rule},
             {PCPBJACOBI, &point_blocks_rule},
             {PCBJACOBI, &subdomains_rule},
             {PCASM, &subdomains_rule},
             {PCILU, &subdomains_rule},
             {PCICC, &subdomains_rule},
             {PCREDUNDANT, &exact_solve_rule},
             {PCMG, &levels_rule},
             {PCGAMG, &levels_rule},
             {PCAMGOPENCL, &amg_rule},
             {PCFIELDSPLIT, &field_sweeps_rule},
             {PCCOMPOSITE, &composite_rule}};

static const PCRule *RuleOf(PC pc) {
  PCCompositeType form = PC_COMPOSITE_ADDITIVE;
  if (IsOfType(pc, PCFIELDSPLIT)) (void)PCFieldSplitGetType(pc, &form); // it cannot fail
  if (form == PC_COMPOSITE_SCHUR) return &schur_rule;
  if (PCGetStandIn(pc)) return &stand_in_rule;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(rules); i++)
    if (IsOfType(pc, rules[i].type)) return rules[i].rule;
  return NULL;
}

bool PCHasRule(PC pc) {
  return RuleOf(pc) != NULL;
}

bool PCIsMultigrid(PC pc) {
  return RuleOf(pc) == &levels_rule || RuleOf(pc) == &amg_rule || RuleOf(pc) == &stand_in_rule;
}

static PetscErrorCode ApplyOwn(PC pc, bool transposes, Vec x, Vec y) {
  const struct _PCOps *own = &DivertedOf(pc)->own;
  return (transposes ? own->applytranspose : own->apply)(pc, x, y);
}

// A rule of ours takes plain Vecs.
static PetscErrorCode ApplyToNests(PC pc, const PCRule *rule, bool transposes, Vec x, Vec y) {
  Vec flat_x, flat_y;
  PetscFunctionBegin;
  PetscCall(GatheredNestGetFlatVecs((PetscObject)pc, x, &flat_x, &flat_y));
  PetscCall(GatheredNestFlatten(x, flat_x));
  PetscCall(VecGather(flat_y));
  PetscCall(rule->apply(pc, transposes, flat_x, flat_y));
  PetscCall(GatheredNestUnflatten(flat_y, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyByRule(PC pc, bool transposes, Vec x, Vec y) {
  const PCRule *rule = DivertedOf(pc)->rule;
  PetscFunctionBegin;
  PetscCall(VecGather(x));
  PetscCall(VecGather(y));
  if (rule->apply && VecIsNest(x))
    PetscCall(ApplyToNests(pc, rule, transposes, x, y));
  else
    PetscCall((rule->apply ? rule->apply : ApplyOwn)(pc, transposes, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Whether the leaders apply the PC. The first call for a new twin runs its trial.
static PetscErrorCode IsServed(PC pc, bool transposes, bool *is_served) {
  Diverted *self = DivertedOf(pc);
  Verdict *verdict = &self->trials.verdicts[transposes];
  PetscFunctionBegin;
  *is_served = ActiveGatheringOf(pc) && self->rule &&
               (!transposes || (self->own.applytranspose && !self->rule->lacks_transpose));
  if (!*is_served || !self->needs_trial) PetscFunctionReturn(PETSC_SUCCESS);
  if (*verdict == UNTRIED) {
    PetscCall(PCTryTwin(pc, transposes, ApplyOwn, ApplyByRule, is_served));
    *verdict = *is_served ? PASSED : FAILED;
    if (!transposes) self->trials.failures = *is_served ? 0 : self->trials.failures + 1;
    PetscCall(PetscInfo(pc, "petsc-opencl: the leaders' twin of this %s %s its trial\n",
                        ((PetscObject)pc)->type_name, *is_served ? "passes" : "fails"));
  }
  *is_served = *verdict == PASSED;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyOnHost(PC pc, bool transposes, Vec x, Vec y) {
  PAUSE_GATHERING();
  PetscFunctionBegin;
  PetscCall(VecBringHome(x));
  PetscCall(VecBringHome(y));
  PetscCall(ApplyOwn(pc, transposes, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(PC pc, bool transposes, Vec x, Vec y) {
  bool is_served = false;
  PetscFunctionBegin;
  if (VecIsNest(x) == VecIsNest(y) && VecEveryPart(x, VecCanBeGathered) &&
      VecEveryPart(y, VecCanBeGathered))
    PetscCall(IsServed(pc, transposes, &is_served));
  PetscCall((is_served ? ApplyByRule : ApplyOnHost)(pc, transposes, x, y));
  if (is_served || !ActiveGatheringOf(pc)) PetscFunctionReturn(PETSC_SUCCESS);
  GatheredWorkNoteHostStep((PetscObject)pc);
  PetscCall(VecGather(x));
  PetscCall(VecGather(y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_Gathered(PC pc, Vec x, Vec y) {
  return Apply(pc, false, x, y);
}

static PetscErrorCode PCApplyTranspose_Gathered(PC pc, Vec x, Vec y) {
  return Apply(pc, true, x, y);
}

// No type whose rule has an application of its own has this operation, so stock's always runs.
static PetscErrorCode PCApplyRichardson_Gathered(PC pc, Vec b, Vec x, Vec work, PetscReal rtol,
                                                 PetscReal atol, PetscReal dtol, PetscInt most,
                                                 PetscBool from_zero, PetscInt *done,
                                                 PCRichardsonConvergedReason *reason) {
  const Vec vecs[] = {b, x, work};
  bool is_served = false;
  GatherScope pause;
  PetscFunctionBegin;
  PetscCall(IsServed(pc, false, &is_served));
  if (!is_served && ActiveGatheringOf(pc)) GatheredWorkNoteHostStep((PetscObject)pc);
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(vecs); i++)
    PetscCall((is_served ? VecGather : VecBringHome)(vecs[i]));
  if (!is_served) GatherScopePush(&pause, NULL);
  const PetscErrorCode outcome = DivertedOf(pc)->own.applyrichardson(
      pc, b, x, work, rtol, atol, dtol, most, from_zero, done, reason);
  if (!is_served) GatherScopePop(&pause);
  PetscCall(outcome);
  PetscCall(VecGather(x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define EACH_OPERATION(f, ops, own)                                                                \
  f(ops, own, apply, PCApply_Gathered);                                                            \
  f(ops, own, applytranspose, PCApplyTranspose_Gathered);                                          \
  f(ops, own, applyrichardson, PCApplyRichardson_Gathered)

static void EndDiversion(PetscObject object) {
  PC pc = (PC)object;
  Diverted *self = DivertedOf(pc);
  EACH_OPERATION(UNDIVERT, pc->ops, &self->own);
  self->is_diverted = false;
}

static PetscErrorCode Prepare(PC pc, Diverted *self) {
  const char *name = ((PetscObject)pc)->type_name;
  const uint64_t type = name ? ocl_hash(OCL_HASH_SEED, name, strlen(name)) : 0;
  RuleOutcome outcome = RULE_DECLINES;
  Trials *trials = &self->trials;
  PetscFunctionBegin;
  if (trials->type != type) *trials = (Trials){.type = type};
  const PCRule *rule = trials->failures < MOST_FAILURES_IN_A_ROW ? RuleOf(pc) : NULL;
  self->rule = NULL;
  if (rule) PetscCall(rule->prepare(pc, &outcome));
  if (outcome != RULE_DECLINES) self->rule = rule;
  if (outcome == RULE_NEEDS_NEW_TRIAL) trials->verdicts[false] = trials->verdicts[true] = UNTRIED;
  self->needs_trial = outcome != RULE_SERVES;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A set-up within the stretch may have put other operations in place.
PetscErrorCode PCDivert(PC pc) {
  Diverted *self = DivertedOf(pc);
  PetscFunctionBegin;
  if (!ActiveGatheringOf(pc)) PetscFunctionReturn(PETSC_SUCCESS);
  if (!self) PetscCall(AttachmentCreate((PetscObject)pc, diverted_key, sizeof *self, NULL, &self));
  const bool is_prepared = self->is_diverted && self->state == COMPAT_STATE_AT_SET_UP(pc);
  if (!self->is_diverted) PetscCall(DiversionBegin((PetscObject)pc, EndDiversion));
  EACH_OPERATION(DIVERT, pc->ops, &self->own);
  self->is_diverted = true;
  self->state = COMPAT_STATE_AT_SET_UP(pc);
  if (!is_prepared) PetscCall(Prepare(pc, self));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Most of a cycle's work is in the smoother of its finest level.
PetscErrorCode PCRunsOnLeaders(PC pc, bool transposes, bool *runs) {
  PetscFunctionBegin;
  PetscCall(PCDivert(pc));
  PetscCall(IsServed(pc, transposes, runs));
  if (!*runs || RuleOf(pc) != &levels_rule) PetscFunctionReturn(PETSC_SUCCESS);
  const PC_MG *mg = pc->data;
  PC smoother = mg->levels[mg->nlevels - 1]->smoothd->pc;
  *runs = ActiveGatheringOf(smoother);
  if (*runs) PetscCall(PCCompleteSetUp(smoother));
  if (*runs) PetscCall(PCRunsOnLeaders(smoother, transposes, runs));
  PetscFunctionReturn(PETSC_SUCCESS);
}
