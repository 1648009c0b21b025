// From a plan to its kernel, and to that kernel's arguments.
#ifndef OCL_GENERATOR_H
#define OCL_GENERATOR_H

#include "kernels/fusion/plan.h"

// The kernel serves every plan with the same signature.
ocl_status ocl_build_kernel(const ocl_plan *plan, cl_kernel *kernel);

// Waits only if the plan has results.
ocl_status ocl_run_plan(const ocl_plan *plan, cl_kernel kernel, ocl_scalar results[]);

#endif
