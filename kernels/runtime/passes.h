// Records of the vendor paths that `petsc-opencl check` has passed on the user's own device.
//
// A path that has never run on its hardware is off until there is such a record. The records lie
// among the cached kernels, and each holds for one kind of device, driver, precision and source.
#ifndef OCL_PASSES_H
#define OCL_PASSES_H

#include "kernels/runtime/queue.h"

// Records in the directory whether the path has passed on the open device. `source` is the embedded
// .cl file that holds the path. It gives up silently if it cannot write, or if `directory` is NULL.
void ocl_record_pass(const char *directory, const char *source, bool has_passed);

// Returns whether the open device's cache directory has a record of a pass for that path.
bool ocl_has_passed(const char *source);

#endif
