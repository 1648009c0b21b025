#include "plugin/takeover/gather/amg.h"

#include "plugin/pc/amg/amg.h"
#include "plugin/pc/amg/dirichlet.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petscopencl.h"
#include "plugin/takeover/gather/amg_outline.h"
#include "plugin/takeover/gather/mat_twins.h"
#include "plugin/takeover/gather/stretch.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/takeover/gather/vec_transfer.h"
#include "plugin/takeover/program_code.h"
#include "plugin/vec/create.h"

#include <petsc/private/matimpl.h>

static const char wrapper_key[] = "petsc-opencl gathered amgopencl";

typedef struct {
  struct _PCOps own;
  Gathering *gathering; // NULL unless the levels are on the leaders
  PC twin;
  bool is_hermitian;
  bool has_fallback;
  bool has_shared_failure; // in the latest set-up
} Wrapper;

static Wrapper *WrapperOf(PC pc) {
  return AttachmentOf(pc, wrapper_key);
}

// The operator that the finest level multiplies by.
static Mat OperatorOf(PC pc) {
  return pc->useAmat ? pc->mat : pc->pmat;
}

typedef struct {
  PetscInt count;
  Vec *twins;
} NullVectors;

static void NullVectorsRelease(NullVectors *vectors) {
  for (PetscInt i = 0; i < vectors->count; i++) (void)VecDestroy(&vectors->twins[i]);
  (void)PetscFree(vectors->twins);
}

