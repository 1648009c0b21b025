#include "plugin/takeover/stand_in.h"

#include "plugin/mat/mat.h"
#include "plugin/options.h"
#include "plugin/pc/amg/amg.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/composed_hooks.h"
#include "plugin/petsc/ranks.h"
#include "plugin/petscopencl.h"
#include "plugin/report/attribution.h"
#include "plugin/report/warn.h"
#include "plugin/residency/gathering.h"
#include "plugin/takeover/gather/amg.h"
#include "plugin/takeover/gather/mat_twins.h"

#include <petsc/private/matimpl.h>

static const char record_key[] = "petsc-opencl stand-in";

typedef PetscErrorCode CoordinateSetter(PC, PetscInt, PetscInt, PetscReal[]);
typedef PetscErrorCode TypeSetter(PC, const char[]);

typedef struct Record {
  PC pc, stand_in;
  struct _PCOps original; // the type's own operations, of those that we have replaced
  struct _PCOps resting;  // the PC's while it has no stand-in
  bool is_retired, could_serve;
  uint64_t last_application;
  TypeSetter *set_hypre_type, *set_gamg_type; // stock's, or NULL for a PC of another type
  PetscInt hypre_cycles;                      // in one application; 0 unless an option has set them
  // What the program has given PCSetCoordinates().
  CoordinateSetter *set_coordinates;
  PetscInt dimension, points;
  PetscReal *coordinates;
  struct Record *next;
} Record;

static Record *records;
static uint64_t applications;

static Record *RecordOf(PC pc) {
  Record *record = records;
  while (record && record->pc != pc) record = record->next;
  return record;
}

PC PCGetStandIn(PC pc) {
  const Record *record = RecordOf(pc);
  return record ? record->stand_in : NULL;
}

bool PCCouldHaveStandIn(PC pc) {
  const Record *record = RecordOf(pc);
  return record && record->could_serve;
}

uint64_t StandInsCountApplications(void) {
  return applications;
}

// Past PCApply(), which would set the stand-in up again for new values that a reused PC ignores.
static PetscErrorCode Apply(PC pc, bool transposes, Vec x, Vec y) {
  Record *self = RecordOf(pc);
  PC stand_in = self->stand_in;
  self->last_application = ++applications;
  return (transposes ? stand_in->ops->applytranspose : stand_in->ops->apply)(stand_in, x, y);
}

static PetscErrorCode PCApply_StandIn(PC pc, Vec x, Vec y) {
  return Apply(pc, false, x, y);
}

static PetscErrorCode PCApplyTranspose_StandIn(PC pc, Vec x, Vec y) {
  return Apply(pc, true, x, y);
}

