#include "plugin/vec/family.h"

#include "plugin/residency/aliases.h"
#include "plugin/residency/device.h"

static VecFamily families[2]; // of the MPI type, and of the sequential one
static void (*install_operations)(VecOps ops);
static struct _VecOps ours;

// Not every version exports the stock creators.
PetscErrorCode VecFamiliesRegister(void (*install)(VecOps ops)) {
  PetscFunctionBegin;
  install_operations = install;
  install(&ours);
  PetscCall(PetscFunctionListFind(VecList, VECSEQ, &families[true].create_stock));
  PetscCall(PetscFunctionListFind(VecList, VECMPI, &families[false].create_stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const VecFamily *VecFamilyGet(bool is_sequential) {
  return &families[is_sequential];
}

const VecFamily *VecFamilyOf(Vec v) {
  return &families[VecIsSequential(v)];
}

void VecFamilyLearn(Vec v) {
  VecFamily *family = &families[VecIsSequential(v)];
  VecWatchPlacing(v);
  if (!family->stock.destroy) family->stock = *v->ops;
}

PetscErrorCode VecOpenCLAttach(Vec v) {
  PetscFunctionBegin;
  PetscCall(PluginDeviceStart());
  VecFamilyLearn(v);
  install_operations(v->ops);
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool VecIsOpenCL(Vec v) {
  return ours.restorearrayread && v->ops->restorearrayread == ours.restorearrayread;
}
