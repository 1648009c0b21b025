// The sort of random keys that are on the device already. peers/cub_sort.cu times the same.
#include "kernels/sort/sort.h"

#include "kernels/runtime/transfer.h"
#include "plugin/command/bench/bench.h"
#include "plugin/command/problems/matrices.h"
#include "plugin/residency/device.h"

#include <string.h>

typedef struct {
  size_t count;
  uint32_t *given, *places; // room for keys of either size; and 0, 1, 2 and so on
  uint32_t *sorted, *moved;
} Arrays;

static void ArraysRelease(Arrays *self) {
  (void)PetscFree4(self->given, self->places, self->sorted, self->moved);
}

static uint64_t KeyAt(const uint32_t *keys, size_t key_bytes, size_t i) {
  uint64_t key = 0;
  memcpy(&key, (const char *)keys + i * key_bytes, key_bytes);
  return key;
}

static bool IsSorted(const Arrays *a, const ocl_sort_job *job) {
  uint64_t balance = 0, previous = 0;
  for (size_t i = 0; i < a->count; i++) {
    const uint64_t key = KeyAt(a->sorted, job->key_bytes, i);
    if (key < previous) return false;
    if (job->value_bytes &&
        (a->moved[i] >= a->count || key != KeyAt(a->given, job->key_bytes, a->moved[i])))
      return false;
    balance += key - KeyAt(a->given, job->key_bytes, i);
    previous = key;
  }
  return balance == 0;
}

// The first sample compiles, and is not counted.
static ocl_status measure(const Arrays *a, ocl_sort_job job, PetscInt count, Result *result) {
  const size_t of_keys = a->count * job.key_bytes, of_values = a->count * job.value_bytes;
  double samples[MAX_SAMPLES + 1];
  OCL_SCRATCH(keys);
  OCL_SCRATCH(values);
  for (PetscInt i = 0; i <= count; i++) {
    OCL_TRY(ocl_upload_new(OCL_CARGO_OTHER, &keys, a->given, of_keys));
    OCL_TRY(ocl_upload_new(OCL_CARGO_OTHER, &values, a->places, of_values));
    OCL_TRY(ocl_finish());
    job.keys = keys;
    job.values = values;
    const double start = MPI_Wtime();
    OCL_TRY(ocl_sort(&job));
    OCL_TRY(ocl_finish());
    samples[i] = MPI_Wtime() - start;
  }
  OCL_TRY(ocl_download(OCL_CARGO_OTHER, a->sorted, keys, 0, of_keys));
  OCL_TRY(ocl_download(OCL_CARGO_OTHER, a->moved, values, 0, of_values));
  result->seconds = BenchMedian(samples + 1, count);
  result->is_correct = IsSorted(a, &job);
  return OCL_OK;
}

PetscErrorCode BenchSort(Bench *bench, PetscInt length) {
  static const struct {
    const char *name;
    size_t key_bytes, value_bytes;
  } forms[] = {
      {"sort, 32-bit keys", 4, 0}, {"sort, 32 + 32 bits", 4, 4}, {"sort, 64 + 32 bits", 8, 4}};
  __attribute__((cleanup(ArraysRelease))) Arrays a = {.count = (size_t)length};
  char subject[64];
  const int ours = BenchFindOurs(bench);
  PetscFunctionBegin;
  if (ours < 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PluginDeviceStart());
  PetscCall(PetscSNPrintf(subject, sizeof subject, "%" PetscInt_FMT " keys", length));
  PetscCall(PetscMalloc4(2 * a.count, &a.given, a.count, &a.places, 2 * a.count, &a.sorted, a.count,
                         &a.moved));
  for (size_t i = 0; i < 2 * a.count; i++) a.given[i] = (uint32_t)(RandomAt(4, i) * 0x1p32);
  for (size_t i = 0; i < a.count; i++) a.places[i] = (uint32_t)i;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(forms); i++) {
    const ocl_sort_job job = {.count = a.count,
                              .key_bytes = forms[i].key_bytes,
                              .value_bytes = forms[i].value_bytes,
                              .end_bit = CHAR_BIT * (int)forms[i].key_bytes};
    Result result = {.contender = ours};
    PetscCallOpenCL(measure(&a, job, bench->samples, &result));
    PetscCall(BenchRecord(bench, forms[i].name, subject, result));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
