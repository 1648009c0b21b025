#include "kernels/runtime/passes.h"

#include "kernels/runtime/disk_cache.h"
#include "kernels/runtime/hash.h"

#include <stdlib.h>

static uint64_t record_key(const char *source) {
  const char *texts[] = {"a record of a pass",
                         ocl.device.platform_name,
                         ocl.device.name,
                         ocl.device.driver,
                         ocl.settings.precision.is_double ? "double" : "single",
                         ocl.settings.precision.is_complex ? "complex" : "real",
                         source};
  return ocl_hash_texts(texts, sizeof texts / sizeof *texts);
}

void ocl_record_pass(const char *directory, const char *source, bool has_passed) {
  const unsigned char record = has_passed;
  if (directory) ocl_disk_cache_store(directory, record_key(source), &record, sizeof record);
}

bool ocl_has_passed(const char *source) {
  const char *directory = ocl.settings.cache_directory;
  size_t bytes = 0;
  unsigned char *record =
      directory ? ocl_disk_cache_load(directory, record_key(source), &bytes) : NULL;
  const bool has_passed = record && bytes == 1 && *record;
  free(record);
  return has_passed;
}
