// PCILU turns the shift `nonzero` into `inblocks` unless the matrix is named exactly seqaij. So
// ours goes by that name while such a preconditioner is set up.
#include "plugin/petscopencl.h"
#include "plugin/residency/placement.h"
#include "plugin/takeover/interpose.h"

#include <petsc/private/pcimpl.h>

static PetscErrorCode (*stock_set_up)(PC);

static PetscErrorCode PCSetUp_ILUWrapped(PC pc) {
  PetscObject matrix = (PetscObject)pc->pmat;
  MatFactorShiftType shift;
  MatSolverType package;
  PetscBool is_ours;
  PetscFunctionBegin;
  PetscCall(PCFactorGetShiftType(pc, &shift));
  PetscCall(PetscObjectTypeCompare(matrix, MATSEQAIJOPENCL, &is_ours));
  const bool renames = is_ours && shift == MAT_SHIFT_NONZERO;
  if (renames) {
    PetscCall(PCFactorGetMatSolverType(pc, &package));
    if (!package) PetscCall(PCFactorSetMatSolverType(pc, MATSOLVEROPENCL));
    PetscCall(PlacementDecide(pc->pmat));
    PetscCall(PetscObjectChangeTypeName(matrix, MATSEQAIJ));
  }
  const PetscErrorCode outcome = stock_set_up(pc);
  if (renames) PetscCall(PetscObjectChangeTypeName(matrix, MATSEQAIJOPENCL));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InterposeILU(PetscObject object) {
  PC pc = (PC)object;
  stock_set_up = pc->ops->setup;
  pc->ops->setup = PCSetUp_ILUWrapped;
  return PETSC_SUCCESS;
}
