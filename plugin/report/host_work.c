#include "plugin/report/host_work.h"

#include "plugin/petsc/compat.h"
#include "plugin/petsc/symbols.h"
#include "plugin/report/timeline.h"

#include <ctype.h>
#include <execinfo.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPERATIONS = 128, MAX_FRAMES = 16 };

static bool is_recording;
static HostWork works[MAX_OPERATIONS];
static size_t work_count;

// One clock, which runs for the object taken last, so that no time is counted twice.
static struct {
  HostWork *work;
  const void *object;
  double start;
} running;

// Functions that only hand out arrays say nothing of why.
static bool NamesAnOperation(const char *name) {
  return name && isupper((unsigned char)*name) && !strstr(name, "GetArray") &&
         !strstr(name, "GetLocalVector") && strncmp(name, "Petsc", strlen("Petsc")) != 0;
}

static void FindOperation(char *operation, size_t size) {
  void *frames[MAX_FRAMES];
  const int depth = backtrace(frames, MAX_FRAMES);
  for (int i = 0; i < depth; i++) {
    const char *name = PetscsNameAt(frames[i]);
    if (!NamesAnOperation(name)) continue;
    (void)snprintf(operation, size, "%.*s", (int)strcspn(name, "_"), name);
    return;
  }
  (void)snprintf(operation, size, "the program");
}

void HostWorkEnd(const void *object) {
  if (!running.work || running.object != object) return;
  running.work->seconds += TimelineHostSeconds() - running.start;
  running.work = NULL;
}

static void Begin(const void *object, HostWork seen, size_t length) {
  HostWorkEnd(running.object);
  size_t i = 0;
  while (i < work_count &&
         (works[i].reason != seen.reason || strcmp(works[i].operation, seen.operation) != 0))
    i++;
  if (i == MAX_OPERATIONS) return;
  if (i == work_count) works[work_count++] = seen;
  works[i].count++;
  works[i].bytes += length * sizeof(PetscScalar);
  running.work = &works[i];
  running.object = object;
  running.start = TimelineHostSeconds();
}

void HostWorkRecord(bool records) {
  is_recording = records;
}

void HostWorkBegin(const void *object, HostReason reason, size_t length) {
  if (!is_recording || length == 0) return;
  HostWork seen = {.reason = reason};
  if (reason == HOST_STOCK_VECTOR) TimelineNoteStockVector();
  FindOperation(seen.operation, sizeof seen.operation);
  Begin(object, seen, length);
}

void HostWorkBeginOnMatrix(const void *matrix, const char operation[]) {
  if (!is_recording) return;
  HostWork seen = {.reason = HOST_MATRIX};
  (void)snprintf(seen.operation, sizeof seen.operation, "%s", operation);
  Begin(matrix, seen, 0);
}

static int CostliestFirst(const void *a, const void *b) {
  const double left = ((const HostWork *)a)->seconds, right = ((const HostWork *)b)->seconds;
  return (left < right) - (left > right);
}

const HostWork *HostWorkList(size_t *count) {
  running.work = NULL;
  qsort(works, work_count, sizeof *works, CostliestFirst);
  *count = work_count;
  return works;
}

void HostWorkClear(void) {
  running.work = NULL;
  work_count = 0;
}
