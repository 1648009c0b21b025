#include "plugin/takeover/gather/mat.h"

#include "plugin/mat/blocks.h"
#include "plugin/mat/multiply/sor.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/mat_parts.h"
#include "plugin/report/gathered_work.h"
#include "plugin/takeover/gather/mat_twins.h"
#include "plugin/takeover/gather/nest.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/vec/create.h"
#include "plugin/vec/nest.h"

static const char diverted_key[] = "petsc-opencl diverted Mat";

typedef struct {
  struct _MatOps own;
  bool is_diverted, can_be_gathered, is_nest;
} Diverted;

static Diverted *DivertedOf(Mat A) {
  return AttachmentOf(A, diverted_key);
}

// A set-up within the stretch works with vectors of its own, which are left on the host.
static bool BelongOnLeaders(Mat A, Vec x, Vec addend, Vec z) {
  return ActiveGatheringOf(A) && DivertedOf(A)->can_be_gathered &&
         (VecIsGathered(x) || VecIsGathered(z)) && VecCanBeGathered(x) && VecCanBeGathered(z) &&
         (!addend || VecCanBeGathered(addend));
}

static PetscErrorCode MultiplyAsOwn(Mat A, bool transposes, Vec x, Vec addend, Vec z) {
  const struct _MatOps *own = &DivertedOf(A)->own;
  return addend ? (transposes ? own->multtransposeadd : own->multadd)(A, x, addend, z)
                : (transposes ? own->multtranspose : own->mult)(A, x, z);
}

