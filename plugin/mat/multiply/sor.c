// MatSOR(). Whatever the device cannot do, such as meet a zero on the diagonal, is left to stock.
#include "plugin/mat/multiply/sor.h"

#include "kernels/factor/sor.h"

#include "plugin/mat/mat.h"
#include "plugin/mat/operations.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/gpu_columns.h"
#include "plugin/vec/vec.h"

static const char relaxation_key[] = "petsc-opencl SOR";

// What MatSOR() keeps: the vectors in an MPI matrix, and the rest in a sequential one.
typedef struct {
  ocl_sor sor;
  MatVersions versions;
  PetscInt nodes;                     // the inodes that the analysis takes as blocks, or 0
  PetscInt given_nodes, *given_sizes; // in the place of the inodes that stock would find
  bool is_good;                       // the diagonal could be inverted
  Vec work[2];
} Relaxation;

static PetscErrorCode (*stock_multiply_diagonal)(Mat, Vec, Vec);

static PetscErrorCode RelaxationClear(Relaxation *r) {
  PetscFunctionBegin;
  ocl_sor_release(&r->sor);
  PetscCall(PetscFree(r->given_sizes));
  for (int i = 0; i < 2; i++) PetscCall(VecDestroy(&r->work[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroyRelaxation, RelaxationClear)

static PetscErrorCode RelaxationOf(Mat A, Relaxation **r) {
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)A, relaxation_key, r));
  if (!*r)
    PetscCall(AttachmentCreate((PetscObject)A, relaxation_key, sizeof **r, DestroyRelaxation, r));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatDropRelaxation(Mat A) {
  return AttachmentDrop((PetscObject)A, relaxation_key);
}

PetscErrorCode MatTakeInodesForSOR(Mat A, PetscInt count, PetscInt *sizes[]) {
  Relaxation *r;
  PetscFunctionBegin;
  PetscCall(MatDropRelaxation(A));
  PetscCall(RelaxationOf(A, &r));
  r->given_nodes = count;
  r->given_sizes = *sizes;
  *sizes = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateNodes(Mat A, Relaxation *r) {
  SCRATCH_ARRAY(PetscInt, sizes);
  PetscInt nodes = r->given_nodes;
  PetscFunctionBegin;
  if (!nodes) PetscCall(MatCreateInodeSizes(A, &nodes, &sizes));
  PetscCallOpenCL(ocl_blocks_create((size_t)nodes, sizes ? sizes : r->given_sizes, sizeof *sizes, 0,
                                    &r->sor.blocks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Gives NULL if the device cannot do it. Stock takes rows with the same columns, its inodes, as
// blocks, unless it is given an omega or a shift.
static PetscErrorCode GetRelaxation(Mat A, PetscReal omega, PetscReal shift, Relaxation **result) {
  PetscInt nodes = 0;
  MatVersions versions;
  ocl_matrix *matrix;
  Relaxation *r;
  bool on_device = false;
  PetscFunctionBegin;
  *result = NULL;
  PetscCall(MatStreamsOnDevice(A, &on_device));
  if (!on_device) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatStoreGetDeviceBlock(A, &matrix, &versions));
  PetscCall(RelaxationOf(A, &r));
  nodes = r->given_nodes;
  if (!nodes) PetscCall(MatCreateInodeSizes(A, &nodes, NULL));
  if (omega != 1 || shift != 0) nodes = 0;
  if (r->versions.pattern != versions.pattern || r->nodes != nodes) {
    r->versions = (MatVersions){0};
    ocl_sor_release(&r->sor);
    if (nodes) PetscCall(CreateNodes(A, r));
    PetscCallOpenCL(ocl_sor_analyse(&r->sor, &matrix->csr));
    r->versions.pattern = versions.pattern;
    r->nodes = nodes;
  }
  if (!r->sor.triangles.is_usable) PetscFunctionReturn(PETSC_SUCCESS);
  if (r->versions.values != versions.values || r->sor.omega != omega || r->sor.shift != shift) {
    r->versions.values = 0;
    PetscCallOpenCL(ocl_sor_set_values(&r->sor, omega, shift, &r->is_good));
    r->versions.values = versions.values;
  }
  if (r->is_good) *result = r;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Mat A, const Relaxation *r, ocl_sor_task task, Vec b, Vec x) {
  SCOPED_OPERANDS(operands);
  PetscFunctionBegin;
  PetscCall(VecOperandGet(b, OCL_READ, A->rmap->n, &operands[0]));
  PetscCall(VecOperandGet(x, OCL_READ_WRITE, A->rmap->n, &operands[1]));
  PetscCallOpenCL(ocl_sor_run(&r->sor, task, operands[0].vector, operands[1].vector));
  PetscCall(VecOperandsRestore(2, operands));
  const size_t sweeps =
      task.kind == OCL_SOR_SWEEPS ? task.iterations * (task.forward + task.backward) : 1;
  PetscCall(LogDeviceFlops((PetscLogDouble)((2 * sweeps - task.starts_from_zero) *
                                            r->sor.triangles.split.csr->entries)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock's operation uses the diagonal blocks that stock's MatSOR() has kept. If the device has
// swept instead, there are none, so this must run there too.
static PetscErrorCode MatMultDiagonalBlock_SeqAIJOpenCL(Mat A, Vec b, Vec x) {
  Relaxation *r;
  PetscFunctionBegin;
  PetscCall(GetRelaxation(A, 1, 0, &r));
  PetscCall(r ? Run(A, r, (ocl_sor_task){.kind = OCL_SOR_APPLY_DIAGONAL}, b, x)
              : stock_multiply_diagonal(A, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_sor_task TaskOf(MatSORType type, PetscInt iterations) {
  return (ocl_sor_task){.kind = type == SOR_APPLY_UPPER ? OCL_SOR_APPLY_UPPER
                                : type & SOR_EISENSTAT  ? OCL_SOR_EISENSTAT
                                                        : OCL_SOR_SWEEPS,
                        .forward = type & (SOR_FORWARD_SWEEP | SOR_LOCAL_FORWARD_SWEEP),
                        .backward = type & (SOR_BACKWARD_SWEEP | SOR_LOCAL_BACKWARD_SWEEP),
                        .starts_from_zero = type & SOR_ZERO_INITIAL_GUESS,
                        .iterations = (size_t)iterations};
}

bool MatLeavesSORToStock(Mat A, PetscReal omega, MatSORType type, PetscReal shift) {
  return MatFormatOf(A) == MAT_FORMAT_BAIJ &&
         (A->rmap->bs == 1 || omega != 1 || shift != 0 ||
          type & (SOR_EISENSTAT | SOR_APPLY_UPPER | SOR_APPLY_LOWER));
}

static PetscErrorCode MatSOR_SeqOpenCL(Mat A, Vec b, PetscReal omega, MatSORType type,
                                       PetscReal shift, PetscInt iterations,
                                       PetscInt local_iterations, Vec x) {
  const MatFamily *family = MatFamilyOf(A);
  Relaxation *r = NULL;
  PetscFunctionBegin;
  if (!MatLeavesSORToStock(A, omega, type, shift)) PetscCall(GetRelaxation(A, omega, shift, &r));
  // With the inodes of AIJ, stock takes no notice of the local iterations.
  const bool has_inodes = r && r->nodes && !family->is_blocked;
  const ocl_sor_task task = TaskOf(type, has_inodes ? iterations : iterations * local_iterations);
  const bool does_nothing = task.kind == OCL_SOR_SWEEPS && !task.forward && !task.backward;
  if (!r || does_nothing || (r->nodes && task.kind == OCL_SOR_APPLY_UPPER)) {
    struct _MatOps stock;
    PetscCall(MatGetStockOperations(A, &stock));
    PetscCall(MatStoreGetHost(A, OCL_READ));
    PetscCall(stock.sor(A, b, omega, type, shift, iterations, local_iterations, x));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (A->ops->multdiagonalblock && A->ops->multdiagonalblock != MatMultDiagonalBlock_SeqAIJOpenCL) {
    stock_multiply_diagonal = A->ops->multdiagonalblock;
    A->ops->multdiagonalblock = MatMultDiagonalBlock_SeqAIJOpenCL;
  }
  PetscCall(Run(A, r, task, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Across ranks, each sweeps its diagonal block with the others' latest values held fixed.
typedef struct {
  Mat A, diagonal;
  PetscReal omega, shift;
  PetscInt local_iterations;
  Vec *work;
} Sweeper;

static PetscErrorCode SweepLocally(const Sweeper *s, int type, Vec b, Vec x) {
  return s->diagonal->ops->sor(s->diagonal, b, s->omega, (MatSORType)type, s->shift,
                               s->local_iterations, 1, x);
}

static PetscErrorCode MultiplyOffDiagonal(Mat A, Vec x, Vec y) {
  SCOPED_OPERANDS(operands);
  DistributedRows rows;
  PetscFunctionBegin;
  PetscCall(MatStoreGetDevice(A, OCL_READ, &rows));
  PetscCall(VecOperandGet(x, OCL_READ, A->cmap->n, &operands[0]));
  PetscCall(VecOperandGet(y, OCL_WRITE, A->rmap->n, &operands[1]));
  PetscCall(DistributedMultiply(rows, FORM_OFF_DIAGONAL, operands[0].vector, (ocl_vector){0},
                                operands[1].vector));
  PetscCall(VecOperandsRestore(2, operands));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Sweep(const Sweeper *s, MatSORType type, PetscInt iterations, Vec b, Vec x) {
  PetscFunctionBegin;
  for (PetscInt i = 0; i < iterations; i++) {
    if (i == 0 && type & SOR_ZERO_INITIAL_GUESS) {
      PetscCall(SweepLocally(s, type, b, x));
      continue;
    }
    PetscCall(MultiplyOffDiagonal(s->A, x, s->work[0]));
    PetscCall(VecAYPX(s->work[0], -1, b));
    PetscCall(SweepLocally(s, type & SOR_LOCAL_SYMMETRIC_SWEEP, s->work[0], x));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyEisenstat(const Sweeper *s, Vec b, Vec x) {
  Vec rest = s->work[0], other = s->work[1];
  PetscFunctionBegin;
  PetscCall(SweepLocally(s, SOR_ZERO_INITIAL_GUESS | SOR_LOCAL_BACKWARD_SWEEP, b, x));
  if (s->diagonal->ops->multdiagonalblock) {
    PetscCall(s->diagonal->ops->multdiagonalblock(s->diagonal, x, rest));
  } else {
    PetscCall(s->diagonal->ops->getdiagonal(s->diagonal, rest));
    PetscCall(VecPointwiseMult(rest, rest, x));
  }
  PetscCall(MultiplyOffDiagonal(s->A, x, other));
  PetscCall(VecAXPBYPCZ(rest, 1, 1, (s->omega - 2) / s->omega, b, other));
  PetscCall(SweepLocally(s, SOR_ZERO_INITIAL_GUESS | SOR_LOCAL_FORWARD_SWEEP, rest, other));
  PetscCall(VecAXPY(x, 1, other));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSOR_MPIOpenCL(Mat A, Vec b, PetscReal omega, MatSORType type,
                                       PetscReal shift, PetscInt iterations,
                                       PetscInt local_iterations, Vec x) {
  const MatFamily *family = MatFamilyOf(A);
  Sweeper s = {.A = A, .omega = omega, .shift = shift, .local_iterations = local_iterations};
  Relaxation *r;
  MatBlocks blocks;
  bool on_device = false;
  PetscFunctionBegin;
  PetscCall(MatStreamsOnDevice(A, &on_device));
  PetscCall(MatStoreUpdateBlocks(A));
  if (!on_device || !(type & (SOR_LOCAL_SYMMETRIC_SWEEP | SOR_EISENSTAT)) ||
      MatLeavesSORToStock(A, omega, type, shift)) {
    PetscCall(family->stock.sor(A, b, omega, type, shift, iterations, local_iterations, x));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(RelaxationOf(A, &r));
  PetscCall(MatGetBlocks(A, &blocks));
  s.diagonal = blocks.diagonal;
  s.work = r->work;
  for (int i = 0; i < 2; i++) {
    if (s.work[i] && s.work[i]->map != A->rmap) PetscCall(VecDestroy(&s.work[i]));
    if (!s.work[i]) PetscCall(VecCreateOnDevice(A->rmap, &s.work[i]));
  }
  PetscCall(type & SOR_LOCAL_SYMMETRIC_SWEEP ? Sweep(&s, type, iterations, b, x)
                                             : ApplyEisenstat(&s, b, x));
  A->factorerrortype = s.diagonal->factorerrortype;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatInstallSOR(MatFamily *family) {
  family->ours.sor = family->is_mpi ? MatSOR_MPIOpenCL : MatSOR_SeqOpenCL;
}
