#include "plugin/pc/amg/hierarchy.h"

#include "plugin/mat/assembly/entries.h"
#include "plugin/petscopencl.h"
#include "plugin/vec/vec.h"

// A level that keeps more than this share of the rows would cost as much and help little.
static const double least_useful_coarsening = 0.8;

// On a graph without locality, a smoothed prolongator makes the next level nearly dense. All levels
// together should have at most this many times the finest's entries, and each leaves part of what
// remains to those that follow.
static const double most_complexity = 3, share_of_remainder = 0.75;

static ProductOperands GalerkinOperands(const Level *level) {
  return (ProductOperands){
      .kind = PRODUCT_PHAP, .a = &level->coarsening->a, .b = &level->coarsening->p};
}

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
                                HierarchyRules rules, bool is_finest) {
  PetscFunctionBegin;
  PetscCall(PetscNew(&level->coarsening));
  Coarsening *coarsening = level->coarsening;
  coarsening->mode_count = modes;
  coarsening->is_unsmoothed = rules.is_unsmoothed;
  coarsening->records_strength = is_finest;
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

static PetscErrorCode CreateCoarseMatrix(Level *level, Mat *coarse) {
  PetscLayout layout = level->coarsening->p.column_layout;
  PetscFunctionBegin;
  PetscCall(MatCreate(PetscObjectComm((PetscObject)level->A), coarse));
  PetscCall(MatSetLayouts(*coarse, layout, layout));
  PetscCall(MatSetType(*coarse, MATAIJOPENCL));
  PetscCall(MatSymbolicProductCreate(*coarse, GalerkinOperands(level), false, &level->galerkin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The columns of P have length 1 before smoothing, as weighted by A's diagonal. So a coarse
// diagonal entry that is rounding belongs to a dependent mode or to a null vector. Either has
// nothing to solve. Rounding grows from level to level, and an entry of the wrong sign would make
// the cycle indefinite, so a larger one of those counts as rounding too.
//
// Where one part floats, larger ones may too, which later levels would solve for from rounding
// alone. A shift of the size of rounding passes through the Galerkin products, and bounds those
// solutions.
static PetscErrorCode CloseEmptyRows(Mat A) {
  const PetscReal rounding = 4096 * PETSC_MACHINE_EPSILON,
                  of_wrong_sign = PetscMax(rounding, (PetscReal)1e-6);
  const PetscScalar *entries;
  PetscScalar trace;
  PetscReal least;
  SCRATCH_VEC(diagonal);
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(A, NULL, &diagonal));
  PetscCall(MatGetDiagonal(A, diagonal));
  PetscCall(VecAbs(diagonal));
  PetscCall(VecMin(diagonal, NULL, &least));
  if (least > of_wrong_sign) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetDiagonal(A, diagonal));
  PetscCall(VecSum(diagonal, &trace));
  const PetscReal sign = PetscRealPart(trace) < 0 ? -1 : 1;
  PetscCall(VecGetArrayRead(diagonal, &entries));
  const PetscReal shift = least <= rounding && PetscDefined(USE_REAL_DOUBLE) ? sign * rounding : 0;
  for (PetscInt i = 0, row = A->rmap->rstart; i < A->rmap->n; i++, row++) {
    const bool is_empty = PetscAbsScalar(entries[i]) <=
                          (sign * PetscRealPart(entries[i]) < 0 ? of_wrong_sign : rounding);
    if (is_empty || shift != 0)
      PetscCall(MatSetValue(A, row, row, is_empty ? sign : entries[i] + shift, INSERT_VALUES));
  }
  PetscCall(VecRestoreArrayRead(diagonal, &entries));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The hierarchy keeps no faster layouts and no workspace, which would add a third to its memory.
static PetscErrorCode FindCoarseMatrix(Level *level, ocl_buffer *modes, Mat *coarse) {
  ocl_matrix *block;
  PetscFunctionBegin;
  PetscCall(CoarseningSmooth(level->coarsening, level->largest_eigenvalue, modes));
  PetscCall(PetscObjectStateIncrease((PetscObject)level->P));
  PetscCall(MatSymbolicProductFill(*coarse, GalerkinOperands(level), &level->galerkin));
  CoarseningRest(level->coarsening);
  ocl_chain_shrink(&level->galerkin.product.chain);
  PetscCall(CloseEmptyRows(*coarse));
  (*coarse)->spd = level->A->spd;
  PetscCall(MatStoreGetDeviceBlock(*coarse, &block, NULL));
  block->saves_memory = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CountEntries(Mat A, double *entries) {
  MatInfo info;
  PetscFunctionBegin;
  PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
  *entries = info.nz_allocated;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Gives a level its aggregates, and the next level the pattern of its matrix, if it can be
// coarsened.
static PetscErrorCode Analyse(Hierarchy *self, Level *level, DistributedRows rows, PetscInt modes,
                              HierarchyRules rules) {
  PetscFunctionBegin;
  PetscCall(Aggregate(level, rows, modes, rules, level == self->levels));
  if (!level->P) PetscFunctionReturn(PETSC_SUCCESS);
  self->count++;
  PetscCall(CreateCoarseMatrix(level, &level[1].A));
  PetscCall(CountEntries(level[1].A, &level[1].entries));
  double remainder = most_complexity * self->levels[0].entries;
  for (const Level *finer = self->levels; finer <= level; finer++) remainder -= finer->entries;
  const double allowed =
      (level[1].A->rmap->N <= rules.coarse_rows ? 1 : share_of_remainder) * remainder;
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
  const bool is_small = index > 0 && level->A->rmap->N <= rules.coarse_rows;
  DistributedRows rows;
  PetscFunctionBegin;
  if (is_new ? is_small : !level->P && level->largest_eigenvalue == 0)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(EstimateLargestEigenvalue(level->A, &level->largest_eigenvalue));
  PetscCall(MatStoreGetDevice(level->A, OCL_READ, &rows));
  if (level->P)
    PetscCall(StripJoinValues(&level->coarsening->a, rows));
  else if (is_new && index + 1 < PetscMin(rules.levels, MOST_LEVELS))
    PetscCall(Analyse(self, level, rows, mode_count, rules));
  if (!level->P) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(FindCoarseMatrix(level, modes, &level[1].A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HierarchySetUp(Hierarchy *self, Mat A, MatNullSpace near_null_space,
                              HierarchyRules rules, bool is_new) {
  PetscInt mode_count;
  MatInfo info;
  OCL_SCRATCH(modes);
  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)A));
  PetscCall(is_new ? HierarchyDestroy(self) : MatDestroy(&self->levels[0].A));
  self->levels[0].A = A;
  if (is_new) self->count = 1;
  PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
  self->levels[0].entries = info.nz_used;
  PetscCall(CountModes(A, near_null_space, &mode_count));
  PetscCall(LoadModes(A, near_null_space, &modes));
  for (PetscInt i = 0; i < self->count; i++)
    PetscCall(SetUpLevel(self, i, rules, is_new, mode_count, &modes));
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
    PetscCall(MatDestroy(&level->A));
    level->largest_eigenvalue = 0;
  }
  self->count = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}
