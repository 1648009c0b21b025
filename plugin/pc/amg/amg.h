// -pc_type amgopencl: smoothed aggregation that the device sets up, in a stock PCMG.
#ifndef PETSCOPENCL_AMG_H
#define PETSCOPENCL_AMG_H

#include "plugin/petsc/compat.h"

#include <petscpc.h>

PetscErrorCode AMGRegister(void);

// The modes that a PC of that type would coarsen with, or NULL. They stay their owner's.
PetscErrorCode AMGGetNearNullSpace(PC pc, MatNullSpace *modes);

// Whether a set-up's error says that the matrix or the options do not suit, which all its ranks
// find.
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

AMGSummary AMGSummarize(PC pc);

// Gives another such PC all the settings that are not the matrix's.
PetscErrorCode AMGCopySettings(PC from, PC to);

#endif
