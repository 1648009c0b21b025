// Whether the reductions, the scan and the sort take their forms for sub-groups; see sub_groups.cl.
//
// Those give the bits of the portable forms, with fewer barriers. They have run on NVIDIA's GPUs,
// and elsewhere they are off until `petsc-opencl check` has passed them.
#ifndef OCL_SUB_GROUPS_H
#define OCL_SUB_GROUPS_H

#include "kernels/runtime/queue.h"

// Records in the directory whether the forms have passed on the open device; see passes.h.
void ocl_sub_groups_record(const char *directory, bool has_passed);

// Turns the forms on if the open device offers them, and they have passed or the settings ask to
// try them. ocl_open() calls it, since the choice is part of the text of every program.
void ocl_sub_groups_allow(void);

#endif
