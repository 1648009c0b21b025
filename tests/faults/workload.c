#include "tests/faults/workload.h"

#include "plugin/petsc/compat.h"
#include "plugin/petscopencl.h"

#include <string.h>

enum { SIDE = 6, ROWS = SIDE * SIDE, MOST_ENTRIES = 5 * ROWS };

static PetscScalar EntryAt(PetscInt row, PetscInt column) {
  return row == column ? (PetscReal)(4 + row % 3) : -1;
}

// Each rank gives rows from all over the matrix.
static PetscErrorCode Assemble(MPI_Comm comm, MatType type, Mat *A) {
  static const PetscInt steps[] = {-SIDE, -1, 0, 1, SIDE};
  PetscInt rows[MOST_ENTRIES], columns[MOST_ENTRIES], count = 0;
  PetscScalar values[MOST_ENTRIES];
  PetscMPIInt rank, size;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  for (PetscInt row = rank; row < ROWS; row += size)
    for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(steps); k++) {
      rows[count] = row;
      columns[count] = row + steps[k];
      values[count] = EntryAt(row, columns[count]);
      if (columns[count] >= 0 && columns[count] < ROWS) count++;
    }
  PetscCall(MatCreate(comm, A));
  PetscCall(MatSetSizes(*A, PETSC_DECIDE, PETSC_DECIDE, ROWS, ROWS));
  PetscCall(MatSetType(*A, type));
  PetscCall(MatSetPreallocationCOO(*A, count, rows, columns));
  PetscCall(MatSetValuesCOO(*A, values, INSERT_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateVectors(Workload *work) {
  PetscInt first, end;
  PetscScalar *entries;
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(work->A, &work->x, &work->b));
  PetscCall(VecGetOwnershipRange(work->b, &first, &end));
  PetscCall(VecCreateMPI(PetscObjectComm((PetscObject)work->b), end - first, ROWS, &work->on_host));
  PetscCall(VecGetArrayWrite(work->b, &entries));
  for (PetscInt i = first; i < end; i++) entries[i - first] = (PetscReal)i;
  PetscCall(VecRestoreArrayWrite(work->b, &entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(Workload *work, PCType type, PetscReal *norm) {
  PC pc;
  PetscFunctionBegin;
  PetscCall(KSPDestroy(&work->ksp));
  PetscCall(KSPCreate(PetscObjectComm((PetscObject)work->A), &work->ksp));
  PetscCall(KSPSetOperators(work->ksp, work->A, work->A));
  PetscCall(KSPSetType(work->ksp, KSPCG));
  PetscCall(KSPSetTolerances(work->ksp, (PetscReal)1e-4, 0, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPSetErrorIfNotConverged(work->ksp, PETSC_TRUE));
  PetscCall(KSPGetPC(work->ksp, &pc));
  PetscCall(PCSetType(pc, type));
  PetscCall(KSPSolve(work->ksp, work->b, work->x));
  PetscCall(VecNorm(work->x, NORM_2, norm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WorkloadRun(MPI_Comm comm, MatType type, Workload *work) {
  PetscFunctionBegin;
  PetscCall(Assemble(comm, type, &work->A));
  PetscCall(CreateVectors(work));
  work->has_inputs = true;
  PetscCall(MatMultTranspose(work->A, work->b, work->on_host));
  PetscCall(VecCopy(work->on_host, work->x));
  PetscCall(VecNorm(work->x, NORM_2, &work->results[0]));
  PetscCall(MatMatMult(work->A, work->A, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &work->square));
  PetscCall(MatTranspose(work->square, MAT_INPLACE_MATRIX, &work->square));
  PetscCall(MatAXPY(work->square, 2, work->A, DIFFERENT_NONZERO_PATTERN));
  PetscCall(MatNorm(work->square, NORM_FROBENIUS, &work->results[1]));
  PetscCall(Solve(work, PCBJACOBI, &work->results[2]));
  PetscCall(Solve(work, strcmp(type, MATAIJ) ? PCAMGOPENCL : PCGAMG, &work->results[3]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WorkloadRunGathered(MPI_Comm comm, Workload *work) {
  static const PCType types[WORKLOAD_RESULTS] = {PCSOR, PCASM, PCPBJACOBI, PCAMGOPENCL};
  PetscFunctionBegin;
  PetscCall(Assemble(comm, MATAIJ, &work->A));
  PetscCall(CreateVectors(work));
  work->has_inputs = true;
  for (int i = 0; i < WORKLOAD_RESULTS; i++) PetscCall(Solve(work, types[i], &work->results[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WorkloadCheckInputs(const Workload *work, bool *are_intact) {
  const PetscScalar *b, *values;
  const PetscInt *columns;
  PetscInt first, end, length;
  PetscFunctionBegin;
  *are_intact = true;
  if (!work->has_inputs) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetOwnershipRange(work->A, &first, &end));
  PetscCall(VecGetArrayRead(work->b, &b));
  for (PetscInt row = first; row < end; row++) {
    if (b[row - first] != (PetscReal)row) *are_intact = false;
    PetscCall(MatGetRow(work->A, row, &length, &columns, &values));
    for (PetscInt k = 0; k < length; k++)
      if (values[k] != EntryAt(row, columns[k])) *are_intact = false;
    PetscCall(MatRestoreRow(work->A, row, &length, &columns, &values));
  }
  PetscCall(VecRestoreArrayRead(work->b, &b));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WorkloadDestroy(Workload *work) {
  PetscFunctionBegin;
  PetscCall(KSPDestroy(&work->ksp));
  PetscCall(VecDestroy(&work->on_host));
  PetscCall(VecDestroy(&work->x));
  PetscCall(VecDestroy(&work->b));
  PetscCall(MatDestroy(&work->square));
  PetscCall(MatDestroy(&work->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
