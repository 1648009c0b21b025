// The PC type: its options, its set-up and its view.
#include "plugin/pc/amg/amg.h"
#include "plugin/pc/amg/hierarchy.h"
#include "plugin/petsc/solver_internals.h"
#include "plugin/petscopencl.h"
#include "plugin/report/warn.h"
#include "plugin/residency/device.h"
#include "plugin/residency/scope.h"

// What the aggregates and the patterns were made for.
typedef struct {
  MatVersions versions;
  PetscInt block, modes;
} Shape;

typedef struct {
  struct _PCOps mg;
  HierarchyRules rules;
  PetscBool reuses_aggregates;
  MatNullSpace rigid_body; // from PCSetCoordinates()
  Mat copy;                // of a matrix that does not work on the device
  Shape shape;
  Hierarchy hierarchy;
} AMG;

static AMG *AMGOf(PC pc) {
  return ((PC_MG *)pc->data)->innerctx;
}

static PetscErrorCode CheckMatrix(Mat A) {
  MPI_Comm comm = PetscObjectComm((PetscObject)A);
  PetscBool is_square;
  PetscFunctionBegin;
  PetscCall(MatHasCongruentLayouts(A, &is_square));
  PetscCheck(is_square, comm, PETSC_ERR_ARG_SIZ,
             "petsc-opencl: amgopencl needs a square matrix whose rows and columns are spread over "
             "the ranks alike");
  PetscBool has_no_entries;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &has_no_entries, MATSHELL, MATMFFD, ""));
  PetscCheck(!has_no_entries, comm, PETSC_ERR_ARG_WRONG,
             "petsc-opencl: amgopencl cannot coarsen a matrix-free operator. Give "
             "KSPSetOperators() an assembled matrix as its second");
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The levels refer to the copy, so it keeps its address.
static PetscErrorCode CopyToDevice(PC pc, AMG *self) {
  PetscInt block;
  Mat fresh;
  PetscFunctionBegin;
  if (self->copy && pc->flag == SAME_NONZERO_PATTERN) {
    PetscCall(MatConvert(pc->pmat, MATAIJOPENCL, MAT_REUSE_MATRIX, &self->copy));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatConvert(pc->pmat, MATAIJOPENCL, MAT_INITIAL_MATRIX, &fresh));
  PetscCall(MatDestroy(&self->copy));
  self->copy = fresh;
  PetscCall(MatGetBlockSize(pc->pmat, &block));
  if (block > 1) PetscCall(MatSetBlockSize(fresh, block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PCMG's options can be read only once there are levels, whose number they must leave alone.
static PetscErrorCode ReadCycleOptions(PC pc, const AMG *self) {
  PetscFunctionBegin;
  PetscCall(PCMGReadOptionsKeepingLevels(pc, self->mg.setfromoptions));
  PetscCall(PCMGSetGalerkin(pc, PC_MG_GALERKIN_EXTERNAL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WarnIfNotCoarsened(PC pc, const AMG *self) {
  if (self->hierarchy.count > 1 || self->rules.levels == 1) return PETSC_SUCCESS;
  return PluginWarnAbout((PetscObject)pc, WARNING_NOT_COARSENED,
                         "amgopencl cannot coarsen a matrix, as too few of its rows are coupled to "
                         "others, and only smooths it. -pc_type jacobi may do as well.");
}

PetscErrorCode AMGGetNearNullSpace(PC pc, MatNullSpace *modes) {
  PetscFunctionBegin;
  PetscCall(MatGetNearNullSpace(pc->pmat, modes));
  if (!*modes) *modes = AMGOf(pc)->rigid_body;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AMGCopySettings(PC from, PC to) {
  const PC_MG *cycle = from->data;
  PetscFunctionBegin;
  AMGOf(to)->rules = AMGOf(from)->rules;
  AMGOf(to)->reuses_aggregates = AMGOf(from)->reuses_aggregates;
  to->setfromoptionscalled = from->setfromoptionscalled;
  PetscCall(PCSetErrorIfFailure(to, from->erroriffailure));
  if (to->setupcalled) PetscFunctionReturn(PETSC_SUCCESS); // options have set the rest since
  PetscCall(PCMGSetType(to, cycle->am));
  ((PC_MG *)to->data)->cyclesperpcapply = cycle->cyclesperpcapply;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// None of the program's code runs in here, so a matrix on its arrays is uploaded only once.
static PetscErrorCode SetUpLevels(PC pc, AMG *self, Mat A, Shape *shape, bool *is_new) {
  MatNullSpace modes;
  SOLVE_SCOPE(scope, true);
  PetscFunctionBegin;
  PetscCall(AMGGetNearNullSpace(pc, &modes));
  PetscCall(MatStoreHasChanged(A, MAT_CHANGED_PATTERN, self->shape.versions, is_new));
  PetscCall(MatStoreGetVersions(A, &shape->versions));
  PetscCall(MatGetBlockSize(A, &shape->block));
  PetscCall(CountModes(A, modes, &shape->modes));
  if (!self->hierarchy.count || !self->reuses_aggregates || shape->block != self->shape.block ||
      shape->modes != self->shape.modes)
    *is_new = true;
  self->shape = (Shape){0};
  PetscCall(HierarchySetUp(&self->hierarchy, A, modes, self->rules, *is_new));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Build(PC pc, AMG *self, Mat A) {
  Shape shape = {0};
  bool is_new = true;
  PetscFunctionBegin;
  PetscCall(self->mg.reset(pc)); // the cycle's vectors make room for the set-up's
  PetscCall(SetUpLevels(pc, self, A, &shape, &is_new));
  if (is_new) PetscCall(CycleCreate(pc, &self->hierarchy));
  PetscCall(CycleUpdate(pc, &self->hierarchy));
  if (is_new) PetscCall(ReadCycleOptions(pc, self));
  PetscCall(WarnIfNotCoarsened(pc, self));
  PetscCall(self->mg.setup(pc));
  self->shape = shape;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_AMGOpenCL(PC pc) {
  AMG *self = AMGOf(pc);
  bool on_device = false;
  PetscFunctionBegin;
  pc->setupcalled = PETSC_FALSE; // so that PCMG starts afresh, and a failure leaves no stale cycle
  PetscCall(CheckMatrix(pc->pmat));
  PetscCall(PluginDeviceStart());
  PetscCall(MatRunsOnDevice(pc->pmat, &on_device));
  PetscCall(on_device ? MatDestroy(&self->copy) : CopyToDevice(pc, self));
  Mat A = on_device ? pc->pmat : self->copy;
  ocl_pool_be_frugal(true);
  const PetscErrorCode outcome = Build(pc, self, A);
  ocl_pool_be_frugal(false);
  PetscCall(outcome);
  ocl_pool_drain();
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetFromOptions_AMGOpenCL(PC pc, CompatOptionItems PetscOptionsObject) {
  AMG *self = AMGOf(pc);
  HierarchyRules *rules = &self->rules;
  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "amgopencl options");
  PetscCall(
      PetscOptionsReal("-pc_amgopencl_threshold",
                       "The share of a node's strongest connection that makes a connection strong",
                       NULL, rules->threshold, &rules->threshold, NULL));
  PetscCall(PetscOptionsRangeInt("-pc_amgopencl_coarse_eq_limit", "Most rows of the coarsest level",
                                 NULL, rules->coarse_rows, &rules->coarse_rows, NULL, 1,
                                 LARGEST_DENSE_SOLVE));
  PetscCall(
      PetscOptionsBoundedInt("-pc_amgopencl_process_eq_limit",
                             "Coarse levels move to fewer ranks until each has this many rows",
                             NULL, rules->rows_a_rank, &rules->rows_a_rank, NULL, 0));
  PetscCall(PetscOptionsBool("-pc_amgopencl_reuse_aggregates",
                             "Keep the aggregates when only the matrix's values change", NULL,
                             self->reuses_aggregates, &self->reuses_aggregates, NULL));
  PetscCall(PetscOptionsBoundedInt("-pc_mg_levels", "Most levels", NULL, rules->levels,
                                   &rules->levels, NULL, 1));
  PetscOptionsHeadEnd();
  PetscCheck(rules->threshold >= 0 && rules->threshold <= 1, PetscObjectComm((PetscObject)pc),
             PETSC_ERR_ARG_OUTOFRANGE, "-pc_amgopencl_threshold takes a number from 0 to 1, not %g",
             (double)rules->threshold);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ViewLevels(PC pc, PetscViewer viewer) {
  const AMG *self = AMGOf(pc);
  PetscLogDouble entries = 0, finest = 1;
  MatInfo info;
  PetscFunctionBegin;
  PetscCall(PetscViewerASCIIPrintf(viewer, "    Smoothed aggregation on the device, threshold %g\n",
                                   (double)self->rules.threshold));
  for (PetscInt i = 0; i < self->hierarchy.count; i++) {
    Mat A = self->hierarchy.levels[i].A;
    PetscMPIInt ranks, owners = 0;
    PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
    PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)A), &ranks));
    for (int rank = 0; rank < ranks; rank++)
      owners += A->rmap->range[rank + 1] > A->rmap->range[rank];
    entries += info.nz_used;
    if (i == 0) finest = PetscMax(info.nz_used, 1);
    PetscCall(PetscViewerASCIIPrintf(
        viewer, "      level %" PetscInt_FMT ": rows=%" PetscInt_FMT ", nonzeros=%.0f, ranks=%d\n",
        self->hierarchy.count - 1 - i, A->rmap->N, info.nz_used, owners));
  }
  PetscCall(PetscViewerASCIIPrintf(viewer, "      operator complexity %.2f\n", entries / finest));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetCoordinates_AMGOpenCL(PC pc, PetscInt dimension, PetscInt nodes,
                                                 PetscReal given[]) {
  AMG *self = AMGOf(pc);
  PetscFunctionBegin;
  PetscCheck(pc->pmat, PetscObjectComm((PetscObject)pc), PETSC_ERR_ORDER,
             "Set the operators before the coordinates");
  PetscCall(MatNullSpaceDestroy(&self->rigid_body));
  PetscCall(CreateModesOfBody(pc->pmat, dimension, nodes, given, &self->rigid_body));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCReset_AMGOpenCL(PC pc) {
  AMG *self = AMGOf(pc);
  PetscFunctionBegin;
  PetscCall(self->mg.reset(pc));
  PetscCall(HierarchyDestroy(&self->hierarchy));
  PetscCall(MatDestroy(&self->copy));
  PetscCall(MatNullSpaceDestroy(&self->rigid_body));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCDestroy_AMGOpenCL(PC pc) {
  AMG *self = AMGOf(pc);
  PetscFunctionBegin;
  PetscCall(PCReset_AMGOpenCL(pc));
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C", NULL));
  PetscCall(self->mg.destroy(pc));
  PetscCall(PetscFree(self));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCCreate_AMGOpenCL(PC pc) {
  AMG *self;
  PetscFunctionBegin;
  PetscCall(PCSetType(pc, PCMG));
  PetscCall(PetscObjectChangeTypeName((PetscObject)pc, PCAMGOPENCL));
  PetscCall(PCMGSetGalerkin(pc, PC_MG_GALERKIN_EXTERNAL));
  PetscCall(PetscNew(&self));
  self->mg = *pc->ops;
  self->rules = (HierarchyRules){
      .threshold = 0.25, .coarse_rows = 300, .rows_a_rank = 5000, .levels = MOST_LEVELS};
  self->reuses_aggregates = PETSC_TRUE;
  ((PC_MG *)pc->data)->innerctx = self;
  ((PC_MG *)pc->data)->view = ViewLevels;
  pc->ops->setup = PCSetUp_AMGOpenCL;
  pc->ops->setfromoptions = PCSetFromOptions_AMGOpenCL;
  pc->ops->reset = PCReset_AMGOpenCL;
  pc->ops->destroy = PCDestroy_AMGOpenCL;
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C",
                                       PCSetCoordinates_AMGOpenCL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AMGRegister(void) {
  return PCRegister(PCAMGOPENCL, PCCreate_AMGOpenCL);
}
