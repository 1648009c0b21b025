// The arithmetic of gathered Vecs. The leaders do it, and followers only receive the reductions.
#ifndef PETSCOPENCL_GATHER_VEC_OPERATIONS_H
#define PETSCOPENCL_GATHER_VEC_OPERATIONS_H

#include "plugin/petsc/vec_internals.h"

// Puts that arithmetic in a Vec's table of operations.
void VecInstallGatheredArithmetic(VecOps ops);

#endif
