// The PC type: its options, and when and how it is set up.
#include "plugin/pc/amg/amg.h"
#include "plugin/pc/amg/dirichlet.h"
#include "plugin/pc/amg/expected.h"
#include "plugin/pc/amg/fused_cycle.h"
#include "plugin/pc/amg/state.h"
#include "plugin/pc/amg/view.h"
#include "plugin/petscopencl.h"
#include "plugin/report/warn.h"
#include "plugin/residency/device.h"
#include "plugin/residency/scope.h"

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
  SCRATCH_MAT(fresh);
  PetscFunctionBegin;
  if (self->copy && pc->flag == SAME_NONZERO_PATTERN) {
    PetscCall(MatConvert(pc->pmat, MATAIJOPENCL, MAT_REUSE_MATRIX, &self->copy));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatConvert(pc->pmat, MATAIJOPENCL, MAT_INITIAL_MATRIX, &fresh));
  PetscCall(MatGetBlockSize(pc->pmat, &block));
  if (block > 1) PetscCall(MatSetBlockSize(fresh, block));
  // The zeros of a dense matrix, which the copy leaves out, may get values in the same pattern.
  PetscCall(MatSetOption(fresh, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(MatDestroy(&self->copy));
  self->copy = fresh;
  fresh = NULL;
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
static PetscErrorCode SetUpLevels(PC pc, AMG *self, Mat A, bool is_new) {
  HierarchyRules rules = self->rules;
  MatNullSpace modes;
  SOLVE_SCOPE(scope, true);
  PetscFunctionBegin;
  rules.is_hermitian = self->is_hermitian;
  rules.is_unsmoothed = self->method->is_unsmoothed;
  rules.smoother = self->method->smoother;
  PetscCall(AMGGetNearNullSpace(pc, &modes));
  PetscCall(HierarchySetUp(&self->hierarchy, A, modes, rules, is_new));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The first cycle acquires the vectors and the rounded values, for which the set-up has left room.
static PetscErrorCode PCApply_AMGOpenCL(PC pc, Vec b, Vec x) {
  AMG *self = AMGOf(pc);
  bool has_applied = false;
  OCL_SET_UP_SCOPE(scope, !self->has_cycled);
  PetscFunctionBegin;
  self->has_cycled = true;
  PetscCall(FusedCycleTry(pc, &self->hierarchy, b, x, &has_applied));
  if (!has_applied) PetscCall(self->mg.apply(pc, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Build(PC pc, AMG *self, Mat A, bool is_new) {
  PetscFunctionBegin;
  if (is_new) PetscCall(self->mg.reset(pc)); // after an earlier trial
  PetscCall(SetUpLevels(pc, self, A, is_new));
  if (is_new) PetscCall(CycleCreate(pc, &self->hierarchy, self->method->smoother));
  PetscCall(CycleUpdate(pc, &self->hierarchy));
  if (is_new) PetscCall(ReadCycleOptions(pc, self));
  PetscCall(CycleGuardLevels(pc));
  PetscCall(self->mg.setup(pc));
  // Only now, since that set-up wraps PCMG's own application.
  if (pc->ops->apply != PCApply_AMGOpenCL) self->mg.apply = pc->ops->apply;
  pc->ops->apply = PCApply_AMGOpenCL;
  self->has_cycled = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Takes the first method that is good enough, or else the best.
static PetscErrorCode BuildByTrials(PC pc, AMG *self, Mat A) {
  const Method *best = amg_methods;
  PetscFunctionBegin;
  self->reduction = PETSC_MAX_REAL;
  for (int i = 0; i < METHODS && self->reduction > GOOD_REDUCTION; i++) {
    PetscReal reduction = PETSC_MAX_REAL;
    self->method = &amg_methods[i];
    PetscCall(Build(pc, self, A, true));
    PetscCall(MethodTry(pc, A, &reduction));
    PetscCall(PetscInfo(pc, "petsc-opencl: %s leaves %g in its trial\n", self->method->name,
                        (double)reduction));
    if (reduction >= self->reduction) continue;
    self->reduction = reduction;
    best = self->method;
  }
  if (self->method == best) PetscFunctionReturn(PETSC_SUCCESS);
  self->method = best;
  PetscCall(Build(pc, self, A, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A smoother that fails in a trial must raise no error.
static PetscErrorCode BuildAfresh(PC pc, AMG *self, Mat A) {
  const PetscBool raises_error = pc->erroriffailure;
  PetscFunctionBegin;
  self->method = amg_methods;
  self->progress = (Progress){0};
  if (!self->is_hermitian) pc->erroriffailure = PETSC_FALSE;
  const PetscErrorCode outcome =
      self->is_hermitian ? Build(pc, self, A, true) : BuildByTrials(pc, self, A);
  pc->erroriffailure = raises_error;
  PetscCall(outcome);
  PetscCall(WarnIfNotCoarsened(pc, self));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Gives NULL if the aggregates and the method can stay.
static PetscErrorCode FindReasonToRebuild(PC pc, AMG *self, Mat A, Shape *shape,
                                          const char *reason[]) {
  const bool was_hermitian = self->is_hermitian;
  bool has_new_pattern = true, fits = false;
  MatNullSpace modes;
  SOLVE_SCOPE(scope, true);
  PetscFunctionBegin;
  PetscCall(AMGGetNearNullSpace(pc, &modes));
  PetscCall(MatStoreHasChanged(A, MAT_CHANGED_PATTERN, self->shape.versions, &has_new_pattern));
  PetscCall(MatStoreGetVersions(A, &shape->versions));
  PetscCall(MatGetBlockSize(A, &shape->block));
  PetscCall(CountModes(A, modes, &shape->modes));
  PetscCall(MatSeemsHermitian(A, &self->is_hermitian));
  if (!self->hierarchy.count || has_new_pattern || shape->block != self->shape.block ||
      shape->modes != self->shape.modes)
    *reason = "a new matrix";
  else if (!self->reuses_aggregates)
    *reason = "new values, as the options ask";
  else if (self->progress.has_slowed)
    *reason = "a growing count of iterations";
  else if (was_hermitian != self->is_hermitian)
    *reason = "a change of symmetry";
  else
    PetscCall(HierarchyStillFits(&self->hierarchy, A, self->rules, &fits));
  if (!*reason && !fits) *reason = "new values that the old aggregates did not fit";
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Renew(PC pc, AMG *self, Mat A) {
  const char *reason = NULL;
  Shape shape = {0};
  PetscFunctionBegin;
  PetscCall(self->mg.reset(pc)); // the cycle's vectors make room for the set-up's
  PetscCall(HierarchyForgetValues(&self->hierarchy));
  PetscCall(FindReasonToRebuild(pc, self, A, &shape, &reason));
  self->shape = (Shape){0};
  self->progress.has_new_values = true;
  if (reason) self->built_for = reason;
  PetscCall(reason ? BuildAfresh(pc, self, A) : Build(pc, self, A, false));
  self->shape = shape;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// New values would otherwise be looked at only in the first application.
static PetscErrorCode PCPreSolve_AMGOpenCL(PC pc, KSP ksp, Vec b, Vec x) {
  bool needs_symmetry = false;
  PetscFunctionBegin;
  PetscCall(KSPNeedsSymmetry(ksp, &needs_symmetry));
  if (needs_symmetry && ksp->pc == pc) PetscCall(PCSetUp(pc));
  if (needs_symmetry && !AMGOf(pc)->is_hermitian) PetscCall(DirichletGuessBegin(ksp, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Forgetting the matrix's state brings a set-up about, even if no new values come.
static PetscErrorCode PCPostSolve_AMGOpenCL(PC pc, KSP ksp, PETSC_UNUSED Vec b,
                                            PETSC_UNUSED Vec x) {
  AMG *self = AMGOf(pc);
  PetscFunctionBegin;
  PetscCall(DirichletGuessEnd(ksp));
  if (!self->hierarchy.count) PetscFunctionReturn(PETSC_SUCCESS);
  ProgressNoteSolve(&self->progress, ksp->its);
  if (self->progress.has_slowed) COMPAT_STATE_AT_SET_UP(pc) = -1;
  PetscCall(ExplainFailure(pc, ksp, &self->hierarchy, self->is_hermitian));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_AMGOpenCL(PC pc) {
  AMG *self = AMGOf(pc);
  bool on_device = false;
  PetscFunctionBegin;
  pc->setupcalled = PETSC_FALSE; // so that PCMG starts afresh, and a failure leaves no stale cycle
  PetscCall(CheckMatrix(pc->pmat));
  PetscCall(PluginDeviceStart());
  PetscCall(AMGExpectPrograms(pc->pmat->nearnullsp || self->rigid_body));
  PetscCall(MatRunsOnDevice(pc->pmat, &on_device));
  PetscCall(on_device ? MatDestroy(&self->copy) : CopyToDevice(pc, self));
  OCL_SET_UP_SCOPE(scope, true);
  PetscCall(Renew(pc, self, on_device ? pc->pmat : self->copy));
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
  PetscInt precision = rules->precision;
  PetscCall(PetscOptionsEList("-pc_amgopencl_precision", "The precision of the stored hierarchy",
                              NULL, amg_precision_names, PRECISIONS, amg_precision_names[precision],
                              &precision, NULL));
  rules->precision = (Precision)precision;
  PetscOptionsHeadEnd();
  PetscCheck(rules->threshold >= 0 && rules->threshold <= 1, PetscObjectComm((PetscObject)pc),
             PETSC_ERR_ARG_OUTOFRANGE, "-pc_amgopencl_threshold takes a number from 0 to 1, not %g",
             (double)rules->threshold);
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
  PetscCall(AMGExpectProgramsEarly());
  PetscCall(PetscNew(&self));
  self->mg = *pc->ops;
  self->rules = (HierarchyRules){
      .threshold = 0.25, .coarse_rows = 300, .rows_a_rank = 5000, .levels = MOST_LEVELS};
  self->reuses_aggregates = PETSC_TRUE;
  self->method = amg_methods;
  ((PC_MG *)pc->data)->innerctx = self;
  ((PC_MG *)pc->data)->view = AMGViewLevels;
  pc->ops->setup = PCSetUp_AMGOpenCL;
  pc->ops->setfromoptions = PCSetFromOptions_AMGOpenCL;
  pc->ops->presolve = PCPreSolve_AMGOpenCL;
  pc->ops->postsolve = PCPostSolve_AMGOpenCL;
  pc->ops->reset = PCReset_AMGOpenCL;
  pc->ops->destroy = PCDestroy_AMGOpenCL;
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C",
                                       PCSetCoordinates_AMGOpenCL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AMGRegister(void) {
  PetscFunctionBegin;
  PetscCall(PCRegister(PCAMGOPENCL, PCCreate_AMGOpenCL));
  PetscCall(AMGExpectProgramsIfOptionsAsk());
  PetscFunctionReturn(PETSC_SUCCESS);
}
