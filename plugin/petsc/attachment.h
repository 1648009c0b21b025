// Private data that lives and dies with a PETSc object, in a PetscContainer.
//
// PETSc copies what is composed with a Vec to its duplicates. MatHeaderMerge() may leave a Mat with
// what was composed with its former insides, so data that describes those must hold their id.
#ifndef PETSCOPENCL_PETSC_ATTACHMENT_H
#define PETSCOPENCL_PETSC_ATTACHMENT_H

#include "plugin/petsc/compat.h"

// Allocates `bytes` of zeros, which replace what the object held under that name, and sets the
// pointer at `data` to them. `destroy` comes from COMPAT_DESTRUCTOR(), and must free the data too.
// If it is NULL, the data is only freed.
PetscErrorCode AttachmentCreate(PetscObject object, const char name[], size_t bytes,
                                CompatDestructor *destroy, void *data);

// Sets the pointer at `data` to what the object holds under that name, or to NULL.
PetscErrorCode AttachmentGet(PetscObject object, const char name[], void *data);

// Destroys what the object holds under that name, if anything.
PetscErrorCode AttachmentDrop(PetscObject object, const char name[]);

// Sets or clears a flag, which is an attachment without data.
PetscErrorCode AttachmentSetFlag(PetscObject object, const char name[], bool is_set);

// Reads a flag. One that was never set is false.
PetscErrorCode AttachmentGetFlag(PetscObject object, const char name[], bool *is_set);

#endif
