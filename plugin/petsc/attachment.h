// Private data that lives and dies with a PETSc object, in a PetscContainer. The data stays
// the object's, and nothing here is collective.
//
// PETSc copies what is composed with a Vec to its duplicates. MatHeaderMerge() may leave a Mat with
// what was composed with its former insides, so data that describes those must hold their id.
#ifndef PETSCOPENCL_PETSC_ATTACHMENT_H
#define PETSCOPENCL_PETSC_ATTACHMENT_H

#include "plugin/petsc/compat.h"

// Declares `name` as the destructor of an attachment. It calls `release` on the data, for what that
// holds, and then frees the data itself.
#define ATTACHMENT_DESTRUCTOR(name, release)                                                       \
  static PetscErrorCode name##AndFree(void *data) {                                                \
    const PetscErrorCode of_release = release(data), of_free = PetscFree(data);                    \
    return of_release ? of_release : of_free;                                                      \
  }                                                                                                \
  COMPAT_DESTRUCTOR(name, name##AndFree)

// Allocates `bytes` of zeros, which replace what the object held under that name, and sets the
// pointer at `data` to them. `destroy` frees the data, as one from ATTACHMENT_DESTRUCTOR() does. It
// may be NULL for data that holds nothing.
PetscErrorCode AttachmentCreate(PetscObject object, const char name[], size_t bytes,
                                CompatDestructor *destroy, void *data);

// Sets the pointer at `data` to what the object holds under that name, or to NULL.
PetscErrorCode AttachmentGet(PetscObject object, const char name[], void *data);

// Does the same, but first calls AttachmentCreate() if the object holds nothing under that name.
PetscErrorCode AttachmentGetOrCreate(PetscObject object, const char name[], size_t bytes,
                                     CompatDestructor *destroy, void *data);

// Returns what a valid PETSc object holds under that name, or NULL, as the look-up cannot fail.
void *AttachmentOf(void *object, const char name[]);

// Destroys what the object holds under that name, if anything.
PetscErrorCode AttachmentDrop(PetscObject object, const char name[]);

// Sets or clears a flag, which is an attachment without data.
PetscErrorCode AttachmentSetFlag(PetscObject object, const char name[], bool is_set);

// Reads a flag. One that was never set is false.
PetscErrorCode AttachmentGetFlag(PetscObject object, const char name[], bool *is_set);

#endif
