// The GPU columns of -log_view, which only a PETSc with a GPU back end of its own has. Any other
// defines the calls that fill them as nothing, PetscLogGpuFlops() included.
//
// Checked against include/petsclog.h of PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_GPU_COLUMNS_H
#define PETSCOPENCL_PETSC_GPU_COLUMNS_H

#include "kernels/runtime/counters.h"
#include "plugin/petsc/compat.h"

#include <petsclog.h>

#define HAS_GPU_COLUMNS (PetscDefined(USE_LOG) && PetscDefined(HAVE_DEVICE))

// Call it before a device is opened, whose counters start from zero.
void GpuColumnsStart(void);

// Logs the transfers that the runtime has counted since the last call, and the time of a wait.
void GpuColumnsFill(ocl_activity activity, bool begins);

// Like PetscLogFlops(), for work that the device does.
static inline PetscErrorCode LogDeviceFlops(PetscLogDouble flops) {
#if HAS_GPU_COLUMNS
  return PetscLogGpuFlops(flops);
#else
  return PetscLogFlops(flops);
#endif
}

#endif
