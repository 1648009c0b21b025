// PCJACOBI makes its diagonal in its first application, and renews it in each later set-up.
//
// Stock then looks for zeros in it by a loop on the host, which we do on the device instead. If the
// device fails, stock keeps the unfinished vector: it would apply that next time, and newer
// versions refuse to destroy it.
#include "plugin/petsc/solver_internals.h"
#include "plugin/residency/placement.h"
#include "plugin/takeover/interpose.h"
#include "plugin/vec/operations.h"

static struct _PCOps stock;

static PetscErrorCode DropDiagonalsAfter(PetscErrorCode outcome, PC pc) {
  if (outcome) PCJacobiDropDiagonals(pc);
  return outcome;
}

// The other kinds of diagonal come from the host anyway.
static PetscErrorCode FillsZerosOnDevice(PC pc, bool *fills) {
  PetscBool fixes, is_known, is_definite;
  PCJacobiType type;
  PetscFunctionBegin;
  PetscCall(PCJacobiGetType(pc, &type));
  PetscCall(PCJacobiGetFixDiagonal(pc, &fixes));
  PetscCall(MatIsSPDKnown(pc->pmat, &is_known, &is_definite));
  *fills = type == PC_JACOBI_DIAGONAL && fixes && !(is_known && is_definite) &&
           PlacementOf(pc->pmat).on_device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// With x and y, stock makes its first diagonal by way of an application.
static PetscErrorCode MakeDiagonal(PC pc, Vec x, Vec y) {
  PetscFunctionBegin;
  PetscCall(PCJacobiSetFixDiagonal(pc, PETSC_FALSE));
  const PetscErrorCode outcome = x ? stock.apply(pc, x, y) : stock.setup(pc);
  PetscCall(PCJacobiSetFixDiagonal(pc, PETSC_TRUE));
  PetscCall(outcome);
  PetscCall(VecFillZeros(PCJacobiPeekInverse(pc), 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_JacobiWrapped(PC pc) {
  bool fills = false;
  PetscFunctionBegin;
  if (PCJacobiPeekInverse(pc)) PetscCall(FillsZerosOnDevice(pc, &fills));
  PetscCall(DropDiagonalsAfter(fills ? MakeDiagonal(pc, NULL, NULL) : stock.setup(pc), pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_JacobiWrapped(PC pc, Vec x, Vec y) {
  bool fills = false;
  PetscFunctionBegin;
  if (!PCJacobiPeekInverse(pc)) PetscCall(FillsZerosOnDevice(pc, &fills));
  if (fills) PetscCall(DropDiagonalsAfter(MakeDiagonal(pc, x, y), pc));
  PetscCall(DropDiagonalsAfter(stock.apply(pc, x, y), pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApplySymmetric_JacobiWrapped(PC pc, Vec x, Vec y) {
  return DropDiagonalsAfter(stock.applysymmetricleft(pc, x, y), pc);
}

// A diagonal is its own transpose, and the same on either side.
PetscErrorCode InterposeJacobi(PetscObject object) {
  PC pc = (PC)object;
  stock = *pc->ops;
  pc->ops->setup = PCSetUp_JacobiWrapped;
  pc->ops->apply = pc->ops->applytranspose = PCApply_JacobiWrapped;
  pc->ops->applysymmetricleft = pc->ops->applysymmetricright = PCApplySymmetric_JacobiWrapped;
  return PETSC_SUCCESS;
}
