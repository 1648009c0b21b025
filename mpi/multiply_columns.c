#include "mpi/multiply_columns.h"

#include "kernels/sparse/survey.h"
#include "kernels/spmm/spmm.h"

#include <petscsf.h>

// Beyond this length, the one work-item that sums a row keeps the whole device waiting.
enum { LONGEST_ROW = 2048, MOST_BATCHES = MOST_COLUMNS_AT_ONCE / OCL_SPMM_WIDTH };

// The columns of a product, as the launches take them.
typedef struct {
  size_t count;
  ocl_columns of[MOST_BATCHES];
} Batches;

static Batches BatchesFor(size_t columns, size_t step) {
  Batches batches = {.count = ocl_ceil_div(columns, OCL_SPMM_WIDTH)};
  for (size_t i = 0; i < batches.count; i++)
    batches.of[i] =
        (ocl_columns){.count = ocl_min(columns - i * OCL_SPMM_WIDTH, OCL_SPMM_WIDTH), .step = step};
  return batches;
}

static ocl_span *SpanOf(Batches *batches, size_t j) {
  return &batches->of[j / OCL_SPMM_WIDTH].spans[j % OCL_SPMM_WIDTH];
}

static ocl_status open_columns(size_t count, const ocl_vector vectors[], ocl_access access,
                               Batches *batches) {
  *batches = BatchesFor(count, 1);
  for (size_t j = 0; j < count; j++)
    OCL_TRY(ocl_device_open(vectors[j], access, SpanOf(batches, j)));
  return OCL_OK;
}

static Batches ColumnsOfParcel(const ocl_parcel *parcel, size_t count) {
  Batches batches = BatchesFor(count, count);
  for (size_t j = 0; j < count; j++)
    *SpanOf(&batches, j) = (ocl_span){.buffer = parcel->device, .offset = j};
  return batches;
}

static void DropParcels(ColumnsWorkspace *workspace) {
  ocl_parcel_destroy(&workspace->out);
  ocl_parcel_destroy(&workspace->in);
  workspace->out = workspace->in = (ocl_parcel){0};
  workspace->width = 0;
}

void ColumnsWorkspaceEmpty(ColumnsWorkspace *workspace) {
  DropParcels(workspace);
  *workspace = (ColumnsWorkspace){0};
}

static ocl_status survey_diagonal(DistributedRows rows, ColumnsWorkspace *workspace) {
  ocl_survey survey = {0};
  if (rows.diagonal->csr.entries > LONGEST_ROW)
    OCL_TRY(ocl_survey_pattern(&rows.diagonal->csr, &survey));
  workspace->has_long_rows = survey.longest_row > LONGEST_ROW;
  workspace->is_surveyed = true;
  return OCL_OK;
}

// Packs the entries of x that other ranks need, and starts their download.
static ocl_status begin_exchange(DistributedRows rows, ColumnsWorkspace *workspace, size_t count,
                                 const Batches *x) {
  const size_t ghosts = rows.off_diagonal->csr.columns;
  PetscSF sf;
  ocl_buffer boundary;
  size_t packed;
  HaloGetGraph(rows.halo, &sf, &boundary, &packed);
  if (workspace->width < count) {
    DropParcels(workspace);
    OCL_TRY(ocl_csr_check_size(packed * count, ghosts * count, 0));
    OCL_TRY(ocl_parcel_create(packed * count, &workspace->out));
    OCL_TRY(ocl_parcel_create(ghosts * count, &workspace->in));
    workspace->width = count;
  }
  workspace->out.count = packed * count;
  workspace->in.count = ghosts * count;
  const Batches out = ColumnsOfParcel(&workspace->out, count);
  for (size_t i = 0; i < x->count; i++)
    OCL_TRY(ocl_gather_columns(&out.of[i], &x->of[i], boundary, packed));
  return ocl_parcel_start_download(&workspace->out);
}

static void TypeRelease(MPI_Datatype *type) {
  if (*type != MPI_DATATYPE_NULL) (void)MPI_Type_free(type);
}

static PetscErrorCode EndExchange(Halo *halo, ColumnsWorkspace *workspace, size_t count) {
  __attribute__((cleanup(TypeRelease))) MPI_Datatype unit = MPI_DATATYPE_NULL;
  void *out = workspace->out.host.host, *in = workspace->in.host.host;
  PetscSF sf;
  ocl_buffer boundary;
  size_t packed;
  PetscFunctionBegin;
  HaloGetGraph(halo, &sf, &boundary, &packed);
  PetscCallMPI(MPI_Type_contiguous((int)count, MPIU_SCALAR, &unit));
  PetscCallMPI(MPI_Type_commit(&unit));
  PetscCallOpenCL(ocl_parcels_wait(&workspace->out, &workspace->in));
  PetscCall(PetscSFBcastWithMemTypeBegin(sf, unit, PETSC_MEMTYPE_HOST, out, PETSC_MEMTYPE_HOST, in,
                                         MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(sf, unit, out, in, MPI_REPLACE));
  PetscCallOpenCL(ocl_parcel_start_upload(&workspace->in));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The kernels of a single product are faster for a lone column, and share a long row out.
static ocl_status multiply_diagonal(ocl_matrix *block, bool has_long_rows, const ocl_columns *x,
                                    const ocl_columns *z) {
  if (x->count > 1 && !has_long_rows) return ocl_spmm(&block->csr, x, false, z);
  for (size_t j = 0; j < x->count; j++)
    OCL_TRY(ocl_matrix_launch(block, &(ocl_product){.x = x->spans[j], .z = z->spans[j]}));
  return OCL_OK;
}

PetscErrorCode DistributedMultiplyColumns(DistributedRows rows, ColumnsWorkspace *workspace,
                                          size_t count, const ocl_vector x[],
                                          const ocl_vector z[]) {
  Batches from, to;
  PetscFunctionBegin;
  if (!workspace->is_surveyed) PetscCallOpenCL(survey_diagonal(rows, workspace));
  PetscCallOpenCL(open_columns(count, x, OCL_READ, &from));
  PetscCallOpenCL(open_columns(count, z, OCL_WRITE, &to));
  if (rows.halo) PetscCallOpenCL(begin_exchange(rows, workspace, count, &from));
  for (size_t i = 0; i < from.count; i++)
    PetscCallOpenCL(
        multiply_diagonal(rows.diagonal, workspace->has_long_rows, &from.of[i], &to.of[i]));
  if (rows.halo) {
    PetscCall(EndExchange(rows.halo, workspace, count));
    from = ColumnsOfParcel(&workspace->in, count);
    for (size_t i = 0; i < from.count; i++)
      PetscCallOpenCL(ocl_spmm(&rows.off_diagonal->csr, &from.of[i], true, &to.of[i]));
  }
  for (size_t j = 0; j < count; j++) PetscCallOpenCL(ocl_device_close(z[j], OCL_WRITE));
  PetscFunctionReturn(PETSC_SUCCESS);
}
