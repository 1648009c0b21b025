#include "kernels/runtime/sub_groups.h"

#include "kernels/runtime/passes.h"

extern const char sub_groups_cl[];

void ocl_sub_groups_record(const char *directory, bool has_passed) {
  ocl_record_pass(directory, sub_groups_cl, has_passed);
}

void ocl_sub_groups_allow(void) {
  if (ocl.can.offered_sub_group && (ocl.settings.tries_sub_groups || ocl_has_passed(sub_groups_cl)))
    ocl.can.sub_group = ocl.can.offered_sub_group;
}
