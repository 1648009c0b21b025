#include "mpi/assembly.h"

#include "kernels/runtime/transfer.h"
#include "mpi/foreign_entries.h"

enum { MESSAGE_SIZE = 256 };

static void DescribeFault(const ocl_coo_frame *frame, size_t place, long long row, long long column,
                          char message[MESSAGE_SIZE]) {
  const int length = snprintf(message, MESSAGE_SIZE, "COO entry %zu has ", place);
  char *rest = message + length;
  const size_t room = MESSAGE_SIZE - (size_t)length;
  if (row < 0)
    (void)snprintf(rest, room,
                   "the negative index %lld, and VEC_IGNORE_NEGATIVE_INDICES is not set", row);
  else if (row >= frame->rows)
    (void)snprintf(rest, room, "the row index %lld, but there are %lld rows", row,
                   (long long)frame->rows);
  else if (column >= frame->columns)
    (void)snprintf(rest, room, "the column index %lld, but there are %lld columns", column,
                   (long long)frame->columns);
  else
    (void)snprintf(rest, room,
                   "the row index %lld of another rank, but MAT_NO_OFF_PROC_ENTRIES is set", row);
}

// If any rank has a message, all fail with that of the first, so that none is left waiting.
static PetscErrorCode FailTogether(MPI_Comm comm, char message[MESSAGE_SIZE]) {
  PetscMPIInt rank, size;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  if (!*message) rank = size;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_MIN, comm));
  if (rank == size) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Bcast(message, MESSAGE_SIZE, MPI_CHAR, rank, comm));
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "On rank %d, %s", rank, message);
}

PetscErrorCode AssemblyUploadIndices(AssemblyTarget target, PetscCount count, const PetscInt rows[],
                                     const PetscInt columns[], ocl_coo_list *list) {
  const ocl_coo_frame frame = AssemblyFrame(target);
  char message[MESSAGE_SIZE] = "";
  size_t fault = 0;
  PetscFunctionBegin;
  PetscCheck(count >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "The number of COO entries, %lld, is negative", (long long)count);
  *list = (ocl_coo_list){.count = (size_t)count, .index_bytes = sizeof(PetscInt)};
  PetscCallOpenCL(ocl_coo_upload(rows, columns, target.columns != NULL, list));
  PetscCallOpenCL(ocl_coo_find_fault(&frame, list, &fault));
  if (fault < list->count)
    DescribeFault(&frame, fault, rows[fault], target.columns ? columns[fault] : 0, message);
  PetscCall(FailTogether(target.comm, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AssemblyCreate(AssemblyTarget target, ocl_coo_list *list, Assembly *assembly,
                              ocl_coo_pattern *pattern) {
  const ocl_coo_frame frame = AssemblyFrame(target);
  OCL_SCRATCH_LIST(received);
  PetscMPIInt size;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(target.comm, &size));
  if (size > 1) PetscCall(ForeignEntriesSend(target, list, &received, &assembly->exchange));
  assembly->given = list->count;
  assembly->received = received.count;
  ocl_coo_list *const lists[] = {list, &received};
  PetscCallOpenCL(
      pattern ? ocl_coo_merge_matrix(&frame, sizeof(PetscInt), lists, &assembly->runs, pattern)
              : ocl_coo_merge_vector(&frame, lists, &assembly->runs));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AssemblyDestroy(Assembly *assembly) {
  ocl_runs_release(&assembly->runs);
  return ScatterDestroy(&assembly->exchange);
}

PetscErrorCode AssemblyUploadValues(const Assembly *assembly, const PetscScalar values[],
                                    ocl_buffer *given) {
  const size_t bytes = assembly->given * sizeof *values;
  const PetscScalar zero = 0;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_buffer_acquire(bytes, given));
  PetscCallOpenCL(values ? ocl_upload(OCL_CARGO_VALUES, *given, 0, values, bytes)
                         : ocl_buffer_fill(*given, &zero, sizeof zero, assembly->given));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AssemblyExchange(const Assembly *assembly, ocl_buffer given, ocl_buffer *received,
                                ocl_terms *terms) {
  PetscFunctionBegin;
  if (assembly->exchange) {
    PetscCallOpenCL(ocl_buffer_acquire(assembly->received * sizeof(PetscScalar), received));
    const ScatterRun run = {
        .on_device = true, .from_span = {.buffer = given}, .to_span = {.buffer = *received}};
    PetscCall(ScatterBegin(assembly->exchange, &run));
    PetscCall(ScatterEnd(assembly->exchange, &run));
  }
  *terms = (ocl_terms){.leading = given, .trailing = *received, .leading_count = assembly->given};
  PetscFunctionReturn(PETSC_SUCCESS);
}
