// What most of the plugin needs of the Vec types.
#ifndef PETSCOPENCL_VEC_H
#define PETSCOPENCL_VEC_H

#include "plugin/vec/create.h"
#include "plugin/vec/operand.h"
#include "plugin/vec/state.h"

#endif
