#include "plugin/vec/coo.h"

#include "plugin/vec/operand.h"
#include "plugin/vec/operations.h"
#include "plugin/vec/state.h"

static PetscErrorCode VecSetPreallocationCOO_OpenCL(Vec v, PetscCount count,
                                                    const PetscInt rows[]) {
  const AssemblyTarget target = {.comm = PetscObjectComm((PetscObject)v),
                                 .rows = v->map,
                                 .refuses_negative = !v->stash.ignorenegidx,
                                 .ignores_foreign_rows = v->stash.donotstash};
  Assembly fresh = {0};
  VecState *state;
  OCL_SCRATCH_LIST(list);
  PetscFunctionBegin;
  PetscCall(VecStateGet(v, &state));
  PetscCall(AssemblyUploadIndices(target, count, rows, NULL, &list));
  const PetscErrorCode outcome = AssemblyCreate(target, &list, &fresh, NULL);
  PetscCall(AssemblyDestroy(outcome ? &fresh : &state->assembly));
  PetscCall(outcome);
  state->assembly = fresh;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecGetAssembly(Vec v, const Assembly **assembly) {
  VecState *state;
  PetscFunctionBegin;
  PetscCall(VecStateGet(v, &state));
  PetscCheck(state->assembly.runs.starts.mem, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "Call VecSetPreallocationCOO() on this vector before setting its COO values");
  *assembly = &state->assembly;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecAssemble(Vec v, const Assembly *assembly, ocl_buffer given, InsertMode mode) {
  const ocl_access access = mode == INSERT_VALUES ? OCL_WRITE : OCL_READ_WRITE;
  SCOPED_OPERANDS(sums);
  ocl_terms terms;
  ocl_span span;
  OCL_SCRATCH(received);
  PetscFunctionBegin;
  PetscCall(AssemblyExchange(assembly, given, &received, &terms));
  PetscCall(VecOperandGet(v, access, v->map->n, sums));
  PetscCallOpenCL(ocl_device_open(sums->vector, access, &span));
  PetscCallOpenCL(
      ocl_sum_runs(assembly->runs, 0, sums->vector.length, terms, access & OCL_READ, span));
  PetscCallOpenCL(ocl_device_close(sums->vector, access));
  PetscCall(VecOperandsRestore(1, sums));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecSetValuesCOO_OpenCL(Vec v, const PetscScalar values[], InsertMode mode) {
  const Assembly *assembly = NULL;
  OCL_SCRATCH(given);
  PetscFunctionBegin;
  PetscCall(VecGetAssembly(v, &assembly));
  PetscCall(AssemblyUploadValues(assembly, values, &given));
  PetscCall(VecAssemble(v, assembly, given, mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecInstallCOO(VecOps ops) {
  ops->setpreallocationcoo = VecSetPreallocationCOO_OpenCL;
  ops->setvaluescoo = VecSetValuesCOO_OpenCL;
}
