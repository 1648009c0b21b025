#include "plugin/mat/products/choice.h"

#include "plugin/mat/operations.h"
#include "plugin/mat/products/dense.h"
#include "plugin/mat/products/sparse.h"
#include "plugin/report/host_work.h"
#include "plugin/residency/dense_guards.h"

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
  PetscCall(MatRunsOnDevice(A, &on_device));
  if (!on_device) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(LayoutsFit(C->product, &fit));
  PetscCall(AsksForStockAlgorithm(C, &asks_for_stock));
  if (!fit || asks_for_stock) PetscFunctionReturn(PETSC_SUCCESS);
  if (!MatFamilyOf(A)->is_blocked) PetscCall(MatProductTrySparse(C));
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

// Repeats PETSc's search as if the operands had stock's names and operations.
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
  PetscCall(MatProductGuardDense(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatInstallProducts(MatFamily *family) {
  family->ours.productsetfromoptions = MatProductSetFromOptions_OpenCL;
}

static PetscErrorCode Compose(Mat A, const char name[], bool is_present) {
  ProductSetUp *set_up = is_present ? MatProductSetFromOptions_OpenCL : NULL;
  return PetscObjectComposeFunction((PetscObject)A, name, set_up);
}

PetscErrorCode MatComposeProducts(Mat A, bool is_present) {
  return Compose(A, SET_UP("anytype"), is_present);
}

// Stock's functions for these are composed with the second operand, and PETSc asks the first.
PetscErrorCode MatComposeSparseProducts(Mat A, bool is_present) {
  const bool is_mpi = MatIsMPI(A);
  PetscFunctionBegin;
  PetscCall(MatComposeProducts(A, is_present));
  PetscCall(Compose(A, is_mpi ? SET_UP("mpiaij_mpidense") : SET_UP("seqaij_seqdense"), is_present));
  PetscCall(Compose(A, is_mpi ? SET_UP("mpiaij_mpimaij") : SET_UP("seqaij_seqmaij"), is_present));
  PetscFunctionReturn(PETSC_SUCCESS);
}
