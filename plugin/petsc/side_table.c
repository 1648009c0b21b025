#include "plugin/petsc/side_table.h"

#include <petsc/private/hashtable.h>

#define HashAddress(key) PetscHashPointer((void *)(key))
// NOLINTNEXTLINE(clang-analyzer-*): PETSc's hash table, expanded here
KHASH_INIT(Addresses, const void *, void *, 1, HashAddress, PetscHashEqual)

typedef khash_t(Addresses) Entries;

void *SideTableFind(const SideTable *table, const void *key) {
  const Entries *entries = table->entries;
  if (!entries) return NULL;
  const khiter_t place = kh_get(Addresses, entries, key);
  return place == kh_end(entries) ? NULL : kh_value(entries, place);
}

PetscErrorCode SideTableAdd(SideTable *table, const void *key, void *value) {
  int added = -1;
  PetscFunctionBegin;
  if (!table->entries) table->entries = kh_init(Addresses);
  Entries *entries = table->entries;
  const khiter_t place = entries ? kh_put(Addresses, entries, key, &added) : 0;
  PetscCheck(added >= 0, PETSC_COMM_SELF, PETSC_ERR_MEM, "Out of host memory");
  kh_value(entries, place) = value;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SideTableRemove(SideTable *table, const void *key) {
  Entries *entries = table->entries;
  if (!entries) return;
  kh_del(Addresses, entries, kh_get(Addresses, entries, key));
  if (kh_size(entries) > 0) return;
  kh_destroy(Addresses, entries);
  table->entries = NULL;
}
