// PETSc gives no chance to set the prefix of a matrix that it creates and assembles in one call.
// The program's options, such as -mat_view, are not meant for one that we ask for.
#ifndef PETSCOPENCL_PETSC_HIDDEN_OPTIONS_H
#define PETSCOPENCL_PETSC_HIDDEN_OPTIONS_H

#include "plugin/petsc/compat.h"

// The clean-up of HIDE_OPTIONS().
static inline void OptionsShowAgain(PetscOptions *none) {
  if (*none) (void)PetscOptionsPop();
  (void)PetscOptionsDestroy(none);
}

// Puts an empty database in the place of the program's, until the end of the enclosing block.
#define HIDE_OPTIONS()                                                                             \
  __attribute__((cleanup(OptionsShowAgain))) PetscOptions no_options = NULL;                       \
  PetscCall(PetscOptionsCreate(&no_options));                                                      \
  PetscCall(PetscOptionsPush(no_options))

#endif
