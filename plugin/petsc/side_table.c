#include "plugin/petsc/side_table.h"

#include <petsc/private/hashmap.h>

typedef void *Address;

// NOLINTNEXTLINE(clang-analyzer-*,bugprone-*,readability-*): PETSc's hash map, expanded here
PETSC_HASH_MAP(HMapAddress, Address, Address, PetscHashPointer, PetscHashEqual, NULL)

void *SideTableFind(const SideTable *table, const void *key) {
  Address value = NULL;
  if (table->map) (void)PetscHMapAddressGet(table->map, (Address)key, &value); // it cannot fail
  return value;
}

PetscErrorCode SideTableAdd(SideTable *table, const void *key, void *value) {
  PetscHMapAddress map = table->map;
  PetscFunctionBegin;
  if (!map) PetscCall(PetscHMapAddressCreate(&map));
  table->map = map;
  PetscCall(PetscHMapAddressSet(map, (Address)key, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SideTableRemove(SideTable *table, const void *key) {
  PetscHMapAddress map = table->map;
  PetscInt size = 0;
  PetscFunctionBegin;
  if (!map) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscHMapAddressDel(map, (Address)key));
  PetscCall(PetscHMapAddressGetSize(map, &size));
  if (size == 0) PetscCall(PetscHMapAddressDestroy(&map));
  table->map = map;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SideTableList(const SideTable *table, PetscInt *count, void **values[]) {
  PetscHMapAddress map = table->map;
  PetscInt written = 0;
  PetscFunctionBegin;
  *count = 0;
  *values = NULL;
  if (!map) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscHMapAddressGetSize(map, count));
  PetscCall(PetscMalloc1(*count, values));
  PetscCall(PetscHMapAddressGetVals(map, &written, *values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SideTableClear(SideTable *table) {
  PetscHMapAddress map = table->map;
  table->map = NULL;
  return PetscHMapAddressDestroy(&map);
}

PetscErrorCode SideTableTakeAll(SideTable *table, PetscInt *count, void **values[]) {
  const PetscErrorCode outcome = SideTableList(table, count, values);
  return outcome ? outcome : SideTableClear(table);
}
