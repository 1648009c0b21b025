// MatProduct for two sparse matrices: A B, A^T B and P^T A P.
#include "plugin/mat/entries.h"
#include "plugin/mat/product.h"
#include "plugin/mat/product_plan.h"

enum { OPERANDS = 2 };

typedef struct {
  ProductKind kind;
  Strip strips[OPERANDS];
  MatProductPlan plan;
  PatternKey keys[OPERANDS + 1]; // of the operands and the result, when the plan was made
} SparseProduct;

static PetscErrorCode SparseProductDestroy(void *data) {
  SparseProduct *self = data;
  PetscFunctionBegin;
  PetscCall(MatProductPlanDestroy(&self->plan));
  for (int i = 0; i < OPERANDS; i++) PetscCall(StripDestroy(&self->strips[i]));
  PetscCall(PetscFree(self));
  PetscFunctionReturn(PETSC_SUCCESS);
}
COMPAT_PRODUCT_DESTRUCTOR(DestroyProductData, SparseProductDestroy)

static PetscErrorCode LoadOperand(Mat A, bool is_new, Strip *strip) {
  DistributedRows rows;
  PetscFunctionBegin;
  PetscCall(MatGetCurrentRows(A, &rows));
  if (is_new) PetscCall(MatCreateStrip(A, rows, 1, strip));
  PetscCall(StripJoinValues(strip, rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Analyse(SparseProduct *self, ProductOperands operands, bool is_reuse, Mat C) {
  PetscFunctionBegin;
  PetscCall(MatProductPlanCreate(C, operands, is_reuse && C->assembled, &self->plan));
  PetscCall(MatAssemblyBegin(C, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(C, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A plan knows the patterns that it was made for, so with any others it is made anew. As in stock,
// a result that is reused loses none of its entries.
static PetscErrorCode Compute(Mat A, Mat B, Mat C, bool with_values) {
  SparseProduct *self = C->product->data;
  const ProductOperands operands = {self->kind, &self->strips[0], &self->strips[1]};
  Mat matrices[OPERANDS + 1] = {A, B, C};
  PatternKey keys[OPERANDS + 1];
  bool is_new = false;
  PetscFunctionBegin;
  PetscCall(MatGetExpandedTwin(B, &matrices[1]));
  for (int i = 0; i <= OPERANDS; i++) {
    PetscCheck(i == OPERANDS || matrices[i]->assembled, PetscObjectComm((PetscObject)C),
               PETSC_ERR_ARG_WRONGSTATE, "Not for unassembled matrix");
    keys[i] = (PatternKey){0};
    if (matrices[i]->assembled) PetscCall(MatGetPatternKey(matrices[i], &keys[i]));
    if (!PatternKeysMatch(keys[i], self->keys[i])) is_new = true;
  }
  self->keys[0] = (PatternKey){0}; // until all has gone well
  for (int i = 0; i < OPERANDS; i++) PetscCall(LoadOperand(matrices[i], is_new, &self->strips[i]));
  if (is_new) PetscCall(Analyse(self, operands, with_values, C));
  if (with_values) PetscCall(MatProductPlanFill(C, operands, &self->plan));
  for (int i = 0; i < OPERANDS; i++) StripDropValues(&self->strips[i]);
  for (int i = 0; i <= OPERANDS; i++) PetscCall(MatGetPatternKey(matrices[i], &self->keys[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ComputeValues(Mat A, Mat B, Mat C) {
  return Compute(A, B, C, true);
}

static PetscErrorCode MatProductNumeric_AIJOpenCL(Mat C) {
  PetscFunctionBegin;
  PetscCall(ComputeValues(C->product->A, C->product->B, C));
  PetscCall(MatExpectStateRise(C)); // in MatProductNumeric()
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductSymbolic_AIJOpenCL(Mat C) {
  Mat_Product *product = C->product;
  SparseProduct *self;
  PetscFunctionBegin;
  PetscCall(MatProductSetSizes(C));
  PetscCall(MatSetType(C, ((PetscObject)product->A)->type_name));
  PetscCall(PetscLayoutSetUp(C->rmap));
  PetscCall(PetscLayoutSetUp(C->cmap));
  PetscCall(PetscNew(&self));
  self->kind = product->type == MATPRODUCT_AB    ? PRODUCT_AB
               : product->type == MATPRODUCT_AtB ? PRODUCT_ATB
                                                 : PRODUCT_PTAP;
  product->data = self;
  product->destroy = DestroyProductData;
  PetscCall(Compute(product->A, product->B, C, false));
  C->ops->productsymbolic = MatProductSymbolic_AIJOpenCL;
  C->ops->productnumeric = MatProductNumeric_AIJOpenCL;
  // PETSc calls these where it builds a product of three matrices from two products.
  C->ops->matmultnumeric = C->ops->transposematmultnumeric = ComputeValues;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductTrySparse(Mat C) {
  Mat A = C->product->A, B;
  PetscBool has_same_type;
  bool on_device = false;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)C, ((PetscObject)A)->type_name, &has_same_type));
  if (C->force_diagonals || (((PetscObject)C)->type_name && !has_same_type))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetExpandedTwin(C->product->B, &B));
  if (MatIsOpenCL(B) && MatFamilyOf(B) == MatFamilyOf(A) && !B->structure_only)
    PetscCall(MatRunsOnDevice(B, &on_device));
  if (on_device) C->ops->productsymbolic = MatProductSymbolic_AIJOpenCL;
  PetscFunctionReturn(PETSC_SUCCESS);
}
