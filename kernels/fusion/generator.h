// From a plan to its kernel, and to that kernel's arguments.
#ifndef OCL_GENERATOR_H
#define OCL_GENERATOR_H

#include "kernels/fusion/plan.h"
#include "kernels/runtime/program.h"

// Generates and builds the kernel of a plan. It serves every plan with the same signature, and the
// runtime owns it.
ocl_status ocl_build_plan(const ocl_plan *plan, const ocl_built_kernel **kernel);

// These two generate the kernel of a plan, and hand it to ocl_kernel_prepare() or to
// ocl_kernel_build() for groups of that size, whatever the driver's limit.
ocl_status ocl_prepare_plan(const ocl_plan *plan, size_t group, ocl_demand demand, uint64_t *key);
ocl_status ocl_build_prepared_plan(const ocl_plan *plan, size_t group,
                                   const ocl_built_kernel **kernel);

// Launches the plan's kernel on the plan's vectors. If the plan has reductions, it waits and writes
// their `results`.
ocl_status ocl_run_plan(const ocl_plan *plan, const ocl_built_kernel *kernel, ocl_scalar results[]);

#endif
