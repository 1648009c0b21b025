#include "plugin/pc/amg/hierarchy.h"

#include "plugin/mat/assembly/device_only.h"
#include "plugin/mat/assembly/entries.h"
#include "plugin/pc/amg/level_shell.h"

// A level that keeps more than this share of the rows would cost as much and help little.
static const double least_useful_coarsening = 0.8;

// On a graph without locality, a smoothed prolongator makes the next level nearly dense. All levels
// together should have at most this many times the finest's entries, and each leaves part of what
// remains to those that follow.
static const double most_complexity = 3, share_of_remainder = 0.75;

static PetscErrorCode DropCoarsening(Level *level) {
  PetscFunctionBegin;
  PetscCall(MatSymbolicProductDestroy(&level->galerkin));
  if (level->coarsening && !level->P) {
    PetscCall(CoarseningDestroy(level->coarsening));
    PetscCall(PetscFree(level->coarsening));
  }
  level->coarsening = NULL;
  PetscCall(MatDestroy(&level->P));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Leaves the level without a prolongator if it cannot be coarsened.
static PetscErrorCode Aggregate(Level *level, DistributedRows rows, PetscInt modes,
                                HierarchyRules rules, const Level *finest) {
  PetscFunctionBegin;
  PetscCall(PetscNew(&level->coarsening));
  Coarsening *coarsening = level->coarsening;
  coarsening->mode_count = modes;
  coarsening->is_unsmoothed = rules.is_unsmoothed;
  coarsening->is_finest = level == finest;
  // The coarse levels of an M-matrix have positive entries too, wherever its coefficients jump.
  // Those come from smoothing the prolongator, and tell nothing of the error.
  coarsening->ignores_signs = level != finest && !finest->coarsening->has_signs;
  PetscCall(MatGetBlockSize(level->A, &coarsening->block));
  PetscCall(MatCreateStrip(level->A, rows, coarsening->block, &coarsening->a));
  PetscCall(StripJoinValues(&coarsening->a, rows));
  PetscCall(
      CoarseningAnalyse(coarsening, (AggregationRules){rules.threshold, rules.rows_a_rank / modes,
                                                       rules.coarse_rows / modes}));
  const PetscInt coarse = coarsening->p.column_layout->N;
  // PCMG tells the direction of a transfer by its sizes, which must differ.
  const bool helps = (coarse <= rules.coarse_rows && coarse != level->A->rmap->N) ||
                     (double)coarse <= least_useful_coarsening * (double)level->A->rmap->N;
  PetscCall(coarse > 0 && helps ? InterpolationCreate(coarsening, &level->P)
                                : DropCoarsening(level));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Gives a level its aggregates, and the next level the pattern of its matrix, if it can be
// coarsened. If that matrix has too many entries, the level is aggregated again without smoothing.
static PetscErrorCode Analyse(Hierarchy *self, Level *level, DistributedRows rows, PetscInt modes,
                              HierarchyRules rules) {
  PetscFunctionBegin;
  PetscCall(Aggregate(level, rows, modes, rules, self->levels));
  if (!level->P) PetscFunctionReturn(PETSC_SUCCESS);
  self->count++;
  // The other smoothers and the exact solve may read the host's arrays.
  const bool is_solved_exactly = level->coarsening->p.column_layout->N <= rules.coarse_rows;
  PetscCall(CoarseMatrixCreate(level, rules.smoother == SMOOTHER_CHEBYSHEV && !is_solved_exactly));
  double remainder = most_complexity * self->levels[0].entries;
  for (const Level *finer = self->levels; finer <= level; finer++) remainder -= finer->entries;
  const double allowed = (is_solved_exactly ? 1 : share_of_remainder) * remainder;
  if (rules.is_unsmoothed || level[1].entries <= allowed) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(DropCoarsening(level));
  PetscCall(MatDestroy(&level[1].A));
  self->count--;
  rules.is_unsmoothed = true;
  PetscCall(Analyse(self, level, rows, modes, rules));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The finest level is coarsened however small it is, as that brings its rows to one rank.
static PetscErrorCode SetUpLevel(Hierarchy *self, PetscInt index, HierarchyRules rules, bool is_new,
                                 PetscInt mode_count, ocl_buffer *modes) {
  Level *level = &self->levels[index];
  const bool is_solved_exactly = is_new ? index > 0 && level->A->rmap->N <= rules.coarse_rows
                                        : !level->P && level->largest_eigenvalue == 0;
  bool is_device_only = false;
  DistributedRows rows;
  PetscFunctionBegin;
  if (is_solved_exactly) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(LevelPrepareJacobi(level, rules.is_hermitian));
  PetscCall(MatIsDeviceOnly(level->A, &is_device_only));
  if (is_device_only) PetscCall(LevelShellCreate(level->A, &level->shell));
  PetscCall(MatStoreGetDevice(level->A, OCL_READ, &rows));
  if (level->P)
    PetscCall(StripJoinValues(&level->coarsening->a, rows));
  else if (is_new && index + 1 < PetscMin(rules.levels, MOST_LEVELS))
    PetscCall(Analyse(self, level, rows, mode_count, rules));
  if (!level->P) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CoarseningSmooth(level->coarsening, level->largest_eigenvalue, modes));
  PetscCall(PetscObjectStateIncrease((PetscObject)level->P));
  PetscCall(CoarseMatrixFill(level));
  CoarseningRest(level->coarsening);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DropCaches(Level *level) {
  PetscFunctionBegin;
  PetscCall(MatDestroy(&level->shell));
  PetscCall(VecDestroy(&level->inverse_diagonal));
  if (level->A && MatIsOpenCL(level->A)) PetscCall(MatStoreDropRoundedValues(level->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HierarchyForgetValues(Hierarchy *self) {
  PetscFunctionBegin;
  for (Level *level = self->levels; level < self->levels + self->count; level++) {
    PetscCall(DropCaches(level));
    if (level->P) CoarseningDropValues(level->coarsening);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CountEntries(Level *finest) {
  DistributedRows rows;
  PetscFunctionBegin;
  PetscCall(MatStoreGetDevice(finest->A, OCL_READ, &rows));
  finest->entries = (double)DistributedEntries(rows);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &finest->entries, 1, MPI_DOUBLE, MPI_SUM,
                             PetscObjectComm((PetscObject)finest->A)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HierarchySetUp(Hierarchy *self, Mat A, MatNullSpace near_null_space,
                              HierarchyRules rules, bool is_new) {
  PetscInt mode_count;
  OCL_SCRATCH(modes);
  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)A));
  PetscCall(is_new ? HierarchyDestroy(self) : MatDestroy(&self->levels[0].A));
  self->levels[0].A = A;
  if (is_new) self->count = 1;
  PetscCall(CountEntries(self->levels));
  PetscCall(CountModes(A, near_null_space, &mode_count));
  PetscCall(LoadModes(A, near_null_space, &self->kept, &modes));
  for (PetscInt i = 0; i < self->count; i++)
    PetscCall(SetUpLevel(self, i, rules, is_new, mode_count, &modes));
  PetscCall(HierarchyChoosePrecision(self, rules));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Where coarsening has stalled, as it does for a small time step, new values may let it go on.
PetscErrorCode HierarchyStillFits(Hierarchy *self, Mat A, HierarchyRules rules, bool *fits) {
  const Level *coarsest = &self->levels[self->count - 1];
  Coarsening *finest = self->levels[0].coarsening;
  DistributedRows rows;
  PetscFunctionBegin;
  *fits = coarsest->largest_eigenvalue == 0 || self->count == rules.levels;
  if (!*fits || !finest) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatStoreGetDevice(A, OCL_READ, &rows));
  PetscCall(StripJoinValues(&finest->a, rows));
  PetscCall(CoarseningStillFits(finest, rules.threshold, fits));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HierarchyDestroy(Hierarchy *self) {
  PetscFunctionBegin;
  for (Level *level = self->levels; level < self->levels + self->count; level++) {
    PetscCall(DropCoarsening(level));
    PetscCall(DropCaches(level));
    PetscCall(MatDestroy(&level->A));
    level->largest_eigenvalue = 0;
  }
  self->count = 0;
  ocl_buffer_release(&self->kept.modes);
  self->kept.id = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}
