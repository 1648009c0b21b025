#include "plugin/petsc/symbols.h"

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

enum { KNOWN_ADDRESSES = 509 };

static const char *LookUp(void *address) {
  Dl_info found;
  if (!dladdr(address, &found) || !found.dli_fname) return NULL;
  const char *slash = strrchr(found.dli_fname, '/');
  return strstr(slash ? slash : found.dli_fname, "libpetsc") ? found.dli_sname : NULL;
}

// dladdr() walks a library's whole symbol table, so its answers are kept.
const char *PetscsNameAt(void *address) {
  static struct {
    void *address;
    const char *name;
  } known[KNOWN_ADDRESSES];
  const size_t slot = (uintptr_t)address % KNOWN_ADDRESSES;
  if (known[slot].address != address) {
    known[slot].address = address;
    known[slot].name = LookUp(address);
  }
  return known[slot].name;
}
