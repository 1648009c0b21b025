#include "plugin/report/host_work.h"

#include "plugin/options.h"

#include <ctype.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPERATIONS = 128, MAX_FRAMES = 12, KNOWN_ADDRESSES = 509 };

static HostWork works[MAX_OPERATIONS];
static size_t work_count;

// dladdr() walks a library's whole symbol table, so its answers are kept.
static const char *ExportedName(void *address) {
  static struct {
    void *address;
    const char *name;
  } known[KNOWN_ADDRESSES];
  const size_t slot = (uintptr_t)address % KNOWN_ADDRESSES;
  if (known[slot].address != address) {
    Dl_info found;
    known[slot].address = address;
    known[slot].name = dladdr(address, &found) ? found.dli_sname : NULL;
  }
  return known[slot].name;
}

// PETSc's functions start with a capital. Those that only hand out arrays say nothing of why.
static bool NamesAnOperation(const char *name) {
  return name && isupper((unsigned char)*name) && !strstr(name, "GetArray") &&
         !strstr(name, "GetLocalVector") && strncmp(name, "Petsc", strlen("Petsc")) != 0;
}

static void FindOperation(char *operation, size_t size) {
  void *frames[MAX_FRAMES];
  const int depth = backtrace(frames, MAX_FRAMES);
  for (int i = 0; i < depth; i++) {
    const char *name = ExportedName(frames[i]);
    if (!NamesAnOperation(name)) continue;
    (void)snprintf(operation, size, "%.*s", (int)strcspn(name, "_"), name);
    return;
  }
  (void)snprintf(operation, size, "the program");
}

void HostWorkNote(HostReason reason, size_t bytes) {
  HostWork seen = {.reason = reason};
  if (!plugin_options.view || bytes == 0) return;
  FindOperation(seen.operation, sizeof seen.operation);
  size_t i = 0;
  while (i < work_count &&
         (works[i].reason != reason || strcmp(works[i].operation, seen.operation) != 0))
    i++;
  if (i == MAX_OPERATIONS) return;
  if (i == work_count) works[work_count++] = seen;
  works[i].count++;
  works[i].bytes += bytes;
}

static int MostBytesFirst(const void *a, const void *b) {
  const HostWork *left = a, *right = b;
  if (left->bytes != right->bytes) return left->bytes < right->bytes ? 1 : -1;
  return strcmp(left->operation, right->operation);
}

const HostWork *HostWorkList(size_t *count) {
  qsort(works, work_count, sizeof *works, MostBytesFirst);
  *count = work_count;
  return works;
}

void HostWorkClear(void) {
  work_count = 0;
}
