// PCJACOBI makes its diagonal in its first application. If the device fails there, stock keeps the
// unfinished vector: it would apply that next time, and newer versions refuse to destroy it.
#include "plugin/petsc/solver_internals.h"
#include "plugin/takeover/interpose.h"

static struct _PCOps stock;

static PetscErrorCode DropDiagonalsAfter(PetscErrorCode outcome, PC pc) {
  if (outcome) PCJacobiDropDiagonals(pc);
  return outcome;
}

static PetscErrorCode PCSetUp_JacobiWrapped(PC pc) {
  return DropDiagonalsAfter(stock.setup(pc), pc);
}

static PetscErrorCode PCApply_JacobiWrapped(PC pc, Vec x, Vec y) {
  return DropDiagonalsAfter(stock.apply(pc, x, y), pc);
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
