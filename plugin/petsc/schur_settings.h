// The settings of a PCFIELDSPLIT's Schur factorization, which PETSc has no function to read.
//
// Each setter only stores its argument in the PC's private structure, so a call on a dummy shows
// where. Checked against src/ksp/pc/impls/fieldsplit/fieldsplit.c of PETSc 3.18, 3.23 and 3.25.
#ifndef PETSCOPENCL_PETSC_SCHUR_SETTINGS_H
#define PETSCOPENCL_PETSC_SCHUR_SETTINGS_H

#include "plugin/petsc/compat.h"

#include <petscksp.h>

typedef struct {
  PCFieldSplitSchurFactType factorization;
  PetscScalar scale;
  bool reuses_solved_columns; // stock keeps the inverse of A times B from an explicit complement
} SchurSettings;

// Collective. The PC must be set up, with a Schur complement.
PetscErrorCode PCGetSchurSettings(PC pc, SchurSettings *settings);

#endif
