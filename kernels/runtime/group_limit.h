// Work-groups that follow each kernel's own limit, CL_KERNEL_WORK_GROUP_SIZE.
//
// A driver may allow a kernel fewer work-items in a group than the device has room for, such as
// when it takes many registers. The limit is known only once the kernel is built. Such a kernel is
// then *narrowed*: it is built again with a smaller GROUP, while FULL_GROUP stays the size that the
// host asked for. Any launch may narrow its kernel, so each kernel must be one of three kinds:
//
// - Its work-items share nothing, or only within aligned runs of at most OCL_NARROWEST_GROUP. It is
//   launched by work-items, and those that fill up the last group must add nothing to the result.
// - A group of any size can do its share of the work, in strides of GROUP or by FOR_EACH_TURN(). It
//   is launched by OCL_LAUNCH_GROUPS().
// - Its shape or its data follow from the size. The host first asks for that, with
//   ocl_actual_group() or ocl_allowed_group().
//
// The size must change no bit of a result. Otherwise fusing could change one, since a fused kernel
// has a limit of its own.
#ifndef OCL_GROUP_LIMIT_H
#define OCL_GROUP_LIMIT_H

#include "kernels/runtime/program.h"

// No kernel is narrowed below this, or below a sub-group. If its limit is lower still, it stays as
// it is, and the driver may refuse its launch.
enum { OCL_NARROWEST_GROUP = 32 };

// Returns the size of the kernel's groups if it can stay so, or else the size to narrow it to.
size_t ocl_group_allowed_for(const ocl_built_kernel *built);

// Gives the kernel in the largest groups that the driver allows it, up to its own size. It builds
// the kernel on first use.
ocl_status ocl_kernel_within_limit(const ocl_kernel *kernel, const ocl_built_kernel **built);

// Gives the size of the groups in which the kernel is launched.
ocl_status ocl_actual_group(const ocl_kernel *kernel, size_t *group);

// For a kernel whose defines follow from the size of its groups. It gives that size if the driver
// allows it. Otherwise it gives a smaller one, for which the caller must describe the kernel anew
// and ask again.
ocl_status ocl_allowed_group(const ocl_kernel *kernel, size_t *group);

#endif
