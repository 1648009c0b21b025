#ifndef PETSCOPENCL_WARN_H
#define PETSCOPENCL_WARN_H

#include "plugin/petsc/compat.h"

// One line on stderr, from the first rank of the job.
PetscErrorCode PluginWarn(const char message[]);

#endif