static PetscErrorCode PCView_StandIn(PC pc, PetscViewer viewer) {
  PetscBool is_text;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
  if (!is_text) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscViewerASCIIPrintf(viewer, "  served by this, under -opencl_replace_amg:\n"));
  PetscCall(PCView(PCGetStandIn(pc), viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A set-up for new values may retire the stand-in.
static PetscErrorCode PCPreSolve_StandIn(PC pc, KSP ksp, Vec b, Vec x) {
  PetscFunctionBegin;
  PetscCall(PCSetUp(pc));
  PC stand_in = PCGetStandIn(pc);
  if (stand_in) PetscCall(stand_in->ops->presolve(stand_in, ksp, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The stand-in asks for a new set-up by forgetting its matrix's state.
static PetscErrorCode PCPostSolve_StandIn(PC pc, KSP ksp, Vec b, Vec x) {
  PC stand_in = PCGetStandIn(pc);
  PetscFunctionBegin;
  PetscCall(stand_in->ops->postsolve(stand_in, ksp, b, x));
  if (COMPAT_STATE_AT_SET_UP(stand_in) < 0) COMPAT_STATE_AT_SET_UP(pc) = -1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Dismiss(Record *self) {
  if (self->stand_in) *self->pc->ops = self->resting;
  return PCDestroy(&self->stand_in);
}

// Dismisses the stand-in for good, and warns.
static PetscErrorCode Retire(Record *self, const char cause[]) {
  const PetscObject object = (PetscObject)self->pc;
  char message[256];
  PetscFunctionBegin;
  self->is_retired = true;
  self->pc->setupcalled = PETSC_FALSE;
  PetscCall(Dismiss(self));
  PetscCall(PetscSNPrintf(
      message, sizeof message,
      "amgopencl %s in the place of %s, so the program's own choice serves from now on.", cause,
      object->type_name));
  PetscCall(PluginWarnAbout(object, WARNING_STAND_IN_RETIRED, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StandInsRetire(uint64_t since) {
  PetscFunctionBegin;
  for (Record *record = records; record; record = record->next)
    if (record->stand_in && record->last_application > since)
      PetscCall(Retire(record, "did not converge"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Not PCSetFromOptions(), which would read the program's -pc_type.
static PetscErrorCode ReadOptions(PC stand_in) {
  PetscFunctionBegin;
  PetscObjectOptionsBegin((PetscObject)stand_in);
  PetscCall(stand_in->ops->setfromoptions(stand_in, PetscOptionsObject));
  PetscOptionsEnd();
  stand_in->setfromoptionscalled++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A program may ask a GAMG that is set up for its solvers, so it gets one that is never used.
static PetscErrorCode GiveIdleLevel(PC pc) {
  KSP solver;
  PetscFunctionBegin;
  PetscCall(PCMGSetLevels(pc, 1, NULL));
  PetscCall(PCMGGetCoarseSolve(pc, &solver));
  PetscCall(KSPSetOperators(solver, pc->pmat, pc->pmat));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Creates the stand-in, and makes the PC pass its work on to it. PETSc makes the operations that
// are left out from the plain application.
static PetscErrorCode Engage(Record *self, bool is_hypre) {
  const PetscObject object = (PetscObject)self->pc;
  PC pc = self->pc;
  PetscFunctionBegin;
  // Stock's set-up would settle hypre's solver. A later choice of it would replace our operations.
  PetscTryMethod(pc, "PCHYPRESetType_C", (PC, const char[]), (pc, "boomeramg"));
  if (!is_hypre) PetscCall(GiveIdleLevel(pc));
  self->resting = *pc->ops;
  PetscCall(PCCreate(object->comm, &self->stand_in));
  *pc->ops = (struct _PCOps){.setup = self->resting.setup,
                             .reset = self->resting.reset,
                             .destroy = self->resting.destroy,
                             .setfromoptions = self->resting.setfromoptions,
                             .apply = PCApply_StandIn,
                             .applytranspose = PCApplyTranspose_StandIn,
                             .presolve = PCPreSolve_StandIn,
                             .postsolve = PCPostSolve_StandIn,
                             .view = PCView_StandIn};
  PetscCall(PetscObjectIncrementTabLevel((PetscObject)self->stand_in, object, 1));
  PetscCall(PetscObjectSetOptions((PetscObject)self->stand_in, object->options));
  PetscCall(PCSetOptionsPrefix(self->stand_in, object->prefix));
  PetscCall(PCSetType(self->stand_in, PCAMGOPENCL));
  AMGNoteFallback(self->stand_in);
  PetscCall(ReadOptions(self->stand_in));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUpStandIn(const Record *self) {
  PC stand_in = self->stand_in;
  PetscFunctionBegin;
  PetscCall(PCSetOperators(stand_in, self->pc->pmat, self->pc->pmat));
  if (self->dimension)
    PetscCall(PCSetCoordinates(stand_in, self->dimension, self->points, self->coordinates));
  PetscCall(PCSetUp(stand_in));
  PetscCall(PCSetUpOnBlocks(stand_in));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The program's own choice can take over only if all ranks know of the failure. They refuse a
// matrix or an option together, and a sole leader tells its followers of any failure. After any
// other, such as that of one device among several, ranks may be waiting elsewhere, so it stays an
// error.
static PetscErrorCode TrySetUp(const Record *self, bool *has_worked) {
  const PetscLayout rows = self->pc->pmat->rmap;
  PetscFunctionBegin;
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  const PetscErrorCode outcome = SetUpStandIn(self);
  PetscCall(PetscPopErrorHandler());
  const bool is_known_to_all =
      AMGIsRefusal(outcome) || rows->size == 1 || AMGHasSharedFailure(self->stand_in);
  PetscCheck(!outcome || is_known_to_all, PETSC_COMM_SELF, outcome,
             "petsc-opencl: amgopencl has failed on this rank. Run without -opencl_replace_amg");
  bool has_failed = outcome != PETSC_SUCCESS;
  PetscCall(HoldsOnAnyRank((PetscObject)self->pc, &has_failed));
  *has_worked = !has_failed;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Whether the matrix is on the device, or would be gathered there.
static PetscErrorCode ReachesDevice(PC pc, bool *reaches) {
  Gathering *gathering = NULL;
  Mat P = pc->pmat;
  PetscFunctionBegin;
  PetscCall(MatRunsOnDevice(P, reaches));
  if (*reaches || !GatheringPays(P->rmap->N, P->rmap->size, 1)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCanBeGathered(P, reaches));
  if (*reaches) PetscCall(GatheringFind((PetscObject)pc, &gathering));
  *reaches = gathering && GatheringPays(P->rmap->N, gathering->group.ranks, gathering->group.count);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// hypre has other solvers too. Without a choice it is BoomerAMG. A PC that runs several cycles may
// be the whole solver, with no Krylov method to make up for a stand-in's weaker ones.
static PetscErrorCode Identify(const Record *self, bool *is_hypre, bool *is_replaceable) {
  PC pc = self->pc;
  const char *solver = NULL;
  PetscBool matches;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCHYPRE, &matches));
  PetscTryMethod(pc, "PCHYPREGetType_C", (PC, const char **), (pc, &solver));
  *is_hypre = matches;
  PetscInt cycles = matches ? self->hypre_cycles : ((PC_MG *)pc->data)->cyclesperpcapply;
  if (!matches)
    PetscCall(PetscOptionsGetInt(((PetscObject)pc)->options, ((PetscObject)pc)->prefix,
                                 "-pc_mg_multiplicative_cycles", &cycles, NULL));
  *is_replaceable = cycles <= 1 && (!solver || !strcmp(solver, "boomeramg"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_HostMultigrid(PC pc) {
  const PluginOptions *options = PluginOptionsGet();
  bool is_hypre = false, is_replaceable = false, serves = false;
  Record *self = RecordOf(pc);
  PetscFunctionBegin;
  PetscCall(Identify(self, &is_hypre, &is_replaceable));
  const bool may_serve =
      is_replaceable && !self->is_retired && (self->stand_in || !pc->setupcalled);
  if (options->replaces_amg && may_serve) PetscCall(ReachesDevice(pc, &serves));
  if (serves && !self->stand_in) PetscCall(Engage(self, is_hypre));
  if (serves) PetscCall(TrySetUp(self, &serves));
  if (serves) PetscFunctionReturn(PETSC_SUCCESS);
  if (self->stand_in) PetscCall(Retire(self, "could not be set up"));
  self->could_serve = !options->replaces_amg && is_replaceable;
  PetscCall(AttributeSetUp(pc, self->original.setup));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetCoordinates_HostMultigrid(PC pc, PetscInt dimension, PetscInt points,
                                                     PetscReal given[]) {
  Record *self = RecordOf(pc);
  PetscFunctionBegin;
  PetscCall(self->set_coordinates(pc, dimension, points, given));
  PetscCall(PetscFree(self->coordinates));
  PetscCall(PetscMalloc1(dimension * points, &self->coordinates));
  PetscCall(PetscArraycpy(self->coordinates, given, dimension * points));
  self->dimension = dimension;
  self->points = points;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WatchCoordinates(Record *self) {
  static const char name[] = "PCSetCoordinates_C";
  CoordinateSetter *current = NULL;
  PetscFunctionBegin;
  PetscCall(PetscObjectQueryFunction((PetscObject)self->pc, name, &current));
  if (!PluginOptionsGet()->replaces_amg || !current || current == PCSetCoordinates_HostMultigrid)
    PetscFunctionReturn(PETSC_SUCCESS);
  self->set_coordinates = current;
  PetscCall(
      PetscObjectComposeFunction((PetscObject)self->pc, name, PCSetCoordinates_HostMultigrid));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetFromOptions_HostMultigrid(PC pc, CompatOptionItems items);

// The choice of one of hypre's solvers installs that solver's own reader of options.
static void WatchOptions(Record *self) {
  if (self->pc->ops->setfromoptions == PCSetFromOptions_HostMultigrid) return;
  self->original.setfromoptions = self->pc->ops->setfromoptions;
  self->pc->ops->setfromoptions = PCSetFromOptions_HostMultigrid;
}

// hypre's PC cannot be asked for its cycles, and the program may clear the option before the
// set-up.
static PetscErrorCode PCSetFromOptions_HostMultigrid(PC pc, CompatOptionItems items) {
  const PetscObject object = (PetscObject)pc;
  Record *self = RecordOf(pc);
  PetscFunctionBegin;
  if (self->original.setfromoptions) PetscCall(self->original.setfromoptions(pc, items));
  if (self->set_hypre_type)
    PetscCall(PetscOptionsGetInt(object->options, object->prefix, "-pc_hypre_boomeramg_max_iter",
                                 &self->hypre_cycles, NULL));
  WatchOptions(self);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCHYPRESetType_HostMultigrid(PC pc, const char solver[]) {
  const PetscErrorCode outcome = RecordOf(pc)->set_hypre_type(pc, solver);
  WatchOptions(RecordOf(pc));
  return outcome;
}

// The choice of a kind of GAMG composes that kind's own PCSetCoordinates() again.
static PetscErrorCode PCGAMGSetType_HostMultigrid(PC pc, const char type[]) {
  Record *self = RecordOf(pc);
  PetscFunctionBegin;
  PetscCall(self->set_gamg_type(pc, type));
  PetscCall(WatchCoordinates(self));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCReset_HostMultigrid(PC pc) {
  Record *self = RecordOf(pc);
  PetscFunctionBegin;
  PetscCall(Dismiss(self));
  self->dimension = 0;
  if (self->original.reset) PetscCall(self->original.reset(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The object itself may live on, with another type.
static PetscErrorCode PCDestroy_HostMultigrid(PC pc) {
  Record *self = RecordOf(pc);
  PetscFunctionBegin;
  PetscCall(Dismiss(self));
  PetscCall(self->original.destroy(pc));
  PetscCall(AttachmentDrop((PetscObject)pc, record_key));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RecordRelease(Record *self) {
  Record **link = &records;
  while (*link != self) link = &(*link)->next;
  *link = self->next;
  return PetscFree(self->coordinates);
}
ATTACHMENT_DESTRUCTOR(DestroyRecord, RecordRelease)

PetscErrorCode InterposeHostMultigrid(PetscObject object) {
  const PluginOptions *options = PluginOptionsGet();
  PC pc = (PC)object;
  Record *self;
  PetscFunctionBegin;
  if (!options->replaces_amg && !options->view) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AttachmentCreate(object, record_key, sizeof *self, DestroyRecord, &self));
  *self = (Record){.pc = pc, .original = *pc->ops, .next = records};
  records = self;
  pc->ops->setup = PCSetUp_HostMultigrid;
  pc->ops->reset = PCReset_HostMultigrid;
  pc->ops->destroy = PCDestroy_HostMultigrid;
  WatchOptions(self);
  PetscCall(WatchCoordinates(self));
  const ComposedHook hooks[] = {
      COMPOSED_HOOK("PCHYPRESetType_C", PCHYPRESetType_HostMultigrid, self->set_hypre_type),
      COMPOSED_HOOK("PCGAMGSetType_C", PCGAMGSetType_HostMultigrid, self->set_gamg_type)};
  PetscCall(ComposeHooks(object, PETSC_STATIC_ARRAY_LENGTH(hooks), hooks));
  PetscFunctionReturn(PETSC_SUCCESS);
}
