#include "plugin/takeover/gather/rows.h"

#include "kernels/runtime/transfer.h"
#include "plugin/mat/assembly/device_only.h"
#include "plugin/mat/mat.h"
#include "plugin/report/gathered_work.h"
#include "plugin/takeover/gather/twin_mat.h"
#include "plugin/takeover/gather/vec.h"

static uint64_t latest_version;

// The columns of a rank's own group, and the others.
typedef struct {
  LocalRows own, foreign;
} Blocks;

static void BlocksRelease(Blocks *blocks) {
  LocalRowsRelease(&blocks->own);
  LocalRowsRelease(&blocks->foreign);
}

static bool IsCoupled(const Group *group, const RowSource *source) {
  return group->count > 1 && !source->is_block_diagonal;
}

// With one group, no column changes its number.
static PetscErrorCode WriteBlocks(const Group *group, const RowSource *source, bool has_pattern,
                                  Blocks *blocks) {
  const bool splits = has_pattern ? group->count > 1 : IsCoupled(group, source);
  PetscFunctionBegin;
  PetscCall(source->write(source->context, has_pattern || splits, &blocks->own));
  if (splits) PetscCall(LocalRowsSplit(&blocks->own, group, source->columns, &blocks->foreign));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Makes the rows' ends count from the group's first entry, and gives the group's entries.
static PetscErrorCode CountInGroup(const Group *group, LocalRows *rows, PetscInt64 *total) {
  const PetscInt64 own = rows->entries;
  PetscInt64 end;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Scan(&own, &end, 1, MPIU_INT64, MPI_SUM, group->members));
  PetscCallMPI(MPI_Allreduce(&own, total, 1, MPIU_INT64, MPI_SUM, group->members));
  for (PetscInt row = 0; *total < INT32_MAX && row < rows->rows; row++)
    rows->row_end[row] += (PetscInt)(end - own);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UploadIndices(const Gathering *gathering, PetscInt indices[], PetscInt count,
                                    ocl_span to) {
  const GroupArray own = {.cargo = OCL_CARGO_PATTERN,
                          .host = indices,
                          .count = (size_t)count,
                          .host_bytes = sizeof *indices,
                          .device_bytes = sizeof(cl_int)};
  return GroupUpload(&gathering->group, &gathering->stage, own, to);
}

static PetscErrorCode UploadValues(const Gathering *gathering, const LocalRows *rows,
                                   ocl_buffer to) {
  const GroupArray own = {.cargo = OCL_CARGO_VALUES,
                          .host = rows->values,
                          .count = (size_t)rows->entries,
                          .host_bytes = sizeof(PetscScalar),
                          .device_bytes = sizeof(PetscScalar)};
  return GroupUpload(&gathering->group, &gathering->stage, own, (ocl_span){.buffer = to});
}

static PetscErrorCode UploadRows(const Gathering *gathering, TwinShape shape, const LocalRows *rows,
                                 PetscInt64 entries, ocl_csr *csr) {
  static const cl_int zero = 0;
  PetscFunctionBegin;
  if (gathering->group.is_leader) {
    PetscCallOpenCL(ocl_csr_check_size((size_t)shape.rows, (size_t)shape.columns, (size_t)entries));
    PetscCallOpenCL(
        ocl_csr_acquire((size_t)shape.rows, (size_t)shape.columns, (size_t)entries, csr));
    PetscCallOpenCL(ocl_upload(OCL_CARGO_OTHER, csr->row_start, 0, &zero, sizeof zero));
  }
  PetscCall(UploadIndices(gathering, rows->row_end, rows->rows,
                          (ocl_span){.buffer = csr->row_start, .offset = 1}));
  PetscCall(
      UploadIndices(gathering, rows->column, rows->entries, (ocl_span){.buffer = csr->column}));
  PetscCall(UploadValues(gathering, rows, csr->value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindShape(const Group *group, const RowSource *source, TwinShape *shape) {
  SCRATCH_GROUP_NUMBERING(rows);
  SCRATCH_GROUP_NUMBERING(columns);
  PetscFunctionBegin;
  PetscCall(GroupNumberingCreate(group, source->rows, &rows));
  PetscCall(GroupNumberingCreate(group, source->columns, &columns));
  *shape = (TwinShape){.comm = group->count > 1 && source->is_block_diagonal ? PETSC_COMM_SELF
                                                                             : group->leaders,
                       .rows = rows.end - rows.begin,
                       .columns = columns.end - columns.begin};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode JoinRows(const Group *group, const LocalRows *own, LocalRows *joined) {
  PetscFunctionBegin;
  PetscCall(GroupJoinLists(group, own->row_end, own->rows, MPIU_INT, &joined->row_end));
  PetscCall(GroupJoinLists(group, own->column, own->entries, MPIU_INT, &joined->column));
  PetscCall(GroupJoinLists(group, own->values, own->entries, MPIU_SCALAR, &joined->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatheredRowsCreate(const Gathering *gathering, const RowSource *source,
                                  GatheredRows *rows) {
  const Group *group = &gathering->group;
  const bool is_coupled = IsCoupled(group, source);
  __attribute__((cleanup(BlocksRelease))) Blocks blocks = {0};
  PetscInt64 entries = 0, foreign_entries = 0;
  TwinShape shape = {0};
  SCRATCH_LOCAL_ROWS(coupling);
  OCL_SCRATCH_CSR(csr);
  LOGGED_AS(EVENT_GATHER_MAT);
  PetscFunctionBegin;
  PetscCall(GatheredRowsDestroy(rows));
  PetscCall(WriteBlocks(group, source, true, &blocks));
  PetscCall(CountInGroup(group, &blocks.own, &entries));
  if (is_coupled) PetscCall(CountInGroup(group, &blocks.foreign, &foreign_entries));
  bool fits = entries + foreign_entries < INT32_MAX;
  PetscCall(GroupEveryRank(group, &fits));
  if (!fits) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(FindShape(group, source, &shape));
  PetscCall(UploadRows(gathering, shape, &blocks.own, entries, &csr));
  if (is_coupled) PetscCall(JoinRows(group, &blocks.foreign, &coupling));
  if (group->is_leader)
    PetscCall(TwinMatCreate(shape, &csr, is_coupled ? &coupling : NULL, &rows->twin));
  rows->exists = true;
  rows->version = ++latest_version;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatheredRowsUpdate(const Gathering *gathering, const RowSource *source,
                                  GatheredRows *rows) {
  const Group *group = &gathering->group;
  __attribute__((cleanup(BlocksRelease))) Blocks blocks = {0};
  SCRATCH_ARRAY(PetscScalar, coupling);
  MatBlocks of_twin = {0};
  ocl_buffer values = {0};
  LOGGED_AS(EVENT_GATHER_MAT);
  PetscFunctionBegin;
  PetscCall(WriteBlocks(group, source, false, &blocks));
  if (rows->twin) PetscCall(MatGetBlocks(rows->twin, &of_twin));
  if (rows->twin) PetscCall(MatDeviceOnlyGetValues(of_twin.diagonal, &values));
  PetscCall(UploadValues(gathering, &blocks.own, values));
  if (IsCoupled(group, source))
    PetscCall(GroupJoinLists(group, blocks.foreign.values, blocks.foreign.entries, MPIU_SCALAR,
                             &coupling));
  if (rows->twin) PetscCall(MatDeviceOnlyRestoreValues(of_twin.diagonal));
  if (of_twin.off_diagonal) PetscCall(TwinMatSetCoupling(rows->twin, coupling));
  rows->version = ++latest_version;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatheredRowsFetch(const GatheredRows *rows) {
  MatBlocks blocks;
  PetscFunctionBegin;
  if (rows->twin) PetscCall(MatGetBlocks(rows->twin, &blocks));
  if (rows->twin) PetscCall(MatStoreGetHost(blocks.diagonal, OCL_READ));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatheredRowsDestroy(GatheredRows *rows) {
  const PetscErrorCode outcome = MatDestroy(&rows->twin);
  *rows = (GatheredRows){0};
  return outcome;
}

PetscErrorCode GatheredRowsMultiply(const GatheredRows *rows, bool transposes, Vec x, Vec addend,
                                    Vec z) {
  Mat A = rows->twin;
  PetscFunctionBegin;
  PetscCall(VecGetTwin(x, OCL_READ, &x));
  if (addend) PetscCall(VecGetTwin(addend, OCL_READ, &addend));
  PetscCall(VecGetTwin(z, OCL_WRITE, &z));
  if (A && addend)
    PetscCall((transposes ? A->ops->multtransposeadd : A->ops->multadd)(A, x, addend, z));
  else if (A)
    PetscCall((transposes ? A->ops->multtranspose : A->ops->mult)(A, x, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}
