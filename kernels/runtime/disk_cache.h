// Compiled programs on disk. Any failure is a miss: many ranks may share one directory, on a file
// system where locks stall and a renamed file can still be seen empty.
#ifndef OCL_DISK_CACHE_H
#define OCL_DISK_CACHE_H

#include <stddef.h>
#include <stdint.h>

// A store removes the least recently used files beyond these bounds. It looks at every file, so
// their number is bounded too.
enum { OCL_CACHE_BYTES = 256 << 20, OCL_CACHE_FILES = 2048, OCL_CACHE_LARGEST_FILE = 16 << 20 };

// Returns the binary that is stored under `key`, and its size, or NULL on a miss. The caller must
// free() it.
unsigned char *ocl_disk_cache_load(const char *directory, uint64_t key, size_t *bytes);

// Stores a copy of the binary under `key`, and creates the directory if need be. It gives up
// silently if it cannot.
void ocl_disk_cache_store(const char *directory, uint64_t key, const unsigned char *binary,
                          size_t bytes);

#endif
