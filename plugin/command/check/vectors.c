#include "plugin/command/check/checks.h"

// Several work-groups on any device, and no whole number of tiles.
enum { LENGTH = 100003 };

PetscErrorCode CheckTransfers(Trial *trial) {
  enum { SEVERAL_STAGES = (9 << 20) / sizeof(PetscScalar) };
  const PetscInt lengths[] = {1, LENGTH, SEVERAL_STAGES};
  PetscFunctionBegin;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(lengths); i++) {
    const uint64_t uploads = ocl.counters.uploads[OCL_CARGO_VECTOR].count;
    Vec v;
    PetscCall(TrialCreateVecs(trial, lengths[i], 1, &v));
    TrialExpect(trial, ocl.counters.uploads[OCL_CARGO_VECTOR].count > uploads,
                "a vector was not uploaded");
    PetscCall(TrialKeepVec(trial, v));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Each operation alone is a program to compile, so the others are left to CheckFusedUpdates(),
// which has them all in one.
PetscErrorCode CheckElementwise(Trial *trial) {
  Vec v[3];
  PetscFunctionBegin;
  PetscCall(TrialCreateVecs(trial, LENGTH, 3, v));
  ON_DEVICE(trial, VecAXPY(v[0], TrialRandomScalar(trial), v[1]));
  PetscCall(TrialKeepVec(trial, v[0]));
  ON_DEVICE(trial, VecPointwiseMult(v[2], v[0], v[1]));
  PetscCall(TrialKeepVec(trial, v[2]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckReductions(Trial *trial) {
  PetscScalar dot;
  PetscReal real;
  PetscInt place;
  Vec v[2];
  PetscFunctionBegin;
  PetscCall(TrialCreateVecs(trial, LENGTH, 2, v));
  ON_DEVICE(trial, VecDot(v[0], v[1], &dot));
  PetscCall(TrialKeepScalars(trial, 1, &dot));
  ON_DEVICE(trial, VecNorm(v[0], NORM_2, &real));
  PetscCall(TrialKeepScalars(trial, 1, &(PetscScalar){real}));
  ON_DEVICE(trial, VecNorm(v[0], NORM_INFINITY, &real));
  PetscCall(TrialKeepScalars(trial, 1, &(PetscScalar){real}));
  ON_DEVICE(trial, VecMax(v[1], &place, &real));
  PetscCall(TrialKeepScalars(trial, 1, &(PetscScalar){real}));
  PetscCall(TrialKeepIntegers(trial, 1, &(uint32_t){(uint32_t)place}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckManyVectors(Trial *trial) {
  enum { COUNT = 11 };
  PetscScalar dots[COUNT];
  Vec x, many[COUNT];
  PetscFunctionBegin;
  PetscCall(TrialCreateVecs(trial, LENGTH, 1, &x));
  PetscCall(TrialCreateVecs(trial, LENGTH, COUNT, many));
  ON_DEVICE(trial, VecMDot(x, COUNT, many, dots));
  PetscCall(TrialKeepScalars(trial, COUNT, dots));
  ON_DEVICE(trial, VecMAXPY(x, COUNT, dots, many));
  PetscCall(TrialKeepVec(trial, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunScatter(VecScatter scatter, Vec from, Vec to, InsertMode insertion,
                                 ScatterMode direction) {
  PetscFunctionBegin;
  PetscCall(VecScatterBegin(scatter, from, to, insertion, direction));
  PetscCall(VecScatterEnd(scatter, from, to, insertion, direction));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckScatters(Trial *trial) {
  PetscInt size, *places;
  VecScatter scatter;
  IS sources;
  Vec v[4];
  PetscFunctionBegin;
  PetscCall(TrialCreateVecs(trial, LENGTH, 4, v));
  PetscCall(VecGetSize(v[0], &size));
  PetscCall(PetscMalloc1(LENGTH, &places));
  for (PetscInt i = 0; i < LENGTH; i++) places[i] = TrialRandomIndex(trial, size);
  PetscCall(ISCreateGeneral(trial->comm, LENGTH, places, PETSC_OWN_POINTER, &sources));
  PetscCall(TrialOwn(trial, sources));
  PetscCall(VecScatterCreate(v[0], sources, v[1], NULL, &scatter));
  PetscCall(TrialOwn(trial, scatter));
  ON_DEVICE(trial, RunScatter(scatter, v[0], v[1], INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(TrialKeepVec(trial, v[1]));
  ON_DEVICE(trial, RunScatter(scatter, v[2], v[3], ADD_VALUES, SCATTER_REVERSE));
  PetscCall(TrialKeepVec(trial, v[3]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckAllReductions(Trial *trial) {
  PetscFunctionBegin;
  PetscCall(CheckReductions(trial));
  PetscCall(CheckManyVectors(trial));
  PetscFunctionReturn(PETSC_SUCCESS);
}
