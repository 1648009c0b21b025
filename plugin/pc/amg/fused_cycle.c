#include "plugin/pc/amg/fused_cycle.h"

#include "kernels/vector/elementwise.h"
#include "plugin/mat/mat.h"
#include "plugin/petsc/gpu_columns.h"
#include "plugin/petsc/solver_internals.h"
#include "plugin/vec/vec.h"

// A level of the hierarchy, with what PCMG has for it.
typedef struct {
  const Level *level;
  PC_MG_Levels *of_pcmg;
  ChebyshevSettings smoother;
  bool is_rounded;
} CycleLevel;

typedef struct {
  double of_x, of_z, of_residual;
  bool is_scaled; // the residual, by the inverse diagonal
} Weights;

// z = of_x x + of_z z + of_residual (b - A x)
static PetscErrorCode Relax(const CycleLevel *self, Weights weights, Vec b, Vec x, Vec z) {
  enum { B, X, Z };
  const PetscInt n = self->level->A->rmap->n;
  const ocl_access to_z = weights.of_z == 0 ? OCL_WRITE : OCL_READ_WRITE;
  ocl_relaxation step = {
      .of_x = weights.of_x, .of_earlier = weights.of_z, .of_residual = weights.of_residual};
  ocl_product product;
  DistributedRows rows;
  SCOPED_OPERANDS(operands);
  SCOPED_OPERANDS(scales);
  PetscFunctionBegin;
  PetscCall(MatStoreGetDevice(self->level->A, OCL_READ, &rows));
  PetscCall(VecOperandGet(b, OCL_READ, n, &operands[B]));
  PetscCall(VecOperandGet(x, OCL_READ, n, &operands[X]));
  PetscCall(VecOperandGet(z, to_z, n, &operands[Z]));
  PetscCall(
      VecOperandGet(weights.is_scaled ? self->level->inverse_diagonal : NULL, OCL_READ, n, scales));
  PetscCallOpenCL(ocl_device_open(scales->vector, OCL_READ, &step.scales));
  PetscCallOpenCL(ocl_device_open(operands[Z].vector, to_z, &step.earlier));
  PetscCallOpenCL(
      ocl_product_open(operands[X].vector, operands[B].vector, operands[Z].vector, &product));
  product.is_rounded = self->is_rounded;
  product.relaxation = &step;
  PetscCall(DistributedRelax(rows, product));
  PetscCallOpenCL(ocl_device_close(operands[Z].vector, OCL_WRITE));
  PetscCall(VecOperandsRestore(1, scales));
  PetscCall(VecOperandsRestore(MOST_OPERANDS, operands));
  PetscCall(LogDeviceFlops(2.0 * (double)DistributedEntries(rows) + 6.0 * (double)n));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The first step from a guess of zero, which needs no product.
static PetscErrorCode ScaleResidual(const CycleLevel *self, double factor, Vec b, Vec x) {
  const Vec vecs[] = {x, self->level->inverse_diagonal, b};
  ocl_vector vectors[OCL_ELEMENTWISE_VECTORS];
  SCOPED_OPERANDS(operands);
  PetscFunctionBegin;
  for (int i = 0; i < OCL_ELEMENTWISE_VECTORS; i++) {
    PetscCall(VecOperandGet(vecs[i], i ? OCL_READ : OCL_WRITE, x->map->n, &operands[i]));
    vectors[i] = operands[i].vector;
  }
  PetscCallOpenCL(ocl_elementwise("PCApply", OCL_SCALED_PRODUCT, vectors,
                                  (ocl_scalar[OCL_ELEMENTWISE_SCALARS]){{factor, 0}}));
  PetscCall(VecOperandsRestore(OCL_ELEMENTWISE_VECTORS, operands));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Chebyshev's recurrence of three terms, in which each iterate takes the place of the last but one.
// The level's residual vector is free to be the other of the two.
static PetscErrorCode Smooth(const CycleLevel *self, bool from_zero, Vec b, Vec x) {
  const ChebyshevSettings *smoother = &self->smoother;
  const double scale = 2 / (double)(smoother->largest + smoother->smallest);
  const double mu = 1 / (1 - scale * (double)smoother->smallest);
  const bool starts_in_x = from_zero && smoother->steps % 2;
  Vec iterates[] = {starts_in_x ? self->of_pcmg->r : x, starts_in_x ? x : self->of_pcmg->r};
  double ratio = 1 / mu; // of two successive Chebyshev polynomials at mu
  PetscFunctionBegin;
  PetscCall(from_zero ? ScaleResidual(self, scale, b, iterates[1])
                      : Relax(self, (Weights){.of_x = 1, .of_residual = scale, .is_scaled = true},
                              b, x, iterates[1]));
  for (PetscInt k = 1; k < smoother->steps; k++) {
    ratio = 1 / (2 * mu - ratio);
    const double omega = 2 * mu * ratio;
    const Weights weights = {.of_x = omega,
                             .of_z = from_zero && k == 1 ? 0 : 1 - omega,
                             .of_residual = omega * scale,
                             .is_scaled = true};
    PetscCall(Relax(self, weights, b, iterates[k % 2], iterates[1 - k % 2]));
  }
  if (iterates[smoother->steps % 2] != x) PetscCall(VecCopy(iterates[smoother->steps % 2], x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The levels are numbered as in PCMG, from the coarsest.
static PetscErrorCode Cycle(PC pc, const CycleLevel levels[], PetscInt number, Vec b, Vec x) {
  const CycleLevel *self = &levels[number];
  PC_MG_Levels *level = self->of_pcmg;
  PetscFunctionBegin;
  if (number == 0) {
    PetscCall(VecZeroEntries(x));
    PetscCall(KSPSolve(level->smoothd, b, x));
    PetscCall(KSPCheckSolve(level->smoothd, pc, x));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  const PC_MG_Levels *coarse = levels[number - 1].of_pcmg;
  PetscCall(Smooth(self, true, b, x));
  PetscCall(Relax(self, (Weights){.of_residual = 1}, b, x, level->r));
  PetscCall(MatRestrict(level->restrct, level->r, coarse->b));
  PetscCall(Cycle(pc, levels, number - 1, coarse->b, coarse->x));
  PetscCall(MatInterpolateAdd(level->interpolate, coarse->x, x, x));
  PetscCall(Smooth(self, false, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Whether the level's smoother is still Chebyshev with Jacobi on the level's own matrix. If so, it
// notes the settings.
static PetscErrorCode FindSmoother(CycleLevel *self, bool *is_plain) {
  Mat shown = LevelOperator(self->level), A, P;
  PetscFunctionBegin;
  KSPPeekOperators(self->of_pcmg->smoothd, &A, &P);
  *is_plain =
      A == shown && P == shown && self->level->inverse_diagonal && PCMGLevelIsPlain(self->of_pcmg);
  if (*is_plain)
    PetscCall(KSPIsChebyshevWithJacobi(self->of_pcmg->smoothd, &self->smoother, is_plain));
  if (*is_plain) PetscCall(MatStreamsOnDevice(self->level->A, is_plain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FusedCycleTry(PC pc, const Hierarchy *hierarchy, Vec b, Vec x, bool *has_applied) {
  const PC_MG *mg = pc->data;
  const PetscInt count = hierarchy->count;
  CycleLevel levels[MOST_LEVELS];
  PetscFunctionBegin;
  *has_applied = count > 1 && mg->nlevels == count && mg->am == PC_MG_MULTIPLICATIVE &&
                 mg->cyclesperpcapply == 1;
  for (PetscInt number = 0; *has_applied && number < count; number++) {
    levels[number] = (CycleLevel){.level = &hierarchy->levels[count - 1 - number],
                                  .of_pcmg = mg->levels[number],
                                  .is_rounded = hierarchy->is_rounded};
    if (number) PetscCall(FindSmoother(&levels[number], has_applied));
  }
  if (*has_applied) PetscCall(Cycle(pc, levels, count - 1, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}
