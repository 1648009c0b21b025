#include "kernels/runtime/last_run.h"

#include "kernels/runtime/background.h"
#include "kernels/runtime/disk_cache.h"
#include "kernels/runtime/hash.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_KEYS = 256 };

typedef struct {
  size_t count;
  uint64_t keys[MOST_KEYS];
} key_list;

static key_list last;

static bool is_off(void) {
  return !ocl.settings.builders || !ocl.settings.cache_directory || ocl_is_forked_child();
}

static uint64_t key_of_list(void) {
  char executable[PATH_MAX] = "";
  const ssize_t length = readlink("/proc/self/exe", executable, sizeof executable);
  return ocl_hash(ocl_cache_key("the last run"), executable, length > 0 ? (size_t)length : 0);
}

void ocl_last_run_preload(void) {
  size_t bytes = 0;
  last.count = 0;
  if (is_off()) return;
  unsigned char *stored = ocl_disk_cache_load(ocl.settings.cache_directory, key_of_list(), &bytes);
  if (!stored) return;
  last.count = ocl_min(bytes / sizeof *last.keys, MOST_KEYS);
  memcpy(last.keys, stored, last.count * sizeof *last.keys);
  free(stored);
  for (size_t i = 0; i < last.count; i++) ocl_background_request(last.keys[i], NULL, OCL_IF_CACHED);
}

static bool has_key(const key_list *list, uint64_t key) {
  for (size_t i = 0; i < list->count; i++)
    if (list->keys[i] == key) return true;
  return false;
}

// The ranks of a job share the list, and use slightly different programs. So that they do not all
// write it in every run, it keeps the keys that this rank did not use, unless they outnumber the
// others.
void ocl_last_run_store(void) {
  if (is_off()) return;
  key_list list;
  const size_t used = list.count = ocl_background_used_keys(list.keys, MOST_KEYS);
  for (size_t i = 0; i < last.count && list.count < MOST_KEYS; i++)
    if (!has_key(&list, last.keys[i])) list.keys[list.count++] = last.keys[i];
  if (list.count > 2 * used)
    list.count = used;
  else if (list.count == last.count)
    return;
  if (list.count)
    ocl_disk_cache_store(ocl.settings.cache_directory, key_of_list(),
                         (const unsigned char *)list.keys, list.count * sizeof *list.keys);
}
