// The -opencl_* options, read once at registration.
#ifndef PETSCOPENCL_OPTIONS_H
#define PETSCOPENCL_OPTIONS_H

#include "kernels/spmv/spmv.h"
#include "plugin/compat.h"

typedef struct {
  char device[OCL_NAME_SIZE];               // empty for the default
  char cache_directory[PETSC_MAX_PATH_LEN]; // empty for no cache
  ocl_spmv_kind spmv;
  ocl_fusion fusion;
  PetscInt min_size; // rows a rank, under takeover
  PetscBool takeover, view, check, portable, synchronizes;
} PluginOptions;

extern PluginOptions plugin_options;

PetscErrorCode PluginOptionsRead(void);

#endif
