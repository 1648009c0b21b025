// Refuses a PETSc whose structures differ from those that the plugin was built for.
//
// Checked against PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_ABI_H
#define PETSCOPENCL_ABI_H

#include "plugin/petsc/compat.h"

// Fails unless the PETSc that is running is like the one that we were built for. We reach into its
// structures, which change with the version and the configuration.
PetscErrorCode PluginCheckPetsc(void);

#endif
