#include "plugin/options.h"

#include <stdlib.h>
#include <string.h>

PluginOptions plugin_options;

enum { DEFAULT_MIN_SIZE = 10000 }; // docs/performance.md has the crossover

static PetscErrorCode DefaultCacheDirectory(char path[PETSC_MAX_PATH_LEN]) {
  const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  PetscFunctionBegin;
  if (caches && *caches)
    PetscCall(PetscSNPrintf(path, PETSC_MAX_PATH_LEN, "%s/petsc-opencl", caches));
  else if (home && *home)
    PetscCall(PetscSNPrintf(path, PETSC_MAX_PATH_LEN, "%s/.cache/petsc-opencl", home));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PluginOptionsRead(void) {
  static const char *const fusion_names[OCL_FUSION_MODES] = {"off", "auto", "always"};
  PluginOptions *options = &plugin_options;
  PetscInt spmv = OCL_SPMV_AUTO, fusion = OCL_FUSION_AUTO;
  PetscFunctionBegin;
  *options = (PluginOptions){.min_size = DEFAULT_MIN_SIZE};
  PetscCall(DefaultCacheDirectory(options->cache_directory));
  PetscOptionsBegin(PETSC_COMM_WORLD, NULL, "OpenCL (petsc-opencl) options", NULL);
  PetscCall(PetscOptionsString(
      "-opencl_device", "gpu, cpu, an index from 'petsc-opencl devices', or part of a name", NULL,
      options->device, options->device, sizeof options->device, NULL));
  PetscCall(PetscOptionsString("-opencl_cache_dir", "Where compiled kernels are kept, or none",
                               NULL, options->cache_directory, options->cache_directory,
                               sizeof options->cache_directory, NULL));
  PetscCall(PetscOptionsEList("-opencl_spmv", "The kernel for matrix-vector products", NULL,
                              ocl_spmv_names, OCL_SPMV_KINDS, ocl_spmv_names[spmv], &spmv, NULL));
  PetscCall(PetscOptionsBool("-opencl_takeover", "Accelerate stock seq, mpi and aij objects too",
                             NULL, options->takeover, &options->takeover, NULL));
  PetscCall(PetscOptionsBoundedInt(
      "-opencl_min_size", "Under takeover, objects with fewer rows a rank stay on the host", NULL,
      options->min_size, &options->min_size, NULL, 0));
  PetscCall(PetscOptionsBool("-opencl_view", "At the end, report what each rank's device did", NULL,
                             options->view, &options->view, NULL));
  PetscCall(PetscOptionsBool(
      "-opencl_check",
      "Fill every stale copy with NaN, and look for writes through restored pointers", NULL,
      options->check, &options->check, NULL));
  PetscCall(PetscOptionsBool("-opencl_portable", "Use no vendor's extensions", NULL,
                             options->portable, &options->portable, NULL));
  PetscCall(PetscOptionsEList("-opencl_fusion", "When vector operations share a kernel", NULL,
                              fusion_names, OCL_FUSION_MODES, fusion_names[fusion], &fusion, NULL));
  PetscCall(PetscOptionsBool("-opencl_synchronize",
                             "Wait for each operation, so that -log_view times it on its own", NULL,
                             options->synchronizes, &options->synchronizes, NULL));
  PetscOptionsEnd();
  options->fusion = options->synchronizes ? OCL_FUSION_OFF : (ocl_fusion)fusion;
  options->spmv = (ocl_spmv_kind)spmv;
  if (!strcmp(options->cache_directory, "none")) options->cache_directory[0] = '\0';
  PetscFunctionReturn(PETSC_SUCCESS);
}
