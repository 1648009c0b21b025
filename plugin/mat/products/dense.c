#include "plugin/mat/products/dense.h"

#include "mpi/multiply_columns.h"
#include "plugin/mat/products/result.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/gpu_columns.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/mat_columns.h"

static const char workspace_key[] = "petsc-opencl workspace for columns";

// It stays with the sparse matrix, so that a product with a new result finds it too.
typedef struct {
  MatVersions versions;
  ColumnsWorkspace columns;
} Workspace;

static PetscErrorCode WorkspaceClear(Workspace *workspace) {
  ColumnsWorkspaceEmpty(&workspace->columns);
  return PETSC_SUCCESS;
}
ATTACHMENT_DESTRUCTOR(DestroyWorkspace, WorkspaceClear)

static PetscErrorCode GetWorkspace(Mat A, ColumnsWorkspace **columns) {
  const PetscObject object = (PetscObject)A;
  Workspace *workspace;
  MatVersions now;
  PetscFunctionBegin;
  PetscCall(MatStoreGetVersions(A, &now));
  PetscCall(AttachmentGet(object, workspace_key, &workspace));
  if (!workspace || workspace->versions.pattern != now.pattern ||
      workspace->versions.ghosts != now.ghosts)
    PetscCall(
        AttachmentCreate(object, workspace_key, sizeof *workspace, DestroyWorkspace, &workspace));
  workspace->versions = now;
  *columns = &workspace->columns;
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  ocl_vector x[MOST_COLUMNS_AT_ONCE], z[MOST_COLUMNS_AT_ONCE];
} Panel;

static void PanelRelease(Panel *panel) {
  for (size_t j = 0; j < MOST_COLUMNS_AT_ONCE; j++) {
    ocl_vector_release(&panel->x[j]);
    ocl_vector_release(&panel->z[j]);
  }
}

static PetscErrorCode MultiplyPanel(DistributedRows rows, ProductForm form,
                                    ColumnsWorkspace *workspace, const MatColumns *b,
                                    const MatColumns *c, size_t first, size_t count) {
  __attribute__((cleanup(PanelRelease))) Panel panel = {0};
  PetscFunctionBegin;
  for (size_t j = 0; j < count; j++) {
    PetscCall(MatColumnsShare(b, first + j, &panel.x[j]));
    PetscCall(MatColumnsShare(c, first + j, &panel.z[j]));
  }
  PetscCall(count == 1 ? DistributedMultiply(rows, form, panel.x[0], (ocl_vector){0}, panel.z[0])
                       : DistributedMultiplyColumns(rows, workspace, count, panel.x, panel.z));
  PetscCall(LogDeviceFlops(2 * (PetscLogDouble)(count * DistributedEntries(rows))));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// How the result's columns are spread over the ranks does not matter.
static PetscErrorCode CheckResult(Mat A, ProductForm form, Mat B, Mat C) {
  const PetscInt rows = (form == FORM_PLAIN ? A->rmap : A->cmap)->n;
  PetscFunctionBegin;
  PetscCheck(C->rmap->n == rows && C->cmap->N == B->cmap->N, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "The result must have %" PetscInt_FMT " local rows and %" PetscInt_FMT " columns",
             rows, B->cmap->N);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A transposed product goes column by column.
static PetscErrorCode Multiply(Mat A, ProductForm form, Mat B, Mat C) {
  const size_t columns = (size_t)B->cmap->N, width = form == FORM_PLAIN ? MOST_COLUMNS_AT_ONCE : 1;
  ColumnsWorkspace *workspace = NULL;
  DistributedRows rows;
  SCOPED_COLUMNS(b);
  SCOPED_COLUMNS(c);
  PetscFunctionBegin;
  PetscCall(CheckResult(A, form, B, C)); // as a reused product may have other operands
  PetscCall(GetWorkspace(A, &workspace));
  PetscCall(MatStoreGetDevice(A, OCL_READ, &rows));
  PetscCall(MatColumnsGet(B, OCL_READ, &b));
  PetscCall(MatColumnsGet(C, OCL_WRITE, &c));
  for (size_t j = 0; j < columns; j += width)
    PetscCall(MultiplyPanel(rows, form, workspace, &b, &c, j, ocl_min(width, columns - j)));
  PetscCall(MatColumnsRestore(&c));
  PetscCall(MatColumnsRestore(&b));
  PetscCall(MatAssemblyBegin(C, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(C, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMatMultNumeric_AIJOpenCL_Dense(Mat A, Mat B, Mat C) {
  return Multiply(A, FORM_PLAIN, B, C);
}

static PetscErrorCode MatTransposeMatMultNumeric_AIJOpenCL_Dense(Mat A, Mat B, Mat C) {
  return Multiply(A, FORM_TRANSPOSE, B, C);
}

static PetscErrorCode MatProductNumeric_AIJOpenCL_Dense(Mat C) {
  const Mat_Product *product = C->product;
  return (product->type == MATPRODUCT_AB
              ? MatMatMultNumeric_AIJOpenCL_Dense
              : MatTransposeMatMultNumeric_AIJOpenCL_Dense)(product->A, product->B, C);
}

static PetscErrorCode IsDense(Mat A, PetscBool *is_dense) {
  return PetscObjectTypeCompareAny((PetscObject)A, is_dense, MATSEQDENSE, MATMPIDENSE,
                                   MATSEQDENSEOPENCL, MATMPIDENSEOPENCL, "");
}

static PetscErrorCode MatProductSymbolic_AIJOpenCL_Dense(Mat C) {
  const ProductForm form = C->product->type == MATPRODUCT_AB ? FORM_PLAIN : FORM_TRANSPOSE;
  PetscFunctionBegin;
  PetscCall(C->preallocated ? CheckResult(C->product->A, form, C->product->B, C)
                            : MatProductSetSizes(C));
  if (!((PetscObject)C)->type_name)
    PetscCall(MatSetType(C, ((PetscObject)C->product->B)->type_name));
  PetscCall(MatSetUp(C));
  C->ops->productsymbolic = MatProductSymbolic_AIJOpenCL_Dense;
  C->ops->productnumeric = MatProductNumeric_AIJOpenCL_Dense;
  // PETSc calls these where it builds a product of three matrices from two products.
  if (C->product->type == MATPRODUCT_AB)
    C->ops->matmultnumeric = MatMatMultNumeric_AIJOpenCL_Dense;
  else
    C->ops->transposematmultnumeric = MatTransposeMatMultNumeric_AIJOpenCL_Dense;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductTryDense(Mat C) {
  PetscBool has_dense_operand, has_dense_result = PETSC_TRUE;
  PetscFunctionBegin;
  PetscCall(IsDense(C->product->B, &has_dense_operand));
  if (((PetscObject)C)->type_name) PetscCall(IsDense(C, &has_dense_result));
  if (has_dense_operand && has_dense_result && C->product->type != MATPRODUCT_PtAP)
    C->ops->productsymbolic = MatProductSymbolic_AIJOpenCL_Dense;
  PetscFunctionReturn(PETSC_SUCCESS);
}
