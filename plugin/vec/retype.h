// VecSetType() destroys what a Vec holds before it calls the new type's creator. This saves what
// can be saved, and says so where something is lost.
#ifndef PETSCOPENCL_VEC_RETYPE_H
#define PETSCOPENCL_VEC_RETYPE_H

#include "plugin/vec/state.h"

// As a Vec that owns its array is destroyed, and after one of ours is created.
PetscErrorCode VecRetypePark(Vec v);
PetscErrorCode VecRetypeUnpark(Vec v);

// Before one is created. A Vec that was ghosted is made a stock ghosted Vec again instead.
PetscErrorCode VecRetypeFromStock(Vec v, bool *stays_stock);

PetscErrorCode VecRetypeFinalize(void);

#endif
