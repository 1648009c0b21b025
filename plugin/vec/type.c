#include "plugin/vec/type.h"

#include "plugin/petscopencl.h"
#include "plugin/residency/placement.h"
#include "plugin/vec/operations.h"
#include "plugin/vec/retype.h"
#include "plugin/vec/state.h"

static PetscErrorCode Create(Vec v, bool is_sequential) {
  bool stays_stock = false, on_device;
  PetscFunctionBegin;
  PetscCall(VecRetypeFromStock(v, &stays_stock));
  if (!stays_stock) {
    PetscCall(VecFamilyGet(is_sequential)->create_stock(v));
    PetscCall(PlacementDecideForVec(v, true, &on_device));
    PetscCall(VecOpenCLAttach(v));
    PetscCall(
        PetscObjectChangeTypeName((PetscObject)v, is_sequential ? VECSEQOPENCL : VECMPIOPENCL));
    PetscCall(VecRetypeUnpark(v));
  }
  // A norm may be cached from the Vec's former type.
  PetscCall(PetscObjectStateIncrease((PetscObject)v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecCreate_SeqOpenCL(Vec v) {
  return Create(v, true);
}

static PetscErrorCode VecCreate_MPIOpenCL(Vec v) {
  return Create(v, false);
}

static PetscErrorCode VecCreate_OpenCL(Vec v) {
  PetscMPIInt size;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)v), &size));
  PetscCall(Create(v, size == 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A standard Vec from the registry has it too, as it may be on its way to a type of ours.
static PetscErrorCode VecDestroy_OpenCL(Vec v) {
  PetscFunctionBegin;
  PetscCall(VecRetypePark(v));
  PetscCall(VecStateDestroy(v));
  PetscCall(VecFamilyOf(v)->stock.destroy(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecTakeOver(PetscObject object) {
  Vec v = (Vec)object;
  bool on_device = false;
  PetscFunctionBegin;
  VecFamilyLearn(v);
  v->ops->destroy = VecDestroy_OpenCL;
  if (PlacementTakesOver()) PetscCall(PlacementDecideForVec(v, false, &on_device));
  if (on_device) PetscCall(VecOpenCLAttach(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void InstallOperations(VecOps ops) {
  ops->destroy = VecDestroy_OpenCL;
  VecInstallDuplication(ops);
  VecInstallHostAccess(ops);
  VecInstallUpdates(ops);
  VecInstallHostUpdates(ops);
  VecInstallReductions(ops);
  VecInstallLocalVectors(ops);
  VecInstallSubvectors(ops);
  VecInstallCOO(ops);
}

PetscErrorCode VecOpenCLRegister(void) {
  PetscFunctionBegin;
  PetscCall(VecRegister(VECOPENCL, VecCreate_OpenCL));
  PetscCall(VecRegister(VECSEQOPENCL, VecCreate_SeqOpenCL));
  PetscCall(VecRegister(VECMPIOPENCL, VecCreate_MPIOpenCL));
  PetscCall(VecFamiliesRegister(InstallOperations));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecOpenCLFinalize(void) {
  return VecRetypeFinalize();
}
