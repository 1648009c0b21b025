#include "plugin/residency/ranges.h"

// MatSetValues() and VecSetValues() open and close a range at every call, so the latest few lie in
// an array that needs no allocation. Each thread has its own, because some programs assemble from
// several threads at once. A range moves to the lists when newer ones push it out.
enum { RECENT_RANGES = 4 };

typedef struct {
  int count;
  HostRange ranges[RECENT_RANGES]; // the latest last
} Recent;

// In a shared library each use of the variable is a call, and compilers repeat it unless the
// address is hidden from them.
static inline Recent *OwnRecent(void) {
  static _Thread_local Recent recent;
  Recent *volatile address = &recent;
  return address;
}

// Equal ranges share a node, so that a program which never restores its arrays makes no long list.
typedef struct Node {
  HostRange range;
  size_t repeats;
  struct Node *next;
} Node;

enum { OF_VECTORS, OF_MATRICES, LISTS };
static Node *lists[LISTS]; // the latest first

static void Close(HostRange *range) {
  if (!range->vector.array) return;
  ocl_host_close(range->vector, range->access);
  ocl_vector_release(&range->vector);
}

static bool AreEqual(const HostRange *a, const HostRange *b) {
  return a->holder == b->holder && a->use == b->use && a->begin == b->begin &&
         a->length == b->length && a->vector.array == b->vector.array && a->access == b->access;
}

