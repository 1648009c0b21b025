#include "plugin/petsc/composed_hooks.h"

#include <string.h>

PetscErrorCode ComposeHooks(PetscObject object, size_t count, const ComposedHook hooks[]) {
  PetscFunctionBegin;
  for (const ComposedHook *row = hooks; row < hooks + count; row++) {
    AnyFunction *found, *stock;
    PetscCall(PetscObjectQueryFunction(object, row->name, &found));
    memcpy((void *)&stock, row->stock, sizeof stock);
    if (!found || (stock && found != stock)) continue;
    memcpy(row->stock, (void *)&found, sizeof found);
    PetscCall(PetscObjectComposeFunction(object, row->name, row->hook));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
