// Tells the user's options from those that the program puts into PETSc's database itself. The
// program's come later and win, so advice to give such an option would be in vain.
#ifndef PETSCOPENCL_REPORT_USERS_OPTIONS_H
#define PETSCOPENCL_REPORT_USERS_OPTIONS_H

#include "plugin/petsc/compat.h"

// Records the options that the database holds at this point as the user's.
PetscErrorCode UsersOptionsRemember(void);

// Frees that record.
PetscErrorCode UsersOptionsForget(void);

// Whether the object's option, which is named without dash or prefix, has a value that the user did
// not give it.
bool OptionIsProgramsOwn(PetscObject object, const char name[]);

#endif
