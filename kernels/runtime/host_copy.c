#include "kernels/runtime/host_copy.h"

#include "kernels/runtime/runtime.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

enum { MAX_THREADS = 4, MIN_BYTES_PER_THREAD = 1 << 20 };

typedef struct {
  int32_t *to;
  const void *from;
  size_t begin, end; // in words of `to`
  bool narrows;
} share;

static void *copy_share(void *argument) {
  const share *own = argument;
  if (own->narrows)
    for (size_t i = own->begin; i < own->end; i++)
      own->to[i] = (int32_t)((const int64_t *)own->from)[i];
  else
    memcpy(own->to + own->begin, (const int32_t *)own->from + own->begin,
           (own->end - own->begin) * sizeof *own->to);
  return NULL;
}

// No more than the cores that the launcher bound this rank to.
static size_t threads_for(size_t bytes) {
  const size_t wanted = ocl_min(MAX_THREADS, bytes / MIN_BYTES_PER_THREAD);
  cpu_set_t cores;
  if (wanted <= 1 || sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return ocl_min(wanted, (size_t)CPU_COUNT(&cores));
}

void ocl_host_copy(void *to, const void *from, size_t bytes, bool narrows) {
  const size_t count = threads_for(bytes), words = bytes / sizeof(int32_t);
  share shares[MAX_THREADS];
  pthread_t threads[MAX_THREADS];
  bool is_threaded[MAX_THREADS];
  for (size_t i = 0; i < count; i++) {
    shares[i] = (share){to, from, words * i / count, words * (i + 1) / count, narrows};
    is_threaded[i] = i > 0 && pthread_create(&threads[i], NULL, copy_share, &shares[i]) == 0;
  }
  for (size_t i = 0; i < count; i++) {
    if (is_threaded[i])
      pthread_join(threads[i], NULL);
    else
      copy_share(&shares[i]);
  }
}
