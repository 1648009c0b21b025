#include "kernels/runtime/group_limit.h"

// The sizes of groups are powers of two.
size_t ocl_group_allowed_for(const ocl_built_kernel *built) {
  const size_t narrowest = ocl_max(OCL_NARROWEST_GROUP, (size_t)ocl.can.sub_group);
  if (built->limit >= built->group || built->limit < narrowest) return built->group;
  return (size_t)1 << (ocl_bits_for(built->limit) - 1);
}

// A narrowed kernel is another program, and so has a limit of its own.
ocl_status ocl_kernel_within_limit(const ocl_kernel *kernel, const ocl_built_kernel **built) {
  const ocl_built_kernel *found;
  OCL_TRY(ocl_kernel_build(kernel, ocl_group_of(kernel), &found));
  while (ocl_group_allowed_for(found) < found->group)
    OCL_TRY(ocl_kernel_build(kernel, ocl_group_allowed_for(found), &found));
  *built = found;
  return OCL_OK;
}

ocl_status ocl_actual_group(const ocl_kernel *kernel, size_t *group) {
  const ocl_built_kernel *built;
  OCL_TRY(ocl_kernel_within_limit(kernel, &built));
  *group = built->group;
  return OCL_OK;
}

ocl_status ocl_allowed_group(const ocl_kernel *kernel, size_t *group) {
  const ocl_built_kernel *built;
  OCL_TRY(ocl_kernel_build(kernel, ocl_group_of(kernel), &built));
  *group = ocl_group_allowed_for(built);
  return OCL_OK;
}
