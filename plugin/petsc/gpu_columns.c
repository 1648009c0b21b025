#include "plugin/petsc/gpu_columns.h"

#include "kernels/runtime/queue.h"

#if HAS_GPU_COLUMNS

static ocl_traffic logged_uploads, logged_downloads;

void GpuColumnsStart(void) {
  logged_uploads = logged_downloads = (ocl_traffic){0};
}

// From the counters, because a halo crosses the bus in the background and is no activity. Each call
// of `log` counts one transfer.
static void LogTraffic(const ocl_traffic by_cargo[], ocl_traffic *logged,
                       PetscErrorCode (*log)(PetscLogDouble)) {
  ocl_traffic all = {0};
  for (int cargo = 0; cargo < OCL_CARGO_KINDS; cargo++) {
    all.count += by_cargo[cargo].count;
    all.bytes += by_cargo[cargo].bytes;
  }
  for (; logged->count < all.count; logged->count++) {
    (void)log((PetscLogDouble)(all.bytes - logged->bytes));
    logged->bytes = all.bytes;
  }
}

// Kernels are not timed on the device, so its time is taken to be that for which the host waits.
// One wait may lie within another.
void GpuColumnsFill(ocl_activity activity, bool begins) {
  static int open_waits;
  static double start;
  if (!begins) LogTraffic(ocl.counters.uploads, &logged_uploads, PetscLogCpuToGpu);
  if (!begins) LogTraffic(ocl.counters.downloads, &logged_downloads, PetscLogGpuToCpu);
  if (activity != OCL_ACTIVITY_WAIT) return;
  if (begins && open_waits++ == 0) start = MPI_Wtime();
  if (!begins && --open_waits == 0) (void)PetscLogGpuTimeAdd(MPI_Wtime() - start);
}

#else

void GpuColumnsStart(void) {}

void GpuColumnsFill(PETSC_UNUSED ocl_activity activity, PETSC_UNUSED bool begins) {}

#endif
