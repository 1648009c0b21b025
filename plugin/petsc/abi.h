#ifndef PETSCOPENCL_ABI_H
#define PETSCOPENCL_ABI_H

#include "plugin/petsc/compat.h"

// Fails unless the PETSc that is running is like the one that we were built for. We reach into its
// structures, which change with the version and the configuration.
PetscErrorCode PluginCheckPetsc(void);

#endif
