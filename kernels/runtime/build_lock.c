#include "kernels/runtime/build_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// Two minutes in all, which is far longer than any build takes.
enum { PAUSE_MICROSECONDS = 2000, MOST_ATTEMPTS = 60000 };

// The file is in the node's memory, because a cache may be on a file system where locks stall. It
// stays empty. One that belongs to another user is not used, as that user could hold up each build.
static int open_lock_file(void) {
  char path[64];
  struct stat about;
  (void)snprintf(path, sizeof path, "/dev/shm/petsc-opencl-builds-%u", (unsigned)geteuid());
  const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
  if (file < 0 || (fstat(file, &about) == 0 && about.st_uid == geteuid())) return file;
  close(file);
  return -1;
}

// Each key has its own byte of the file, so different programs are still built at the same time.
static bool lock_byte(int file, uint64_t key) {
  const struct flock byte = {
      .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = (off_t)(key % INT32_MAX), .l_len = 1};
  for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    if (fcntl(file, F_SETLK, &byte) == 0) return true;
    if (errno != EAGAIN && errno != EACCES) break;
    usleep(PAUSE_MICROSECONDS);
  }
  return false;
}

ocl_build_lock ocl_build_lock_acquire(uint64_t key) {
  const ocl_build_lock lock = {.file = open_lock_file()};
  if (lock.file < 0 || lock_byte(lock.file, key)) return lock;
  ocl_build_lock_release(lock);
  return OCL_NO_BUILD_LOCK;
}

void ocl_build_lock_release(ocl_build_lock lock) {
  if (lock.file >= 0) close(lock.file);
}
