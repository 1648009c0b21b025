#include "plugin/command/check/trial.h"

#include "kernels/runtime/runtime.h"

#include <stdarg.h>
#include <string.h>

// The host adds a hundred thousand terms in another order.
static const PetscReal rounding = 4096 * PETSC_MACHINE_EPSILON;

void TrialExpect(Trial *trial, bool holds, const char format[], ...) {
  va_list arguments;
  if (holds || !trial->is_ours || *trial->fault) return;
  va_start(arguments, format);
  (void)vsnprintf(trial->fault, sizeof trial->fault, format, arguments);
  va_end(arguments);
}

static uint64_t VectorDownloads(void) {
  return ocl.counters.downloads[OCL_CARGO_VECTOR].count;
}

static int NameLength(const char call[]) {
  return (int)strcspn(call, "(");
}

PetscErrorCode TrialBeginCall(Trial *trial, const char call[]) {
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_settle());
  trial->call = call;
  trial->launches = ocl.counters.launches;
  trial->downloads = VectorDownloads();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TrialEndCall(Trial *trial) {
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_finish());
  const bool has_launched = ocl.counters.launches > trial->launches;
  PetscCheck(trial->is_ours || !has_launched, PETSC_COMM_SELF, PETSC_ERR_PLIB,
             "the reference for %s ran on the device", trial->call);
  TrialExpect(trial, has_launched && VectorDownloads() == trial->downloads,
              "%.*s did not run on the device", NameLength(trial->call), trial->call);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Compare(Trial *trial, PetscInt count, const PetscScalar found[],
                    const PetscScalar expected[], PetscReal tolerance) {
  PetscReal largest = 0;
  for (PetscInt i = 0; i < count; i++) largest = PetscMax(largest, PetscAbsScalar(expected[i]));
  for (PetscInt i = 0; i < count; i++) {
    const PetscReal error = PetscAbsScalar(found[i] - expected[i]);
    TrialExpect(trial, error <= tolerance * largest,
                "after %.*s, value %" PetscInt_FMT " of %" PetscInt_FMT
                " is off by %.3g, where the host's has the size %.3g",
                NameLength(trial->call), trial->call, i, count, (double)error,
                (double)PetscAbsScalar(expected[i]));
  }
}

static PetscErrorCode Keep(Trial *trial, PetscInt count, const PetscScalar values[],
                           PetscReal tolerance) {
  const int place = trial->result_count++;
  PetscFunctionBegin;
  PetscCheck(place < MAX_TRIAL_RESULTS, PETSC_COMM_SELF, PETSC_ERR_PLIB, "too many results");
  if (!trial->is_ours) {
    trial->expected[place].count = count;
    PetscCall(PetscMalloc1(count, &trial->expected[place].values));
    PetscCall(PetscArraycpy(trial->expected[place].values, values, count));
  }
  const PetscInt expected_count = trial->expected[place].count;
  TrialExpect(trial, count == expected_count,
              "after %.*s, there are %" PetscInt_FMT " values, and on the host %" PetscInt_FMT,
              NameLength(trial->call), trial->call, count, expected_count);
  if (count == expected_count)
    Compare(trial, count, values, trial->expected[place].values, tolerance);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TrialKeepScalars(Trial *trial, PetscInt count, const PetscScalar values[]) {
  return Keep(trial, count, values, rounding);
}

PetscErrorCode TrialKeepIntegers(Trial *trial, PetscInt count, const uint32_t values[]) {
  SCRATCH_ARRAY(PetscScalar, scalars);
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(count, &scalars));
  for (PetscInt i = 0; i < count; i++) scalars[i] = (PetscReal)values[i];
  PetscCall(Keep(trial, count, scalars, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TrialKeepVec(Trial *trial, Vec v) {
  const uint64_t downloads = VectorDownloads();
  const PetscScalar *values;
  PetscInt length;
  PetscFunctionBegin;
  PetscCall(VecGetLocalSize(v, &length));
  PetscCall(VecGetArrayRead(v, &values));
  TrialExpect(trial, VectorDownloads() > downloads, "the result of %.*s was not on the device",
              NameLength(trial->call), trial->call);
  PetscCall(TrialKeepScalars(trial, length, values));
  PetscCall(VecRestoreArrayRead(v, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TrialKeepMat(Trial *trial, Mat A) {
  PetscInt first, end, length, count = 0;
  SCRATCH_ARRAY(PetscScalar, values);
  SCRATCH_ARRAY(uint32_t, pattern);
  MatInfo info;
  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  const PetscInt entries = (PetscInt)info.nz_used;
  PetscCall(PetscCalloc1(entries, &values));
  PetscCall(PetscCalloc1(entries + end - first, &pattern));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt *row_columns;
    const PetscScalar *row_values;
    PetscCall(MatGetRow(A, row, &length, &row_columns, &row_values));
    pattern[entries + row - first] = (uint32_t)length;
    for (PetscInt k = 0; k < length && count < entries; k++, count++) {
      pattern[count] = (uint32_t)row_columns[k];
      values[count] = row_values[k];
    }
    PetscCall(MatRestoreRow(A, row, &length, &row_columns, &row_values));
  }
  PetscCall(TrialKeepIntegers(trial, entries + end - first, pattern));
  PetscCall(TrialKeepScalars(trial, entries, values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TrialOwn(Trial *trial, void *object) {
  PetscFunctionBegin;
  PetscCheck(trial->object_count < MAX_TRIAL_OBJECTS, PETSC_COMM_SELF, PETSC_ERR_PLIB,
             "too many objects");
  trial->objects[trial->object_count++] = object;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunOnce(Trial *trial, CheckFunction *check, bool is_ours) {
  int rank;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(trial->comm, &rank));
  trial->is_ours = is_ours;
  trial->seed = (uint64_t)rank << 32;
  trial->result_count = 0;
  trial->call = "a transfer";
  PetscCall(check(trial));
  PetscCheck(trial->result_count, PETSC_COMM_SELF, PETSC_ERR_PLIB, "the check kept no result");
  while (trial->object_count) PetscCall(PetscObjectDestroy(&trial->objects[--trial->object_count]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TrialRun(Trial *trial, CheckFunction *check) {
  PetscFunctionBegin;
  PetscErrorCode outcome = RunOnce(trial, check, false);
  if (!outcome) outcome = RunOnce(trial, check, true);
  for (int i = 0; i < MAX_TRIAL_RESULTS; i++) PetscCall(PetscFree(trial->expected[i].values));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}
