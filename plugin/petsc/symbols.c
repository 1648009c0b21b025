#include "plugin/petsc/symbols.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdint.h>
#include <string.h>

enum { KNOWN_ADDRESSES = 509, NEAREST_CALLERS = 10 };

typedef struct {
  void *address;
  void *file; // where it is loaded
  bool is_in_petsc;
  const char *name;
} Symbol;

static Symbol LookUp(void *address) {
  Symbol symbol = {.address = address};
  Dl_info found;
  if (!dladdr(address, &found) || !found.dli_fname) return symbol;
  symbol.file = found.dli_fbase;
  const char *slash = strrchr(found.dli_fname, '/');
  symbol.is_in_petsc = strstr(slash ? slash : found.dli_fname, "libpetsc") != NULL;
  if (symbol.is_in_petsc) symbol.name = found.dli_sname;
  return symbol;
}

// dladdr() walks a library's whole symbol table, so its answers are kept, in the first free slot
// from the one that the address names.
static Symbol SymbolAt(void *address) {
  static Symbol known[KNOWN_ADDRESSES];
  enum { MOST_TRIES = 8 };
  size_t slot = (uintptr_t)address % KNOWN_ADDRESSES;
  for (int i = 1; i < MOST_TRIES && known[slot].address && known[slot].address != address; i++)
    slot = (slot + 1) % KNOWN_ADDRESSES;
  if (known[slot].address != address) known[slot] = LookUp(address);
  return known[slot];
}

const char *PetscsNameAt(void *address) {
  return address ? SymbolAt(address).name : NULL;
}

bool IsInPetsc(void *address) {
  return address && SymbolAt(address).is_in_petsc;
}

bool IsInPlugin(void *address) {
  return address && SymbolAt(address).file == SymbolAt((void *)LookUp).file;
}

bool IsHarmlessKSPCallback(void *function) {
  const char *name = PetscsNameAt(function);
  if (!name) return !function;
  return !strncmp(name, "KSP", strlen("KSP")) && !strstr(name, "Python") && !strstr(name, "SNES");
}

bool IsCalledFrom(const char name[]) {
  void *frames[NEAREST_CALLERS];
  const int depth = backtrace(frames, NEAREST_CALLERS);
  for (int i = 0; i < depth; i++) {
    const char *caller = PetscsNameAt(frames[i]);
    if (caller && !strcmp(caller, name)) return true;
  }
  return false;
}
