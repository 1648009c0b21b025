// Choosing a rank's device from the list.
#ifndef OCL_CHOICE_H
#define OCL_CHOICE_H

#include "kernels/runtime/device.h"

typedef struct {
  int index; // into the list
  int peers; // the devices that the ranks of a node take turns among
} ocl_choice;

// Chooses the device of the rank that has the number `local_rank` on its node. `request` is "gpu",
// "cpu", an index into the list, part of a name, or empty for a GPU if there is one. The first rank
// takes the best device that matches, and the others take turns among that one and its matching
// peers, from the best down. It fails if none matches, or if none that matches has the precision.
ocl_status ocl_choose_device(const ocl_device_list *list, const char *request, bool needs_fp64,
                             int local_rank, ocl_choice *choice);

// Returns whether the ranks of a node may be dealt over both devices.
bool ocl_are_peers(const ocl_device *device, const ocl_device *other);

#endif
