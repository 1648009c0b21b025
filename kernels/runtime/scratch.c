#include "kernels/runtime/scratch.h"

#include <stdlib.h>
#include <string.h>

ocl_status ocl_host_allocate(size_t count, size_t item_bytes, void *variable) {
  void *memory = calloc(count ? count : 1, item_bytes); // for none, calloc() may return NULL
  memcpy(variable, (const void *)&memory, sizeof memory);
  return memory ? OCL_OK : OCL_OUT_OF_HOST_MEMORY();
}

void ocl_host_free(void *variable) {
  void *memory, *const none = NULL;
  memcpy((void *)&memory, variable, sizeof memory);
  free(memory);
  memcpy(variable, (const void *)&none, sizeof none);
}
