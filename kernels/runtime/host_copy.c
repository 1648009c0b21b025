#include "kernels/runtime/host_copy.h"

#include "kernels/runtime/queue.h"

#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_HELPERS = 7, MIN_BYTES_PER_THREAD = 1 << 19, HUGE_PAGE_BYTES = 2 << 20 };

typedef struct {
  void *to; // NULL tells a helper to stop
  const void *from;
  size_t begin, end; // in 32-bit words
  ocl_copy_kind kind;
} share;

// Helpers sleep between copies, as a new thread costs as much as copying a megabyte.
typedef struct {
  pthread_t thread;
  sem_t has_work, is_done;
  share work;
} helper;

static helper helpers[MAX_HELPERS];
static size_t helper_count;
static cpu_set_t lent_cores;

static void copy_share(const share *own) {
  const size_t begin = own->begin, end = own->end, bytes = (end - begin) * sizeof(int32_t);
  const int32_t *from = own->from;
  int32_t *to = own->to;
  switch (own->kind) {
  case OCL_COPY_PLAIN:
    memcpy(to + begin, from + begin, bytes);
    break;
  case OCL_COPY_NARROWING:
    for (size_t i = begin; i < end; i++) to[i] = (int32_t)((const int64_t *)own->from)[i];
    break;
  case OCL_COPY_WIDENING:
    for (size_t i = begin; i < end; i++) ((int64_t *)own->to)[i] = from[i];
    break;
  case OCL_COPY_ZEROS:
    memset(to + begin, 0, bytes);
  }
}

void ocl_host_copy_alone(void *to, const void *from, size_t bytes, ocl_copy_kind kind) {
  copy_share(&(share){.to = to, .from = from, .end = bytes / sizeof(int32_t), .kind = kind});
}

// Only a signal makes sem_wait() fail.
static void await(sem_t *semaphore) {
  while (sem_wait(semaphore) != 0) continue;
}

static void *help(void *argument) {
  helper *self = argument;
  if (CPU_COUNT(&lent_cores)) (void)sched_setaffinity(0, sizeof lent_cores, &lent_cores);
  for (await(&self->has_work); self->work.to; await(&self->has_work)) {
    copy_share(&self->work);
    sem_post(&self->is_done);
  }
  return NULL;
}

// A forked child has none of its parent's threads, so it starts its own when it needs them.
static void forget_helpers(void) {
  helper_count = 0;
}

static bool start_helper(helper *fresh) {
  static bool watches_fork;
  if (!watches_fork) watches_fork = pthread_atfork(NULL, NULL, forget_helpers) == 0;
  return watches_fork && sem_init(&fresh->has_work, 0, 0) == 0 &&
         sem_init(&fresh->is_done, 0, 0) == 0 &&
         pthread_create(&fresh->thread, NULL, help, fresh) == 0;
}

void ocl_host_copy_borrow_cores(const cpu_set_t *cores) {
  if (CPU_EQUAL(cores, &lent_cores)) return;
  ocl_host_copy_close();
  lent_cores = *cores;
}

// Returns how many helpers share a copy. With the caller, they are no more than the cores that this
// rank was bound to or has been lent.
static size_t enlist_helpers(size_t bytes) {
  size_t threads = ocl_min(1 + MAX_HELPERS, bytes / MIN_BYTES_PER_THREAD);
  cpu_set_t cores;
  if (threads <= 1 || sched_getaffinity(0, sizeof cores, &cores) != 0) return 0;
  CPU_OR(&cores, &cores, &lent_cores);
  threads = ocl_min(threads, (size_t)CPU_COUNT(&cores));
  while (helper_count + 1 < threads && start_helper(&helpers[helper_count])) helper_count++;
  return ocl_min(helper_count, threads - 1);
}

void ocl_host_copy(void *to, const void *from, size_t bytes, ocl_copy_kind kind) {
  if (bytes == 0) return;
  const size_t count = enlist_helpers(bytes), words = bytes / sizeof(int32_t);
  const size_t each = words / (count + 1);
  for (size_t i = 0; i < count; i++) {
    helpers[i].work =
        (share){.to = to, .from = from, .begin = i * each, .end = (i + 1) * each, .kind = kind};
    sem_post(&helpers[i].has_work);
  }
  copy_share(&(share){.to = to, .from = from, .begin = count * each, .end = words, .kind = kind});
  for (size_t i = 0; i < count; i++) await(&helpers[i].is_done);
}

// This is only advice to the system, so a refusal is no failure.
void ocl_host_expect_first_touch(void *memory, size_t bytes) {
  const size_t skipped = (HUGE_PAGE_BYTES - (uintptr_t)memory % HUGE_PAGE_BYTES) % HUGE_PAGE_BYTES;
  if (bytes >= skipped + HUGE_PAGE_BYTES)
    (void)madvise((char *)memory + skipped, (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                  MADV_HUGEPAGE);
}

void ocl_host_copy_close(void) {
  for (; helper_count > 0; helper_count--) {
    helper *last = &helpers[helper_count - 1];
    last->work.to = NULL;
    sem_post(&last->has_work);
    pthread_join(last->thread, NULL);
    sem_destroy(&last->has_work);
    sem_destroy(&last->is_done);
  }
}
