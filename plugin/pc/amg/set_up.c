#include "plugin/pc/amg/set_up.h"

#include "plugin/pc/amg/expected.h"
#include "plugin/pc/amg/fused_cycle.h"
#include "plugin/pc/amg/state.h"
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

// While the pattern stays, the copy only takes new values, so that the aggregates can stay too.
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

// Sets the levels of the chosen method up, and hands them to PCMG. Unless `is_new`, they keep their
// aggregates and their smoothers.
static PetscErrorCode Build(PC pc, AMG *self, Mat A, bool is_new) {
  PetscFunctionBegin;
  if (is_new) PetscCall(self->mg.reset(pc)); // after an earlier trial
  PetscCall(SetUpLevels(pc, self, A, is_new));
  if (is_new) PetscCall(CycleCreate(pc, &self->hierarchy, self->method->smoother));
  PetscCall(CycleUpdate(pc, &self->hierarchy));
  if (is_new) PetscCall(ReadCycleOptions(pc, self));
  PetscCall(CycleGuardLevels(pc));
  PetscCall(self->mg.setup(pc));
  // That set-up puts a wrapper around PCMG's application, so ours can go in front only after it.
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
static PetscErrorCode FindReasonToRebuild(PC pc, AMG *self, Mat A, Structure *structure,
                                          const char *reason[]) {
  const bool was_hermitian = self->is_hermitian;
  bool has_new_pattern = true, fits = false;
  MatNullSpace modes;
  SOLVE_SCOPE(scope, true);
  PetscFunctionBegin;
  PetscCall(AMGGetNearNullSpace(pc, &modes));
  PetscCall(MatStoreHasChanged(A, MAT_CHANGED_PATTERN, self->structure.versions, &has_new_pattern));
  PetscCall(MatStoreGetVersions(A, &structure->versions));
  PetscCall(MatGetBlockSize(A, &structure->block));
  PetscCall(CountModes(A, modes, &structure->modes));
  PetscCall(MatSeemsHermitian(A, &self->is_hermitian));
  if (!self->hierarchy.count || has_new_pattern || structure->block != self->structure.block ||
      structure->modes != self->structure.modes)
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
  Structure structure = {0};
  PetscFunctionBegin;
  PetscCall(self->mg.reset(pc)); // the cycle's vectors make room for the set-up's
  PetscCall(HierarchyForgetValues(&self->hierarchy));
  PetscCall(FindReasonToRebuild(pc, self, A, &structure, &reason));
  self->structure = (Structure){0};
  self->progress.has_new_values = true;
  if (reason) self->built_for = reason;
  PetscCall(reason ? BuildAfresh(pc, self, A) : Build(pc, self, A, false));
  self->structure = structure;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCSetUp_AMGOpenCL(PC pc) {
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