static PetscErrorCode MultiplyOnHost(Mat A, bool transposes, Vec x, Vec addend, Vec z) {
  PAUSE_GATHERING();
  PetscFunctionBegin;
  PetscCall(VecBringHome(x));
  PetscCall(VecBringHome(addend));
  PetscCall(VecBringHome(z));
  PetscCall(MultiplyAsOwn(A, transposes, x, addend, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock multiplies by each block, which is diverted. It would take the parts of a plain Vec from
// its host array, so it is given nests.
static PetscErrorCode MultiplyNest(Mat A, bool transposes, Vec x, Vec addend, Vec z) {
  Vec in, out;
  PetscFunctionBegin;
  PetscCall(transposes ? MatNestGetWorkVecs(A, &out, &in) : MatNestGetWorkVecs(A, &in, &out));
  PetscCall(GatheredNestUnflatten(x, in));
  PetscCall(addend ? GatheredNestUnflatten(addend, out) : VecGather(out));
  PetscCall(MultiplyAsOwn(A, transposes, in, addend ? out : NULL, out));
  PetscCall(GatheredNestFlatten(out, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyPlain(Mat A, bool transposes, Vec x, Vec addend, Vec z) {
  const bool was_gathered = ActiveGatheringOf(A) && (VecIsGathered(x) || VecIsGathered(z));
  const GatheredRows *rows = NULL;
  PetscFunctionBegin;
  if (BelongOnLeaders(A, x, addend, z)) PetscCall(MatGetGatheredRows(A, PART_WHOLE, &rows));
  PetscCall(rows ? GatheredRowsMultiply(rows, transposes, x, addend, z)
                 : MultiplyOnHost(A, transposes, x, addend, z));
  if (rows || !was_gathered) PetscFunctionReturn(PETSC_SUCCESS);
  GatheredWorkNoteHostStep((PetscObject)A);
  PetscCall(VecGather(x));
  PetscCall(VecGather(z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(Mat A, bool transposes, Vec x, Vec addend, Vec z) {
  if (!DivertedOf(A)->is_nest) return MultiplyPlain(A, transposes, x, addend, z);
  if (VecIsNest(x) && VecIsNest(z) && (!addend || VecIsNest(addend)))
    return MultiplyAsOwn(A, transposes, x, addend, z);
  return (BelongOnLeaders(A, x, addend, z) ? MultiplyNest : MultiplyOnHost)(A, transposes, x,
                                                                            addend, z);
}

static PetscErrorCode MatMult_Gathered(Mat A, Vec x, Vec z) {
  return Multiply(A, false, x, NULL, z);
}

static PetscErrorCode MatMultAdd_Gathered(Mat A, Vec x, Vec addend, Vec z) {
  return Multiply(A, false, x, addend, z);
}

static PetscErrorCode MatMultTranspose_Gathered(Mat A, Vec x, Vec z) {
  return Multiply(A, true, x, NULL, z);
}

static PetscErrorCode MatMultTransposeAdd_Gathered(Mat A, Vec x, Vec addend, Vec z) {
  return Multiply(A, true, x, addend, z);
}

typedef struct {
  const GatheredRows *blocks;
  PetscReal omega, shift;
} Sweeper;

// One sweep of the block diagonal matrix is that of every rank's own block.
static PetscErrorCode SweepBlocks(Sweeper sweeper, int type, PetscInt iterations,
                                  PetscInt local_iterations, Vec b, Vec x) {
  Mat twin = sweeper.blocks->twin;
  PetscFunctionBegin;
  PetscCall(VecGetTwin(b, OCL_READ, &b));
  PetscCall(VecGetTwin(x, type & SOR_ZERO_INITIAL_GUESS ? OCL_WRITE : OCL_READ_WRITE, &x));
  if (twin)
    PetscCall(twin->ops->sor(twin, b, sweeper.omega, (MatSORType)type, sweeper.shift, iterations,
                             local_iterations, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// As in stock, each rank sweeps its block with the others' latest values held fixed.
static PetscErrorCode SweepAcrossRanks(Mat A, Sweeper sweeper, MatSORType type, PetscInt iterations,
                                       PetscInt local_iterations, Vec b, Vec x) {
  const bool from_zero = type & SOR_ZERO_INITIAL_GUESS;
  const GatheredRows *coupling = NULL;
  SCRATCH_VEC(rest);
  PetscFunctionBegin;
  if (from_zero) PetscCall(SweepBlocks(sweeper, type, local_iterations, 1, b, x));
  if (iterations == from_zero) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetGatheredRows(A, PART_OFF_DIAGONAL, &coupling));
  PetscCheck(coupling, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "petsc-opencl: the matrix has too many entries to gather. Give -opencl_gather false");
  PetscCall(VecDuplicate(b, &rest));
  for (PetscInt i = from_zero; i < iterations; i++) {
    PetscCall(GatheredRowsMultiply(coupling, false, x, NULL, rest));
    PetscCall(VecAYPX(rest, -1, b));
    PetscCall(SweepBlocks(sweeper, type & SOR_LOCAL_SYMMETRIC_SWEEP, local_iterations, 1, rest, x));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSOR_Gathered(Mat A, Vec b, PetscReal omega, MatSORType type,
                                      PetscReal shift, PetscInt iterations,
                                      PetscInt local_iterations, Vec x) {
  Sweeper sweeper = {.omega = omega, .shift = shift};
  PetscFunctionBegin;
  if (MatIsPlainSparse(A) && !MatLeavesSORToStock(A, omega, type, shift) &&
      BelongOnLeaders(A, b, NULL, x) && (!MatIsMPI(A) || type & SOR_LOCAL_SYMMETRIC_SWEEP))
    PetscCall(MatGetGatheredRows(A, PART_DIAGONAL_BLOCKS, &sweeper.blocks));
  if (sweeper.blocks) {
    // The twin is AIJ with inodes, and so would take no notice of the local iterations.
    if (!MatIsMPI(A) && MatFormatOf(A) == MAT_FORMAT_BAIJ) iterations *= local_iterations;
    PetscCall(MatIsMPI(A) ? SweepAcrossRanks(A, sweeper, type, iterations, local_iterations, b, x)
                          : SweepBlocks(sweeper, type, iterations, local_iterations, b, x));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PAUSE_GATHERING();
  PetscCall(VecBringHome(b));
  PetscCall(VecBringHome(x));
  PetscCall(DivertedOf(A)->own.sor(A, b, omega, type, shift, iterations, local_iterations, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define EACH_OPERATION(f, ops, own)                                                                \
  f(ops, own, mult, MatMult_Gathered);                                                             \
  f(ops, own, multadd, MatMultAdd_Gathered);                                                       \
  f(ops, own, multtranspose, MatMultTranspose_Gathered);                                           \
  f(ops, own, multtransposeadd, MatMultTransposeAdd_Gathered);                                     \
  f(ops, own, sor, MatSOR_Gathered)

static void EndDiversion(PetscObject object) {
  Mat A = (Mat)object;
  Diverted *self = DivertedOf(A);
  if (!self) return; // PETSc has replaced the matrix's insides, with its operations
  EACH_OPERATION(UNDIVERT, A->ops, &self->own);
  self->is_diverted = false;
}

static PetscErrorCode DivertOperations(Mat A) {
  Diverted *self = DivertedOf(A);
  PetscBool is_nest;
  PetscFunctionBegin;
  if (!self) PetscCall(AttachmentCreate((PetscObject)A, diverted_key, sizeof *self, NULL, &self));
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATNEST, &is_nest));
  self->can_be_gathered = self->is_nest = is_nest;
  if (!is_nest) PetscCall(MatCanBeGathered(A, &self->can_be_gathered));
  PetscCall(DiversionBegin((PetscObject)A, EndDiversion));
  EACH_OPERATION(DIVERT, A->ops, &self->own);
  self->is_diverted = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DivertBlock(Mat block, PETSC_UNUSED void *context) {
  return MatDivert(block);
}

// Stock's products with a transpose or a Schur complement work through the blocks alone, and
// through a solver that diverts its parts.
PetscErrorCode MatDivert(Mat A) {
  const Diverted *self = A ? DivertedOf(A) : NULL;
  PetscBool only_passes_on;
  PetscFunctionBegin;
  if (!A || !ActiveGatheringOf(A) || (self && self->is_diverted))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &only_passes_on, MATTRANSPOSEVIRTUAL,
                                      MATSCHURCOMPLEMENT, ""));
  PetscCall(MatForEachChild(A, DivertBlock, NULL, NULL));
  if (!only_passes_on) PetscCall(DivertOperations(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
