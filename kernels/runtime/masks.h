// The environment variables that hide GPUs from a process. Nothing here uses OpenCL, so the
// launcher can use it too.
#ifndef OCL_MASKS_H
#define OCL_MASKS_H

// Returns the masks that are set, as "NAME=value NAME=value", in static memory. Drivers apply them,
// so a list of devices has only what they leave.
const char *ocl_device_masks(void);

// Unsets GPU_DEVICE_ORDINAL on a node with ROCm if it only repeats ROCR_VISIBLE_DEVICES. Slurm sets
// both to the same GPUs, but ROCm counts GPU_DEVICE_ORDINAL among the GPUs that
// ROCR_VISIBLE_DEVICES has left, so a task that was given GPU 1 would see none. This must come
// before the driver starts.
void ocl_drop_repeated_mask(void);

#endif
