// PCJACOBI makes its diagonal in its first application. If the device fails there, stock keeps the
// unfinished vector: it would apply that next time, and newer versions refuse to destroy it.
#include "plugin/takeover/interpose.h"

#include <petsc/private/pcimpl.h>

static struct _PCOps stock;

// Its data begins with the diagonal and the diagonal's root, which it makes again if they are
// absent.
static PetscErrorCode DropDiagonalsAfter(PetscErrorCode outcome, PC pc) {
  Vec *diagonals = pc->data;
  for (int i = 0; outcome && i < 2; i++) (void)VecDestroy(&diagonals[i]);
  return outcome;
}

static PetscErrorCode PCSetUp_Wrapped(PC pc) {
  return DropDiagonalsAfter(stock.setup(pc), pc);
}

#define WRAPPED(operation)                                                                         \
  static PetscErrorCode operation##_Wrapped(PC pc, Vec x, Vec y) {                                 \
    return DropDiagonalsAfter(stock.operation(pc, x, y), pc);                                      \
  }
WRAPPED(apply)
WRAPPED(applysymmetricleft)

// A diagonal is its own transpose, and the same on either side.
PetscErrorCode InterposeJacobi(PetscObject object) {
  PC pc = (PC)object;
  stock = *pc->ops;
  pc->ops->setup = PCSetUp_Wrapped;
  pc->ops->apply = pc->ops->applytranspose = apply_Wrapped;
  pc->ops->applysymmetricleft = pc->ops->applysymmetricright = applysymmetricleft_Wrapped;
  return PETSC_SUCCESS;
}
