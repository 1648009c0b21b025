// Our state for PETSc objects that have no field to spare, in one of PETSc's hash maps.
#ifndef PETSCOPENCL_PETSC_SIDE_TABLE_H
#define PETSCOPENCL_PETSC_SIDE_TABLE_H

#include "plugin/petsc/compat.h"

// All zeros is an empty table. It frees itself when it is emptied, because PETSc destroys some of
// its objects after it has finalized the packages.
typedef struct {
  void *map;
} SideTable;

// The value that is kept for an address, or NULL.
void *SideTableFind(const SideTable *table, const void *key);

// Keeps a value for an address. What the value points to stays the caller's.
PetscErrorCode SideTableAdd(SideTable *table, const void *key, void *value);

// Forgets an address, which need not be in the table.
PetscErrorCode SideTableRemove(SideTable *table, const void *key);

// Gives the table's values in no particular order. The caller frees the list.
PetscErrorCode SideTableList(const SideTable *table, PetscInt *count, void **values[]);

// Forgets every address.
PetscErrorCode SideTableClear(SideTable *table);

// Lists the values and empties the table. The caller frees the list.
PetscErrorCode SideTableTakeAll(SideTable *table, PetscInt *count, void **values[]);

// Whether the table keeps no address.
static inline bool SideTableIsEmpty(const SideTable *table) {
  return !table->map;
}

#endif
