#include "kernels/runtime/masks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MASKS_SIZE = 2048 };

const char *ocl_device_masks(void) {
  static const char *const names[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                      "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"};
  static char masks[MASKS_SIZE];
  *masks = '\0';
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    const char *value = getenv(names[i]);
    const size_t used = strlen(masks);
    if (value)
      (void)snprintf(masks + used, sizeof masks - used, "%s%s=%s", used ? " " : "", names[i],
                     *value ? value : "\"\"");
  }
  return masks;
}

void ocl_drop_repeated_mask(void) {
  const char *visible = getenv("ROCR_VISIBLE_DEVICES"), *ordinals = getenv("GPU_DEVICE_ORDINAL");
  // Slurm sets both on any vendor's node, and only one with ROCm's kernel driver has this file.
  if (visible && ordinals && !strcmp(visible, ordinals) && access("/dev/kfd", F_OK) == 0)
    (void)unsetenv("GPU_DEVICE_ORDINAL");
}
