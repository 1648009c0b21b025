#include "kernels/runtime/disk_cache.h"

#include "kernels/runtime/hash.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// A file is a checksum, which the key seeds, followed by the binary.
typedef uint64_t checksum;

// A name is a key and one of these, which no other program's file is likely to have.
#define ENTRY_ENDING ".petsc-opencl"
#define DRAFT_ENDING ".petsc-opencl-draft"

enum { KEY_DIGITS = 16, NAME_SIZE = KEY_DIGITS + sizeof DRAFT_ENDING, HOUR = 3600 };

static void name_file(char name[NAME_SIZE], uint64_t key, const char *ending) {
  (void)snprintf(name, NAME_SIZE, "%0*" PRIx64 "%s", KEY_DIGITS, key, ending);
}

static bool is_named(const char *name, const char *ending) {
  return strspn(name, "0123456789abcdef") == KEY_DIGITS && !strcmp(name + KEY_DIGITS, ending);
}

// The files hold code that will run, so nobody else may have been able to write or swap them.
static bool is_private(const struct stat *about) {
  return about->st_uid == geteuid() && !(about->st_mode & (S_IWGRP | S_IWOTH));
}

static bool is_private_folder(int folder) {
  struct stat about;
  return fstat(folder, &about) == 0 && is_private(&about);
}

// A folder that others can write gets one for each user within it. Returns -1 on failure.
static int open_folder(const char *directory, bool creates) {
  const int given = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (given < 0 || is_private_folder(given)) return given;
  char name[NAME_SIZE];
  (void)snprintf(name, sizeof name, "petsc-opencl-%u", (unsigned)geteuid());
  if (creates) mkdirat(given, name, S_IRWXU);
  const int own = openat(given, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
  close(given);
  if (own < 0 || is_private_folder(own)) return own;
  close(own);
  return -1;
}

static bool is_old(const struct stat *about) {
  return time(NULL) - about->st_mtime > HOUR;
}

static unsigned char *read_binary(int file, uint64_t key, size_t *bytes) {
  struct stat about;
  checksum sum = 0;
  if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode) || !is_private(&about) ||
      about.st_size <= (off_t)sizeof sum || about.st_size > OCL_CACHE_LARGEST_FILE ||
      read(file, &sum, sizeof sum) != (ssize_t)sizeof sum)
    return NULL;
  *bytes = (size_t)about.st_size - sizeof sum;
  unsigned char *binary = malloc(*bytes);
  if (!binary || read(file, binary, *bytes) != (ssize_t)*bytes ||
      ocl_hash(key, binary, *bytes) != sum) {
    free(binary);
    return NULL;
  }
  // Many file systems keep no time of access, and a write from every rank would burden them.
  if (is_old(&about)) futimens(file, NULL);
  return binary;
}

unsigned char *ocl_disk_cache_load(const char *directory, uint64_t key, size_t *bytes) {
  char name[NAME_SIZE];
  name_file(name, key, ENTRY_ENDING);
  const int folder = open_folder(directory, false);
  if (folder < 0) return NULL;
  const int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  close(folder);
  if (file < 0) return NULL;
  unsigned char *binary = read_binary(file, key, bytes);
  close(file);
  return binary;
}

typedef struct {
  char name[NAME_SIZE];
  struct timespec used;
  off_t bytes;
} entry;

// Ranks that evict at the same time agree on the order, so together they remove no more files than
// one of them would.
static int latest_first(const void *left, const void *right) {
  const entry *a = left, *b = right;
  if (a->used.tv_sec != b->used.tv_sec) return a->used.tv_sec < b->used.tv_sec ? 1 : -1;
  if (a->used.tv_nsec != b->used.tv_nsec) return a->used.tv_nsec < b->used.tv_nsec ? 1 : -1;
  return strcmp(a->name, b->name);
}

static int is_ours(const struct dirent *file) {
  return is_named(file->d_name, ENTRY_ENDING) || is_named(file->d_name, DRAFT_ENDING);
}

// Removes a killed process's draft, and a file too large to load. Returns whether the file is an
// entry that remains.
static bool examine(int folder, const char *name, entry *found) {
  struct stat about;
  if (fstatat(folder, name, &about, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(about.st_mode))
    return false;
  const bool is_draft = is_named(name, DRAFT_ENDING);
  const bool is_useless = is_draft ? is_old(&about) : about.st_size > OCL_CACHE_LARGEST_FILE;
  if (is_useless) unlinkat(folder, name, 0);
  *found = (entry){.used = about.st_mtim, .bytes = about.st_size};
  memcpy(found->name, name, strlen(name));
  return !is_draft && !is_useless;
}

static void evict(int folder) {
  struct dirent **files = NULL;
  const int file_count = scandirat(folder, ".", &files, is_ours, NULL);
  entry *entries = file_count > 0 ? malloc((size_t)file_count * sizeof *entries) : NULL;
  size_t count = 0;
  for (int i = 0; i < file_count; i++) {
    if (entries) count += examine(folder, files[i]->d_name, &entries[count]);
    free(files[i]);
  }
  free(files);
  if (count) qsort(entries, count, sizeof *entries, latest_first);
  off_t bytes = 0;
  for (size_t i = 0; i < count; i++) {
    bytes += entries[i].bytes;
    if (bytes > OCL_CACHE_BYTES || i >= OCL_CACHE_FILES) unlinkat(folder, entries[i].name, 0);
  }
  free(entries);
}

static void make_folders(const char *directory) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/", directory) >= (int)sizeof path) return;
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
}

// Ranks on different nodes may have the same process number.
static uint64_t draft_key(uint64_t key) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return key ^ ((uint64_t)getpid() << 32 | (uint64_t)now.tv_nsec);
}

static void write_entry(int folder, uint64_t key, const unsigned char *binary, size_t bytes) {
  char name[NAME_SIZE], draft[NAME_SIZE];
  name_file(name, key, ENTRY_ENDING);
  name_file(draft, draft_key(key), DRAFT_ENDING);
  const int file =
      openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return;
  const checksum sum = ocl_hash(key, binary, bytes);
  const bool written = write(file, &sum, sizeof sum) == (ssize_t)sizeof sum &&
                       write(file, binary, bytes) == (ssize_t)bytes;
  if (close(file) != 0 || !written || renameat(folder, draft, folder, name) != 0)
    unlinkat(folder, draft, 0);
}

void ocl_disk_cache_store(const char *directory, uint64_t key, const unsigned char *binary,
                          size_t bytes) {
  if (bytes > OCL_CACHE_LARGEST_FILE - sizeof(checksum)) return;
  make_folders(directory);
  const int folder = open_folder(directory, true);
  if (folder < 0) return;
  write_entry(folder, key, binary, bytes);
  evict(folder);
  close(folder);
}
