// The PC type: its options, its life cycle, and what it does before and after a solve.
#include "plugin/pc/amg/amg.h"
#include "plugin/pc/amg/dirichlet.h"
#include "plugin/pc/amg/expected.h"
#include "plugin/pc/amg/set_up.h"
#include "plugin/pc/amg/state.h"
#include "plugin/pc/amg/view.h"
#include "plugin/petscopencl.h"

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

// The guess depends on whether the matrix is Hermitian, which the set-up finds. For new values,
// PETSc would leave that to the first application.
static PetscErrorCode PCPreSolve_AMGOpenCL(PC pc, KSP ksp, Vec b, Vec x) {
  bool needs_symmetry = false;
  PetscFunctionBegin;
  PetscCall(KSPNeedsSymmetry(ksp, &needs_symmetry));
  if (needs_symmetry && ksp->pc == pc) PetscCall(PCSetUp(pc));
  if (needs_symmetry && !AMGOf(pc)->is_hermitian) PetscCall(DirichletGuessBegin(ksp, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// If the iterations have grown, the PC forgets its matrix's state, so that the next solve
// aggregates again even without new values.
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