static PetscErrorCode AddToList(HostRange *range) {
  Node **list = &lists[range->vector.array ? OF_VECTORS : OF_MATRICES], *node = *list;
  PetscFunctionBegin;
  while (node && !AreEqual(&node->range, range)) node = node->next;
  if (node) {
    node->repeats++;
    Close(range);
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(PetscNew(&node));
  *node = (Node){.range = *range, .next = *list};
  *list = node;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The first step, which is usually the only one, stands apart from the loop and its memmove().
static void RemoveRecent(Recent *own, int place) {
  own->count--;
  if (place < own->count) own->ranges[place] = own->ranges[place + 1];
  for (int i = place + 1; i < own->count; i++) own->ranges[i] = own->ranges[i + 1];
}

static PetscErrorCode RetireOldest(Recent *own) {
  const PetscErrorCode outcome = AddToList(&own->ranges[0]);
  if (!outcome) RemoveRecent(own, 0);
  return outcome;
}

PetscErrorCode HostRangeAdd(const HostRange *range) {
  Recent *own = OwnRecent();
  const PetscErrorCode outcome = own->count == RECENT_RANGES ? RetireOldest(own) : PETSC_SUCCESS;
  if (!outcome) own->ranges[own->count++] = *range;
  return outcome;
}

// Where a range is recorded: at a place among the recent ones, or behind a link of a list.
typedef struct {
  HostRange *range;
  Node **link;
} Record;

typedef bool RangeTest(const HostRange *range, const HostRange *wanted);

static inline Record Find(RangeTest *test, HostRange wanted, int first_list) {
  Recent *own = OwnRecent();
  for (int i = own->count - 1; i >= 0; i--)
    if (test(&own->ranges[i], &wanted)) return (Record){.range = &own->ranges[i]};
  for (int list = first_list; list < LISTS; list++)
    for (Node **link = &lists[list]; *link; link = &(*link)->next)
      if (test(&(*link)->range, &wanted)) return (Record){.range = &(*link)->range, .link = link};
  return (Record){0};
}

static PetscErrorCode End(Record record) {
  if (!record.link) {
    Recent *own = OwnRecent();
    Close(record.range);
    RemoveRecent(own, (int)(record.range - own->ranges));
    return PETSC_SUCCESS;
  }
  Node *node = *record.link;
  if (node->repeats > 0) {
    node->repeats--;
    return PETSC_SUCCESS;
  }
  *record.link = node->next;
  Close(&node->range);
  return PetscFree(node);
}

static bool HasHolder(const HostRange *range, const HostRange *wanted) {
  return range->holder == wanted->holder;
}

static bool HasHolderAndUse(const HostRange *range, const HostRange *wanted) {
  return HasHolder(range, wanted) && range->use == wanted->use;
}

static bool IsExactly(const HostRange *range, const HostRange *wanted) {
  return HasHolderAndUse(range, wanted) && range->begin == wanted->begin;
}

// Callers often give back a pointer that they have advanced, or none at all.
PetscErrorCode HostRangeEnd(PetscObjectId holder, RangeUse use, const void *hint, bool *ended) {
  const HostRange wanted = {.holder = holder, .use = use, .begin = hint};
  Record record = hint ? Find(IsExactly, wanted, OF_VECTORS) : (Record){0};
  if (!record.range) record = Find(HasHolderAndUse, wanted, OF_VECTORS);
  if (ended) *ended = record.range != NULL;
  return record.range ? End(record) : PETSC_SUCCESS;
}

// Writing the fields in place, and taking the latest range back, spare several copies of a range.
PetscErrorCode HostRangeLendValues(PetscObjectId holder, const PetscScalar values[], size_t count) {
  Recent *own = OwnRecent();
  const PetscErrorCode outcome = own->count == RECENT_RANGES ? RetireOldest(own) : PETSC_SUCCESS;
  if (outcome) return outcome;
  HostRange *range = &own->ranges[own->count++];
  range->holder = holder;
  range->use = RANGE_LENT_TO_WRITE;
  range->begin = values;
  range->length = count;
  range->vector = (ocl_vector){0};
  range->access = OCL_READ_WRITE;
  return PETSC_SUCCESS;
}

PetscErrorCode HostRangeRestoreValues(PetscObjectId holder, const PetscScalar values[]) {
  Recent *own = OwnRecent();
  for (int place = own->count - 1; place >= 0; place--) {
    const HostRange *range = &own->ranges[place];
    if (range->holder != holder || range->use != RANGE_LENT_TO_WRITE || range->begin != values)
      continue;
    RemoveRecent(own, place);
    return PETSC_SUCCESS;
  }
  return HostRangeEnd(holder, RANGE_LENT_TO_WRITE, values, NULL);
}

PetscErrorCode HostRangesEndAll(PetscObjectId holder) {
  const HostRange wanted = {.holder = holder};
  PetscFunctionBegin;
  for (Record record; (record = Find(HasHolder, wanted, OF_VECTORS)).range;) {
    if (record.link) (*record.link)->repeats = 0;
    PetscCall(End(record));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const HostRange *HostRangeOf(PetscObjectId holder, RangeUse use) {
  return Find(HasHolderAndUse, (HostRange){.holder = holder, .use = use}, OF_VECTORS).range;
}

static bool Overlaps(const HostRange *range, const HostRange *wanted) {
  const uintptr_t a = (uintptr_t)range->begin, b = (uintptr_t)wanted->begin;
  return a < b + wanted->length * sizeof(PetscScalar) &&
         b < a + range->length * sizeof(PetscScalar);
}

static bool OverlapsWritable(const HostRange *range, const HostRange *wanted) {
  return range->access & OCL_WRITE && Overlaps(range, wanted);
}

static bool OverlapsInMatrix(const HostRange *range, const HostRange *wanted) {
  return !range->vector.array && Overlaps(range, wanted);
}

const HostRange *HostRangeAt(const PetscScalar *address) {
  const HostRange wanted = {.begin = address, .length = 1};
  const HostRange *writable = Find(OverlapsWritable, wanted, OF_VECTORS).range;
  return writable ? writable : Find(Overlaps, wanted, OF_VECTORS).range;
}

bool HostRangesExpose(const PetscScalar values[], size_t count) {
  return Find(OverlapsInMatrix, (HostRange){.begin = values, .length = count}, OF_MATRICES).range;
}

bool HostRangesExist(void) {
  return OwnRecent()->count > 0 || lists[OF_VECTORS] || lists[OF_MATRICES];
}
