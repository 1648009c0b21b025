// -pc_type amgopencl: smoothed aggregation that the device sets up, in a stock PCMG.
#ifndef PETSCOPENCL_AMG_H
#define PETSCOPENCL_AMG_H

#include "plugin/petsc/compat.h"

#include <petscpc.h>

// Registers the PC type. Not collective.
PetscErrorCode AMGRegister(void);

// Gives the near null space that a PC of that type would coarsen with, or NULL: its matrix's, or
// else the one from PCSetCoordinates(). It is not referenced. Not collective.
PetscErrorCode AMGGetNearNullSpace(PC pc, MatNullSpace *modes);

// Whether an error of a set-up means that the matrix or the options do not suit amgopencl. All
// ranks raise such an error together.
static inline bool AMGIsRefusal(PetscErrorCode code) {
  return code == PETSC_ERR_ARG_WRONG || code == PETSC_ERR_ARG_SIZ || code == PETSC_ERR_SUP;
}

enum { MOST_LEVELS = 25 };

// What its latest set-up has found.
typedef struct {
  bool is_hermitian;
  PetscInt levels;
  struct {
    PetscInt rows;
    double entries;
  } of[MOST_LEVELS]; // the finest first
} AMGSummary;

// Gives that for a PC of that type. Not collective.
AMGSummary AMGSummarize(PC pc);

// Gives another PC of that type all the settings that do not depend on the matrix.
PetscErrorCode AMGCopySettings(PC from, PC to);

#endif
