// PETSc's MATHYPRE assembles COO entries through an AIJ matrix, whose insides it then rearranges.
// Older versions give that matrix no name to know it by, so takeover pauses while it is made.
#include "plugin/petsc/composed_hooks.h"
#include "plugin/residency/placement.h"
#include "plugin/takeover/interpose.h"

static PetscErrorCode (*stock_preallocate)(Mat, PetscCount, PetscInt[], PetscInt[]);

static PetscErrorCode MatSetPreallocationCOO_HypreWrapped(Mat A, PetscCount count, PetscInt rows[],
                                                          PetscInt columns[]) {
  PLACEMENT_SCOPE(PLACE_NOTHING_NEW);
  return stock_preallocate(A, count, rows, columns);
}

PetscErrorCode InterposeHypre(PetscObject object) {
  const ComposedHook hook = COMPOSED_HOOK("MatSetPreallocationCOO_C",
                                          MatSetPreallocationCOO_HypreWrapped, stock_preallocate);
  return ComposeHooks(object, 1, &hook);
}
