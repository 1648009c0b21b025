// PETSc has no scan and no stable sort of pairs, so the references are here.
#include "kernels/runtime/transfer.h"
#include "kernels/sort/scan.h"
#include "plugin/command/check/checks.h"
#include "plugin/petscopencl.h"

#include <stdlib.h>

// Single precision holds every key and every sum exactly.
enum { COUNT = 100003, KEY_END = 1 << 18, TERM_END = 100 };

static PetscErrorCode Scan(const Trial *trial, uint32_t numbers[COUNT + 1]) {
  const size_t bytes = (COUNT + 1) * sizeof *numbers;
  OCL_SCRATCH(buffer);
  PetscFunctionBegin;
  if (trial->is_ours) {
    PetscCallOpenCL(ocl_upload_new(OCL_CARGO_OTHER, &buffer, numbers, bytes));
    PetscCallOpenCL(ocl_scan(buffer, COUNT));
    PetscCallOpenCL(ocl_download(OCL_CARGO_OTHER, numbers, buffer, 0, bytes));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  for (uint32_t i = 0, sum = 0; i <= COUNT; i++) {
    const uint32_t term = numbers[i];
    numbers[i] = sum;
    sum += term;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckScan(Trial *trial) {
  static uint32_t numbers[COUNT + 1];
  PetscFunctionBegin;
  for (int i = 0; i <= COUNT; i++) numbers[i] = (uint32_t)TrialRandomIndex(trial, TERM_END);
  ON_DEVICE(trial, Scan(trial, numbers));
  PetscCall(TrialKeepIntegers(trial, COUNT + 1, numbers));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int Ascending(const void *left, const void *right) {
  const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

// The places ascend, so on the host they break ties as a stable sort would.
static PetscErrorCode Sort(const Trial *trial, uint32_t keys[COUNT], uint32_t places[COUNT]) {
  static uint64_t pairs[COUNT];
  if (trial->is_ours)
    return PetscOpenCLSort(COUNT, PETSC_OPENCL_KEY_UINT32, keys, sizeof *places, places, 0,
                           PETSC_DEFAULT);
  for (int i = 0; i < COUNT; i++) pairs[i] = (uint64_t)keys[i] << 32 | places[i];
  qsort(pairs, COUNT, sizeof *pairs, Ascending);
  for (int i = 0; i < COUNT; i++) {
    keys[i] = (uint32_t)(pairs[i] >> 32);
    places[i] = (uint32_t)pairs[i];
  }
  return PETSC_SUCCESS;
}

PetscErrorCode CheckSort(Trial *trial) {
  static uint32_t keys[COUNT], places[COUNT];
  PetscFunctionBegin;
  for (uint32_t i = 0; i < COUNT; i++) {
    keys[i] = (uint32_t)TrialRandomIndex(trial, KEY_END);
    places[i] = i;
  }
  ON_DEVICE(trial, Sort(trial, keys, places));
  PetscCall(TrialKeepIntegers(trial, COUNT, keys));
  PetscCall(TrialKeepIntegers(trial, COUNT, places));
  PetscFunctionReturn(PETSC_SUCCESS);
}
