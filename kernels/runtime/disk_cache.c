#include "kernels/runtime/disk_cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A file is a checksum, which the key seeds, followed by the binary.
typedef uint64_t checksum;

// 64-bit FNV-1a.
uint64_t ocl_hash(uint64_t seed, const void *data, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    seed = (seed ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
  return seed;
}

static bool name_file(char path[PATH_MAX], const char *directory, uint64_t key,
                      const char *suffix) {
  return snprintf(path, PATH_MAX, "%s/%016" PRIx64 ".%s", directory, key, suffix) < PATH_MAX;
}

// The file holds code that will run, so nobody else may have been able to write it.
static bool is_trusted(const struct stat *about) {
  return S_ISREG(about->st_mode) && about->st_uid == geteuid() &&
         !(about->st_mode & (S_IWGRP | S_IWOTH));
}

static unsigned char *read_binary(int file, uint64_t key, size_t *bytes) {
  struct stat about;
  checksum sum = 0;
  if (fstat(file, &about) != 0 || !is_trusted(&about) || about.st_size <= (off_t)sizeof sum ||
      read(file, &sum, sizeof sum) != (ssize_t)sizeof sum)
    return NULL;
  *bytes = (size_t)about.st_size - sizeof sum;
  unsigned char *binary = malloc(*bytes);
  if (binary && read(file, binary, *bytes) == (ssize_t)*bytes &&
      ocl_hash(key, binary, *bytes) == sum)
    return binary;
  free(binary);
  return NULL;
}

unsigned char *ocl_disk_cache_load(const char *directory, uint64_t key, size_t *bytes) {
  char path[PATH_MAX];
  if (!name_file(path, directory, key, "bin")) return NULL;
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return NULL;
  unsigned char *binary = read_binary(file, key, bytes);
  close(file);
  return binary;
}

static void make_parents(char *path) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
}

void ocl_disk_cache_store(const char *directory, uint64_t key, const unsigned char *binary,
                          size_t bytes) {
  char path[PATH_MAX], draft[PATH_MAX];
  if (!name_file(path, directory, key, "bin") || !name_file(draft, directory, key, "XXXXXX"))
    return;
  make_parents(path);
  const int file = mkostemp(draft, O_CLOEXEC);
  if (file < 0) return;
  const checksum sum = ocl_hash(key, binary, bytes);
  const bool written = write(file, &sum, sizeof sum) == (ssize_t)sizeof sum &&
                       write(file, binary, bytes) == (ssize_t)bytes;
  if (close(file) != 0 || !written || rename(draft, path) != 0) unlink(draft);
}
