// The choices of a solver that advice must know, so as not to name what is in use.
#ifndef PETSCOPENCL_TOOL_SETTINGS_H
#define PETSCOPENCL_TOOL_SETTINGS_H

#include "plugin/petsc/compat.h"

#include <petscksp.h>

enum { TYPE_NAME_SIZE = 64 };

typedef struct {
  char mat_type[TYPE_NAME_SIZE], ksp_type[TYPE_NAME_SIZE], pc_type[TYPE_NAME_SIZE];
  // The preconditioner that does the work, which under block Jacobi or ASM is that of a block, and
  // the prefix of its options.
  char inner_pc_type[TYPE_NAME_SIZE];
  const char *inner_prefix;
  bool is_shifted, has_package; // that preconditioner's factor
  bool needs_symmetry;          // the Krylov method
  KSPNormType norm_type;
  PetscReal tolerance;
  PetscInt most_iterations;
  PetscInt restart; // 0 unless the method is a GMRES that tells its restart length
} Settings;

// Reads the settings of a KSP that has its options, and has no prefix. Not collective.
PetscErrorCode SettingsRead(KSP ksp, Settings *settings);

#endif
