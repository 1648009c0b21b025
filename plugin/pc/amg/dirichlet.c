#include "plugin/pc/amg/dirichlet.h"

#include "kernels/runtime/hash.h"
#include "plugin/petsc/attachment.h"
#include "plugin/vec/create.h"

static const char rows_key[] = "petsc-opencl Dirichlet rows";

typedef struct {
  PetscObjectId matrix;
  PetscObjectState state;
  // The first is 0 in those rows and 1 elsewhere. The second is their inverse diagonal and 0
  // elsewhere.
  Vec kept, inverse;
  PetscInt count; // on all ranks
  bool started_from_zero;
} DirichletRows;

static PetscErrorCode RowsClear(DirichletRows *self) {
  PetscFunctionBegin;
  PetscCall(VecDestroy(&self->kept));
  PetscCall(VecDestroy(&self->inverse));
  PetscFunctionReturn(PETSC_SUCCESS);
}
ATTACHMENT_DESTRUCTOR(DestroyRows, RowsClear)

PetscErrorCode KSPNeedsSymmetry(KSP ksp, bool *needs) {
  PetscBool matches;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp, &matches, KSPCG, KSPPIPECG, KSPGROPPCG,
                                      KSPCR, KSPPIPECR, KSPMINRES, KSPSYMMLQ, ""));
  *needs = matches;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscReal ProbeAt(PetscInt row) {
  return 1 + (PetscReal)(ocl_hash(OCL_HASH_SEED, &row, sizeof row) % 4099) / 4099;
}

// A product shows the rows for any type of matrix: they give their diagonal entry times the probe,
// exactly, as adding zeros does not round.
static PetscErrorCode FindRows(Mat A, Vec model, DirichletRows *self) {
  PetscScalar *products, *entries;
  PetscInt first, end;
  PetscFunctionBegin;
  PetscCall(VecDestroy(&self->kept));
  PetscCall(VecDestroy(&self->inverse));
  PetscCall(VecDuplicate(model, &self->kept));
  PetscCall(VecDuplicate(model, &self->inverse));
  PetscCall(VecGetOwnershipRange(model, &first, &end));
  PetscCall(VecGetArrayWrite(self->inverse, &entries));
  for (PetscInt row = first; row < end; row++) entries[row - first] = ProbeAt(row);
  PetscCall(VecRestoreArrayWrite(self->inverse, &entries));
  PetscCall(MatMult(A, self->inverse, self->kept));
  PetscCall(MatGetDiagonal(A, self->inverse));
  PetscCall(VecGetArray(self->kept, &products));
  PetscCall(VecGetArray(self->inverse, &entries));
  self->count = 0;
  for (PetscInt i = 0; i < end - first; i++) {
    const bool is_fixed = entries[i] != 0 && products[i] == entries[i] * ProbeAt(first + i);
    products[i] = !is_fixed;
    entries[i] = is_fixed ? 1 / entries[i] : 0;
    self->count += is_fixed;
  }
  PetscCall(VecRestoreArray(self->inverse, &entries));
  PetscCall(VecRestoreArray(self->kept, &products));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &self->count, 1, MPIU_INT, MPI_SUM,
                             PetscObjectComm((PetscObject)A)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DirichletGuessBegin(KSP ksp, Vec b, Vec x) {
  const PetscObject A = (PetscObject)ksp->pc->mat;
  PetscBool has_diagonal;
  DirichletRows *self;
  SCRATCH_VEC(fixed);
  PetscFunctionBegin;
  PetscCall(MatHasOperation((Mat)A, MATOP_GET_DIAGONAL, &has_diagonal));
  if (!has_diagonal || ksp->transpose_solve) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AttachmentGet((PetscObject)ksp, rows_key, &self));
  if (!self)
    PetscCall(AttachmentCreate((PetscObject)ksp, rows_key, sizeof *self, DestroyRows, &self));
  if (self->matrix != A->id || self->state != A->state) PetscCall(FindRows((Mat)A, x, self));
  self->matrix = A->id;
  self->state = A->state;
  if (!self->count) PetscFunctionReturn(PETSC_SUCCESS);
  // A solve that has ended in an error has had no postsolve, and has left the KSP's setting
  // changed.
  self->started_from_zero = self->started_from_zero || ksp->guess_zero;
  PetscCall(self->started_from_zero ? VecSet(x, 0) : VecPointwiseMult(x, x, self->kept));
  PetscCall(VecDuplicate(x, &fixed));
  PetscCall(VecPointwiseMult(fixed, b, self->inverse));
  PetscCall(VecAXPY(x, 1, fixed));
  ksp->guess_zero = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DirichletGuessEnd(KSP ksp) {
  DirichletRows *self;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)ksp, rows_key, &self));
  if (self && self->started_from_zero) ksp->guess_zero = PETSC_TRUE;
  if (self) self->started_from_zero = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}
