// Private data that lives and dies with a PETSc object.
#ifndef PETSCOPENCL_ATTACHMENT_H
#define PETSCOPENCL_ATTACHMENT_H

#include "plugin/petsc/compat.h"

typedef PetscErrorCode AttachmentDestroy(void *data);

// Replaces what the object held under that name. `destroy` must free `data` too; with
// none, the data stays the caller's.
PetscErrorCode AttachmentSet(PetscObject object, const char name[], void *data,
                             AttachmentDestroy *destroy);

// Sets the pointer at `data`, to NULL if there is none.
PetscErrorCode AttachmentGet(PetscObject object, const char name[], void *data);

PetscErrorCode AttachmentDrop(PetscObject object, const char name[]);

#endif
