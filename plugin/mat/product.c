// Chooses who computes a product of matrices. PETSc asks the operands' common operation, or else
// looks for a function by their exact type names. What has no kernel goes to the function that it
// would have found for stock matrices.
#include "plugin/mat/product.h"

#include "plugin/report/host_work.h"

#include <string.h>

typedef PetscErrorCode ProductSetUp(Mat);

#define SET_UP(types) "MatProductSetFromOptions_" types "_C"

static ProductSetUp MatProductSetFromOptions_OpenCL;

static PetscErrorCode AsksForStockAlgorithm(Mat C, PetscBool *asks) {
  static const char *const options[] = {[MATPRODUCT_AB] = "-matmatmult_via",
                                        [MATPRODUCT_AtB] = "-mattransposematmult_via",
                                        [MATPRODUCT_PtAP] = "-matptap_via"};
  const Mat_Product *product = C->product;
  const PetscObject object = (PetscObject)C;
  PetscFunctionBegin;
  *asks = product->alg && strcmp(product->alg, "default") != 0 ? PETSC_TRUE : PETSC_FALSE;
  if (!*asks)
    PetscCall(PetscOptionsHasName(
        object->options, object->prefix,
        product->api_user ? options[product->type] : "-mat_product_algorithm", asks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock has the message for layouts that do not fit.
static PetscErrorCode LayoutsFit(const Mat_Product *product, PetscBool *fit) {
  Mat A = product->A;
  PetscFunctionBegin;
  *fit = PETSC_TRUE;
  if (product->type != MATPRODUCT_AtB)
    PetscCall(PetscLayoutCompare(A->cmap, product->B->rmap, fit));
  if (product->type != MATPRODUCT_AB && *fit)
    PetscCall(PetscLayoutCompare(A->rmap, product->B->rmap, fit));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TryDevice(Mat C) {
  const MatProductType type = C->product->type;
  Mat A = C->product->A;
  PetscBool fit, asks_for_stock;
  bool on_device = false;
  PetscFunctionBegin;
  if (type != MATPRODUCT_AB && type != MATPRODUCT_AtB && type != MATPRODUCT_PtAP)
    PetscFunctionReturn(PETSC_SUCCESS);
  if (!A->structure_only) PetscCall(MatRunsOnDevice(A, &on_device));
  if (!on_device || MatFamilyOf(A)->is_blocked) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(LayoutsFit(C->product, &fit));
  PetscCall(AsksForStockAlgorithm(C, &asks_for_stock));
  if (!fit || asks_for_stock) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatProductTrySparse(C));
  PetscCall(MatProductTryDense(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ProductSetUp *StockOperation(Mat A) {
  ProductSetUp *set_up = A->ops->productsetfromoptions;
  return set_up == MatProductSetFromOptions_OpenCL ? MatFamilyOf(A)->stock.productsetfromoptions
                                                   : set_up;
}

static PetscErrorCode TryOperands(Mat C, int count, const Mat operands[], const char name[]) {
  PetscFunctionBegin;
  for (int i = 0; i < count && !C->ops->productsymbolic; i++) {
    ProductSetUp *set_up;
    PetscCall(PetscObjectQueryFunction((PetscObject)operands[i], name, &set_up));
    if (set_up && set_up != MatProductSetFromOptions_OpenCL) PetscCall(set_up(C));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TryStock(Mat C) {
  const Mat operands[] = {C->product->A, C->product->B, C->product->C};
  const int count = C->product->type == MATPRODUCT_ABC ? 3 : 2;
  ProductSetUp *common = StockOperation(operands[0]);
  char name[256] = "MatProductSetFromOptions_";
  PetscFunctionBegin;
  for (int i = 0; i < count; i++) {
    if (StockOperation(operands[i]) != common) common = NULL;
    PetscCall(PetscStrlcat(name, ((PetscObject)operands[i])->type_name, sizeof name));
    char *suffix = strstr(name, "opencl");
    if (suffix) *suffix = '\0';
    PetscCall(PetscStrlcat(name, i + 1 < count ? "_" : "_C", sizeof name));
  }
  if (common) PetscCall(common(C));
  PetscCall(TryOperands(C, count, operands, name));
  PetscCall(TryOperands(C, count, operands, SET_UP("anytype")));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductSetFromOptions_OpenCL(Mat C) {
  bool belongs = false;
  PetscFunctionBegin;
  if (!C->ops->productsymbolic) PetscCall(TryDevice(C));
  if (C->ops->productsymbolic) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatBelongsOnDevice(C->product->A, &belongs));
  if (belongs) HostWorkBeginOnMatrix(C, "MatProduct");
  PetscCall(TryStock(C));
  HostWorkEnd(C);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductSetSizes(Mat C) {
  const Mat_Product *product = C->product;
  PetscLayout columns = product->B->cmap, rows = columns;
  PetscInt row_block, column_block;
  PetscFunctionBegin;
  if (product->type == MATPRODUCT_AB) rows = product->A->rmap;
  if (product->type == MATPRODUCT_AtB) rows = product->A->cmap;
  PetscCall(MatSetSizes(C, rows->n, columns->n, rows->N, columns->N));
  PetscCall(PetscLayoutGetBlockSize(rows, &row_block));
  PetscCall(PetscLayoutGetBlockSize(columns, &column_block));
  if (row_block > 1 || column_block > 1) PetscCall(MatSetBlockSizes(C, row_block, column_block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatInstallProducts(MatOps ops) {
  ops->productsetfromoptions = MatProductSetFromOptions_OpenCL;
}

static PetscErrorCode Compose(Mat A, const char name[], bool present) {
  ProductSetUp *set_up = present ? MatProductSetFromOptions_OpenCL : NULL;
  return PetscObjectComposeFunction((PetscObject)A, name, set_up);
}

PetscErrorCode MatComposeProducts(Mat A, bool present) {
  return Compose(A, SET_UP("anytype"), present);
}

// Stock's functions for these are composed with the second operand, and PETSc asks the first.
PetscErrorCode MatComposeSparseProducts(Mat A, const MatFamily *family, bool present) {
  const bool is_mpi = family->is_mpi;
  PetscFunctionBegin;
  if (family->is_blocked) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatComposeProducts(A, present));
  PetscCall(Compose(A, is_mpi ? SET_UP("mpiaij_mpidense") : SET_UP("seqaij_seqdense"), present));
  PetscCall(Compose(A, is_mpi ? SET_UP("mpiaij_mpimaij") : SET_UP("seqaij_seqmaij"), present));
  PetscFunctionReturn(PETSC_SUCCESS);
}
