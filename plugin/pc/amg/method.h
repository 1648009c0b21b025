// The methods among which amgopencl chooses, and how it judges them.
#ifndef PETSCOPENCL_AMG_METHOD_H
#define PETSCOPENCL_AMG_METHOD_H

#include "plugin/pc/amg/hierarchy.h"

typedef struct {
  bool is_unsmoothed;
  Smoother smoother;
  const char *name;
} Method;

// The methods, with the cheapest first. A Hermitian matrix always gets the first, with no trial.
enum { METHODS = 5 };
extern const Method amg_methods[METHODS];

// A method is good enough if its trial leaves this share of the residual.
#define GOOD_REDUCTION ((PetscReal)1e-4)

// Collective. Finds the share of the residual that a few iterations of GMRES leave, with the cycle
// of a PC that has just been built for A. It is PETSC_MAX_REAL if they break down.
PetscErrorCode MethodTry(PC pc, Mat A, PetscReal *reduction);

#endif
