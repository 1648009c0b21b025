// Which copy is valid, for matrices that live on the device alone.
#include "plugin/residency/mat_store.h"
#include "plugin/residency/store_record.h"

PetscErrorCode MatStoreKeepOnDevice(Mat A, MatHostFetcher *fetch) {
  MatStore *store;
  PetscFunctionBegin;
  PetscCall(StoreGet(A, &store));
  store->policy = MAT_STORE_DEVICE_ONLY;
  store->fetch = fetch;
  StoreAdvance(store, MAT_CHANGED_PATTERN);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatStoreOutdate(Mat A) {
  MatStore *store;
  PetscFunctionBegin;
  PetscCall(StoreGet(A, &store));
  StoreAdvance(store, MAT_CHANGED_VALUES);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatStoreDeviceFilled(Mat A) {
  MatStore *store;
  PetscFunctionBegin;
  PetscCall(StoreGet(A, &store));
  ocl_matrix_note_new_values(&store->sparse);
  store->on_device.values = store->versions.values;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The fetcher writes the host's arrays through PETSc's calls, whose hooks lead back here.
PetscErrorCode MatStoreGetHost(Mat A, ocl_access access) {
  MatStore *store;
  PetscFunctionBegin;
  PetscCall(StoreFind(A, &store));
  if (!store || store->policy != MAT_STORE_DEVICE_ONLY || store->is_fetching)
    PetscFunctionReturn(PETSC_SUCCESS);
  if (store->values_on_host != store->versions.values) {
    store->is_fetching = true;
    const PetscErrorCode outcome = store->fetch(A);
    store->is_fetching = false;
    PetscCall(outcome);
  }
  if (access & OCL_WRITE) StoreAdvance(store, MAT_CHANGED_VALUES);
  store->values_on_host = store->versions.values;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatStoreGetValidCopies(Mat A, MatValidCopies *valid) {
  MatStore *store;
  PetscFunctionBegin;
  *valid = (MatValidCopies){0};
  PetscCall(StoreFind(A, &store));
  if (!store || store->policy != MAT_STORE_DEVICE_ONLY) PetscFunctionReturn(PETSC_SUCCESS);
  valid->host = store->values_on_host == store->versions.values;
  valid->device = store->on_device.values == store->versions.values;
  PetscFunctionReturn(PETSC_SUCCESS);
}
