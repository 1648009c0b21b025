#include "plugin/command/solve/settings.h"

#include "plugin/pc/amg/dirichlet.h"
#include "plugin/petsc/names.h"

static PetscErrorCode CopyTypeName(void *object, char name[TYPE_NAME_SIZE]) {
  const char *type;
  PetscFunctionBegin;
  PetscCall(PetscObjectGetType(object, &type));
  PetscCall(PetscStrncpy(name, type, TYPE_NAME_SIZE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The options tell of the blocks' solvers also on a rank that has none, or whose set-up has failed.
static PetscErrorCode ReadInnerPC(Settings *settings) {
  const bool has_blocks = IsAmong(settings->pc_type, "bjacobi asm gasm");
  const char *prefix = has_blocks ? "sub_" : NULL;
  char shift[TYPE_NAME_SIZE] = "none", package[TYPE_NAME_SIZE] = "petsc";
  PetscFunctionBegin;
  settings->inner_prefix = has_blocks ? prefix : "";
  PetscCall(PetscStrncpy(settings->inner_pc_type, has_blocks ? PCILU : settings->pc_type,
                         TYPE_NAME_SIZE));
  if (has_blocks)
    PetscCall(PetscOptionsGetString(NULL, prefix, "-pc_type", settings->inner_pc_type,
                                    TYPE_NAME_SIZE, NULL));
  if (!IsAmong(settings->inner_pc_type, "ilu icc lu cholesky")) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(
      PetscOptionsGetString(NULL, prefix, "-pc_factor_shift_type", shift, sizeof shift, NULL));
  PetscCall(PetscOptionsGetString(NULL, prefix, "-pc_factor_mat_solver_type", package,
                                  sizeof package, NULL));
  settings->is_shifted = strcasecmp(shift, "none") != 0;
  settings->has_package = !IsAmong(package, "petsc opencl");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SettingsRead(KSP ksp, Settings *settings) {
  Mat A;
  PC pc;
  PetscFunctionBegin;
  *settings = (Settings){0};
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(KSPGetOperators(ksp, &A, NULL));
  PetscCall(CopyTypeName(A, settings->mat_type));
  PetscCall(CopyTypeName(ksp, settings->ksp_type));
  PetscCall(CopyTypeName(pc, settings->pc_type));
  PetscCall(ReadInnerPC(settings));
  PetscCall(KSPNeedsSymmetry(ksp, &settings->needs_symmetry));
  PetscCall(KSPGetNormType(ksp, &settings->norm_type));
  PetscCall(KSPGetTolerances(ksp, &settings->tolerance, NULL, NULL, &settings->most_iterations));
  // DGMRES restarts too, but KSPGMRESGetRestart() raises an error for it.
  if (IsAmong(settings->ksp_type, "gmres fgmres lgmres"))
    PetscCall(KSPGMRESGetRestart(ksp, &settings->restart));
  PetscFunctionReturn(PETSC_SUCCESS);
}
