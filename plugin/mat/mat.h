// What the rest of the plugin needs of the Mat types.
#ifndef PETSCOPENCL_MAT_H
#define PETSCOPENCL_MAT_H

#include "plugin/compat.h"

PetscErrorCode MatOpenCLRegister(void);

#endif
