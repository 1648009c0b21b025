#include "plugin/pc/amg/hierarchy.h"

#include "plugin/mat/assembly/entries.h"
#include "plugin/petscopencl.h"
#include "plugin/vec/vec.h"

// A level that keeps more than this share of the rows would cost as much and help little.
static const double least_useful_coarsening = 0.8;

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
                                HierarchyRules rules) {
  PetscFunctionBegin;
  PetscCall(PetscNew(&level->coarsening));
  Coarsening *coarsening = level->coarsening;
  coarsening->mode_count = modes;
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
// nothing to solve.
static PetscErrorCode CloseEmptyRows(Mat A) {
  const PetscReal rounding = 4096 * PETSC_MACHINE_EPSILON;
  const PetscScalar *sizes;
  PetscReal least;
  SCRATCH_VEC(diagonal);
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(A, NULL, &diagonal));
  PetscCall(MatGetDiagonal(A, diagonal));
  PetscCall(VecAbs(diagonal));
  PetscCall(VecMin(diagonal, NULL, &least));
  if (least > rounding) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGetArrayRead(diagonal, &sizes));
  for (PetscInt i = 0, row = A->rmap->rstart; i < A->rmap->n; i++, row++)
    if (PetscRealPart(sizes[i]) <= rounding) PetscCall(MatSetValue(A, row, row, 1, INSERT_VALUES));
  PetscCall(VecRestoreArrayRead(diagonal, &sizes));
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
  if (!*coarse) PetscCall(CreateCoarseMatrix(level, coarse));
  PetscCall(MatSymbolicProductFill(*coarse, GalerkinOperands(level), &level->galerkin));
  CoarseningRest(level->coarsening);
  ocl_chain_shrink(&level->galerkin.product.chain);
  PetscCall(CloseEmptyRows(*coarse));
  (*coarse)->spd = level->A->spd;
  PetscCall(MatStoreGetDeviceBlock(*coarse, &block, NULL));
  block->saves_memory = true;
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
    PetscCall(Aggregate(level, rows, mode_count, rules));
  if (!level->P) PetscFunctionReturn(PETSC_SUCCESS);
  if (is_new) self->count++;
  PetscCall(FindCoarseMatrix(level, modes, &level[1].A));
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
  PetscCall(CountModes(A, near_null_space, &mode_count));
  PetscCall(LoadModes(A, near_null_space, &modes));
  for (PetscInt i = 0; i < self->count; i++)
    PetscCall(SetUpLevel(self, i, rules, is_new, mode_count, &modes));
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
