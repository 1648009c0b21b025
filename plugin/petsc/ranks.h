// Agreement among the ranks of an object.
#ifndef PETSCOPENCL_PETSC_RANKS_H
#define PETSCOPENCL_PETSC_RANKS_H

#include "plugin/petsc/compat.h"

// Collective. Makes `holds` true on all the ranks if it is on any.
static inline PetscErrorCode HoldsOnAnyRank(PetscObject object, bool *holds) {
  int any = *holds;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, PetscObjectComm(object)));
  *holds = any;
  PetscFunctionReturn(PETSC_SUCCESS);
}

#endif
