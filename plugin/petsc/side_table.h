// Our state for PETSc objects that have no field to spare, found from an address.
#ifndef PETSCOPENCL_SIDE_TABLE_H
#define PETSCOPENCL_SIDE_TABLE_H

#include "plugin/petsc/compat.h"

// All zeros is an empty table. It frees itself when it is emptied, because PETSc destroys some of
// its objects after it has finalized the packages.
typedef struct {
  void *entries;
} SideTable;

// NULL if there is none.
void *SideTableFind(const SideTable *table, const void *key);
PetscErrorCode SideTableAdd(SideTable *table, const void *key, void *value);
void SideTableRemove(SideTable *table, const void *key);

#endif
