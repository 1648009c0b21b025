// VecSetType() destroys what a Vec holds before it calls the new type's creator. This saves what
// can be saved, and says so where something is lost.
#ifndef PETSCOPENCL_VEC_RETYPE_H
#define PETSCOPENCL_VEC_RETYPE_H

#include "plugin/vec/family.h"

// Called as a Vec that owns its array is destroyed. If it is only changing its type, this puts its
// values and operations aside.
PetscErrorCode VecRetypePark(Vec v);

// Called after a Vec of ours is created. It gets back what was put aside for it, if anything.
PetscErrorCode VecRetypeUnpark(Vec v);

// Collective. Called before a Vec of ours is created. One that was ghosted is made a stock ghosted
// Vec again instead, and `stays_stock` tells so.
PetscErrorCode VecRetypeFromStock(Vec v, bool *stays_stock);

// Frees any values that were put aside and never taken back. Not collective.
PetscErrorCode VecRetypeFinalize(void);

#endif
