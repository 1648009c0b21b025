// The library's entry points.
#include "plugin/dense/dense.h"
#include "plugin/dense/for_vec_type.h"
#include "plugin/factor/factor.h"
#include "plugin/mat/type/type.h"
#include "plugin/options.h"
#include "plugin/pc/amg/amg.h"
#include "plugin/petsc/abi.h"
#include "plugin/petscopencl.h"
#include "plugin/report/attribution.h"
#include "plugin/report/gathered_work.h"
#include "plugin/report/host_work.h"
#include "plugin/report/report.h"
#include "plugin/report/users_options.h"
#include "plugin/report/warn.h"
#include "plugin/residency/aliases.h"
#include "plugin/residency/device.h"
#include "plugin/residency/placement.h"
#include "plugin/takeover/eigen/watch.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/takeover/table.h"
#include "plugin/takeover/whereabouts.h"
#include "plugin/vec/bounds/bounds.h"
#include "plugin/vec/type.h"

static PetscBool registered = PETSC_FALSE;

static PetscErrorCode FinalizePackage(void) {
  const PluginOptions *options = PluginOptionsGet();
  PetscFunctionBegin;
  registered = PETSC_FALSE;
  const ReportFacts facts = {.is_under_takeover = options->takeover,
                             .has_events = AttributionStop(),
                             .has_host_vectors = PluginHasFound(WARNING_HOST_VECTORS),
                             .ranks_per_device = PluginRanksPerDevice(),
                             .cache_directory = options->cache_directory};
  PetscCall(PluginExplainLog());
  PetscCall(PluginWarningsFinalize());
  if (options->view) PetscCall(PluginReport(facts, options->view_json));
  PetscCall(UsersOptionsForget());
  HostWorkClear();
  GatheredWorkClear();
  PetscCall(GatheredVecsFinalize());
  PetscCall(VecOpenCLFinalize());
  PetscCall(AliasesStop());
  PetscCall(PlacementFinalize());
  PetscCallOpenCL(ocl_close());
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RegisterTypes(void) {
  PetscErrorCode (*other_copy)(Vec);
  PetscFunctionBegin;
  // A program may hold a copy of the library, and load another.
  PetscCall(VecInitializePackage());
  PetscCall(PetscFunctionListFind(VecList, VECOPENCL, &other_copy));
  if (other_copy) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecOpenCLRegister());
  PetscCall(BoundsRegister());
  PetscCall(MatOpenCLRegister());
  PetscCall(MatDenseOpenCLRegister());
  DenseAcceptOurVecTypes();
  PetscCall(FactorsRegister());
  PetscCall(AMGRegister());
  PetscCall(InterposeAll());
#if defined(HAVE_SLEPC)
  AliasesStart(EigensolversNoteCreation);
#else
  AliasesStart(NULL);
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode InitializePackage(void) {
  PetscFunctionBegin;
  PetscCall(PluginOptionsRead());
  HostWorkRecord(PluginOptionsGet()->view);
  if (PluginOptionsGet()->view) PetscCall(UsersOptionsRemember());
  if (PluginOptionsGet()->view) AttributionStart(WhereaboutsProbes(), MPI_Wtime);
  PetscCall(PluginDeviceRegister());
  PetscCall(RegisterTypes());
  PetscCall(PetscRegisterFinalize(FinalizePackage));
  registered = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PetscOpenCLInitializePackage(void) {
  if (registered) return PETSC_SUCCESS;
  const PetscErrorCode mismatch = PluginCheckPetsc();
  return mismatch ? mismatch : InitializePackage();
}

// PETSc derives this name from the library's file name when -dll_append loads it.
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_petscopencl(void);

PetscErrorCode PetscDLLibraryRegister_petscopencl(void) {
  return PetscOpenCLInitializePackage();
}
