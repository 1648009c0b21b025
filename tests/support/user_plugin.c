// Stands for a library of the user's own that PETSc loads.
#include <stdio.h>

int PetscDLLibraryRegister_user_plugin(void) {
  return puts("the user's plugin is loaded") < 0;
}