// Through a standard copy, since the vectors may be of any type.
static PetscErrorCode GatherNullSpace(Gathering *gathering, MatNullSpace space, Mat twin,
                                      PetscErrorCode attach(Mat, MatNullSpace)) {
  __attribute__((cleanup(NullVectorsRelease))) NullVectors vectors = {0};
  MatNullSpace gathered = NULL;
  PetscFunctionBegin;
  if (space) PetscCall(PetscCalloc1(space->n, &vectors.twins));
  for (PetscInt i = 0; space && i < space->n; i++) {
    SCRATCH_VEC(copy);
    PetscCall(VecCreateStandard(space->vecs[i]->map, &copy));
    PetscCall(VecCopy(space->vecs[i], copy));
    PetscCall(VecBringHome(copy));
    PetscCall(TwinVecCreate(&gathering->group, copy->map, &vectors.twins[vectors.count++]));
    PetscCall(TwinVecImport(gathering, copy, vectors.twins[i]));
  }
  if (!twin) PetscFunctionReturn(PETSC_SUCCESS);
  if (space)
    PetscCall(MatNullSpaceCreate(gathering->group.leaders, space->has_cnst, space->n, vectors.twins,
                                 &gathered));
  const PetscErrorCode outcome = attach(twin, gathered);
  PetscCall(MatNullSpaceDestroy(&gathered));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The twin's smoothers multiply by the matrices as they are now, as the program's own would.
static PetscErrorCode GetMatrices(PC pc, const GatheredRows **A, const GatheredRows **P) {
  PetscFunctionBegin;
  PetscCall(MatGetGatheredRows(pc->pmat, PART_WHOLE, P));
  PetscCall(MatGetGatheredRows(OperatorOf(pc), PART_WHOLE, A));
  if (!*A || !*P) PetscFunctionReturn(PETSC_SUCCESS);
  // amgopencl itself sees to the host's copy of a sequential matrix that it coarsens.
  if ((*P)->twin && (*P)->twin->rmap->size > 1) PetscCall(GatheredRowsFetch(*P));
  if (*A != *P) PetscCall(GatheredRowsFetch(*A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUpOnLeader(PC pc, Mat A, Mat P, PC *twin) {
  const char *prefix;
  PetscInt block;
  PetscFunctionBegin;
  if (!*twin) {
    PetscCall(PCCreate(PetscObjectComm((PetscObject)P), twin));
    PetscCall(PetscObjectIncrementTabLevel((PetscObject)*twin, (PetscObject)pc, 0));
    PetscCall(PetscObjectSetOptions((PetscObject)*twin, ((PetscObject)pc)->options));
    PetscCall(PCGetOptionsPrefix(pc, &prefix));
    PetscCall(PCSetOptionsPrefix(*twin, prefix));
    PetscCall(PCSetType(*twin, PCAMGOPENCL));
  }
  PetscCall(AMGCopySettings(pc, *twin));
  PetscCall(MatGetBlockSize(pc->pmat, &block));
  PetscCall(MatSetBlockSize(P, block));
  P->spd = pc->pmat->spd;
  PetscCall(PetscObjectStateIncrease((PetscObject)P)); // so that it is set up for certain
  PetscCall(PCSetOperators(*twin, A, P));
  PetscCall(PCSetUp(*twin));
  PetscCall(PCSetUpOnBlocks(*twin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The leaders refuse a matrix together, and then their followers must raise an error too. After any
// other failure a leader sends nothing, as its peers may be waiting elsewhere. One that has no
// peers does tell its followers if they all have another preconditioner to go on with.
static PetscErrorCode ShareOutcome(PC pc, const Group *group, PetscErrorCode outcome,
                                   Wrapper *self) {
  struct {
    PetscErrorCode outcome;
    AMGSummary summary;
  } news = {.outcome = outcome};
  PetscFunctionBegin;
  if (!AMGIsRefusal(outcome) && (group->count > 1 || !self->has_fallback)) PetscCall(outcome);
  if (self->twin && !outcome) news.summary = AMGSummarize(self->twin);
  PetscCall(GroupBroadcast(group, &news, sizeof news, MPI_BYTE));
  self->has_shared_failure = news.outcome != PETSC_SUCCESS;
  PetscCall(outcome);
  PetscCheck(!news.outcome, group->comm, news.outcome,
             "petsc-opencl: amgopencl could not be set up. The first rank tells why");
  self->is_hermitian = news.summary.is_hermitian;
  PetscCall(PCMGSetOutline(pc, &news.summary));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUpTwin(PC pc, Gathering *gathering, Wrapper *self) {
  const GatheredRows *A, *P;
  MatNullSpace modes;
  PetscFunctionBegin;
  PetscCall(GetMatrices(pc, &A, &P));
  if (!A || !P) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AMGGetNearNullSpace(pc, &modes));
  PetscCall(GatherNullSpace(gathering, modes, P->twin, MatSetNearNullSpace));
  PetscCall(GatherNullSpace(gathering, OperatorOf(pc)->nullsp, A->twin, MatSetNullSpace));
  PetscCall(
      GatherNullSpace(gathering, OperatorOf(pc)->transnullsp, A->twin, MatSetTransposeNullSpace));
  const PetscErrorCode outcome =
      P->twin ? SetUpOnLeader(pc, A->twin, P->twin, &self->twin) : PETSC_SUCCESS;
  PetscCall(ShareOutcome(pc, &gathering->group, outcome, self));
  self->gathering = gathering;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyTwin(PC pc, bool transposes, Vec x, Vec y) {
  PC twin = WrapperOf(pc)->twin;
  const GatheredRows *A, *P;
  PetscFunctionBegin;
  PetscCall(GetMatrices(pc, &A, &P));
  PetscCall(VecGetTwin(x, OCL_READ, &x));
  PetscCall(VecGetTwin(y, OCL_WRITE, &y));
  if (twin) PetscCall((transposes ? twin->ops->applytranspose : twin->ops->apply)(twin, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyThroughCopies(PC pc, bool transposes, Vec x, Vec y) {
  SCRATCH_VEC(from);
  SCRATCH_VEC(to);
  PetscFunctionBegin;
  PetscCall(VecCreateStandard(x->map, &from));
  PetscCall(VecCreateStandard(y->map, &to));
  PetscCall(VecCopy(x, from));
  PetscCall(ApplyTwin(pc, transposes, from, to));
  PetscCall(VecBringHome(to));
  PetscCall(VecCopy(to, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// For a solver that is not gathered itself.
static PetscErrorCode ApplyAlone(PC pc, bool transposes, Vec x, Vec y) {
  GatheredStretch stretch;
  PetscErrorCode outcome = GatheredStretchBegin(&stretch, WrapperOf(pc)->gathering);
  if (!outcome)
    outcome = (VecCanBeGathered(x) && VecCanBeGathered(y) ? ApplyTwin : ApplyThroughCopies)(
        pc, transposes, x, y);
  if (!outcome) outcome = VecBringHome(y);
  return GatheredStretchEnd(&stretch, outcome);
}

static PetscErrorCode PCApply_GatheredAMG(PC pc, Vec x, Vec y) {
  return ApplyAlone(pc, false, x, y);
}

static PetscErrorCode PCApplyTranspose_GatheredAMG(PC pc, Vec x, Vec y) {
  return ApplyAlone(pc, true, x, y);
}

// The first rank, which prints, is a leader.
static PetscErrorCode PCView_GatheredAMG(PC pc, PetscViewer viewer) {
  PC twin = WrapperOf(pc)->twin;
  PetscViewer of_leaders;
  PetscBool is_text;
  PetscInt tab;
  FILE *file;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
  if (!is_text || !twin) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscViewerASCIIGetPointer(viewer, &file));
  PetscCall(PetscViewerASCIIGetTab(viewer, &tab));
  PetscCall(PetscViewerASCIIOpenWithFILE(PetscObjectComm((PetscObject)twin), file, &of_leaders));
  PetscErrorCode outcome = PetscViewerASCIISetTab(of_leaders, tab);
  if (!outcome) outcome = twin->ops->view(twin, of_leaders);
  PetscCall(PetscViewerDestroy(&of_leaders));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCPreSolve_GatheredAMG(PC pc, KSP ksp, Vec b, Vec x) {
  const Wrapper *self = WrapperOf(pc);
  bool needs_symmetry = false;
  PetscFunctionBegin;
  PetscCall(KSPNeedsSymmetry(ksp, &needs_symmetry));
  if (needs_symmetry && ksp->pc == pc) PetscCall(PCSetUp(pc));
  if (needs_symmetry && self->gathering && !self->is_hermitian)
    PetscCall(DirichletGuessBegin(ksp, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The twin asks for a new set-up by forgetting its matrix's state.
static PetscErrorCode PCPostSolve_GatheredAMG(PC pc, KSP ksp, Vec b, Vec x) {
  const Wrapper *self = WrapperOf(pc);
  PetscFunctionBegin;
  PetscCall(DirichletGuessEnd(ksp));
  if (self->twin) PetscCall(self->twin->ops->postsolve(self->twin, ksp, b, x));
  int is_outdated = self->twin && COMPAT_STATE_AT_SET_UP(self->twin) < 0;
  PetscCall(GroupBroadcast(&self->gathering->group, &is_outdated, 1, MPI_INT));
  if (is_outdated) COMPAT_STATE_AT_SET_UP(pc) = -1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_GatheredAMG(PC pc);
static PetscErrorCode PCReset_GatheredAMG(PC pc);

// PETSc makes the operations that are left out from the plain application.
static void InstallOperations(PC pc, const Wrapper *self) {
  const struct _PCOps *own = &self->own;
  *pc->ops = self->gathering ? (struct _PCOps){.apply = PCApply_GatheredAMG,
                                               .applytranspose = PCApplyTranspose_GatheredAMG,
                                               .presolve = PCPreSolve_GatheredAMG,
                                               .postsolve = PCPostSolve_GatheredAMG,
                                               .view = PCView_GatheredAMG,
                                               .setfromoptions = own->setfromoptions,
                                               .destroy = own->destroy}
                             : *own;
  pc->ops->setup = PCSetUp_GatheredAMG;
  pc->ops->reset = PCReset_GatheredAMG;
}

// No size is too small here, because amgopencl always runs on a device.
static PetscErrorCode FindGathering(PC pc, Gathering **gathering) {
  bool has_operator = false, has_matrix = false;
  PetscFunctionBegin;
  *gathering = NULL;
  if (MatHasProgramProjection(OperatorOf(pc)) || IsWithinOtherGathering(pc))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCanBeGathered(pc->pmat, &has_matrix));
  PetscCall(MatCanBeGathered(OperatorOf(pc), &has_operator));
  if (has_matrix && has_operator) PetscCall(GatheringFind((PetscObject)pc, gathering));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The gathered operations go too, so that a set-up that fails leaves none without its gathering.
static void StopGathering(PC pc, Wrapper *self) {
  if (!self->gathering) return;
  self->gathering = NULL;
  InstallOperations(pc, self);
}

static PetscErrorCode SetUpInStretch(PC pc, Gathering *gathering, Wrapper *self) {
  GatheredStretch stretch;
  PetscErrorCode outcome = GatheredStretchBegin(&stretch, gathering);
  if (!outcome) outcome = SetUpTwin(pc, gathering, self);
  if (outcome) pc->setupcalled = PETSC_FALSE;
  return GatheredStretchEnd(&stretch, outcome);
}

static PetscErrorCode PCSetUp_GatheredAMG(PC pc) {
  Wrapper *self = WrapperOf(pc);
  Gathering *gathering = NULL;
  PetscFunctionBegin;
  StopGathering(pc, self);
  self->has_shared_failure = false;
  PetscCall(FindGathering(pc, &gathering));
  if (gathering) PetscCall(SetUpInStretch(pc, gathering, self));
  if (self->gathering) InstallOperations(pc, self);
  if (self->gathering) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCDestroy(&self->twin));
  PetscCall(self->own.setup(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCReset_GatheredAMG(PC pc) {
  Wrapper *self = WrapperOf(pc);
  PetscFunctionBegin;
  StopGathering(pc, self);
  PetscCall(PCDestroy(&self->twin));
  PetscCall(self->own.reset(pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WrapperRelease(Wrapper *self) {
  return PCDestroy(&self->twin);
}
ATTACHMENT_DESTRUCTOR(DestroyWrapper, WrapperRelease)

PetscErrorCode InterposeAMG(PetscObject object) {
  PC pc = (PC)object;
  Wrapper *self;
  PetscFunctionBegin;
  PetscCall(AttachmentCreate(object, wrapper_key, sizeof *self, DestroyWrapper, &self));
  self->own = *pc->ops;
  InstallOperations(pc, self);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void AMGNoteFallback(PC pc) {
  WrapperOf(pc)->has_fallback = true;
}

bool AMGHasSharedFailure(PC pc) {
  const Wrapper *self = WrapperOf(pc);
  return self && self->has_shared_failure;
}

static PetscErrorCode Prepare(PC pc, RuleOutcome *outcome) {
  *outcome = WrapperOf(pc)->gathering ? RULE_SERVES : RULE_DECLINES;
  return PETSC_SUCCESS;
}

const PCRule amg_rule = {.prepare = Prepare, .apply = ApplyTwin};
