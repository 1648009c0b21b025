#include "plugin/residency/dense_guards.h"

#include "plugin/petsc/attachment.h"
#include "plugin/petsc/composed_hooks.h"
#include "plugin/petsc/mat_parts.h"
#include "plugin/petsc/names.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/mat_columns.h"
#include "plugin/residency/mat_store.h"

typedef PetscErrorCode ProductStep(Mat C);

// Stock composes this with the sparse matrix, and PETSc asks the dense one first.
static const char dense_times_aij[] = "MatProductSetFromOptions_seqdense_seqaij_C";

static struct _MatOps seq, mpi;

static struct {
  PetscErrorCode (*factor_qr)(Mat, IS, const MatFactorInfo *);
  PetscErrorCode (*set_lda)(Mat, PetscInt);
  PetscErrorCode (*convert)(Mat, MatType, MatReuse, Mat *);
  PetscErrorCode (*multiply[2])(Mat, Vec, Vec, PetscInt, PetscInt); // plain and Hermitian
  PetscErrorCode (*multiply_add[2])(Mat, Vec, Vec, Vec, PetscInt, PetscInt);
  ProductStep *set_up_baij_product, *set_up_sbaij_product;
} composed;

static PetscErrorCode Fetch(Mat A, ocl_access access) {
  Mat local;
  const PetscErrorCode outcome = MatDenseGetLocalMatrix(A, &local);
  return outcome || !local ? outcome : MatColumnsFetch(local, access);
}

// The body of a hook.
#define FETCH_AND_CALL(A, access, call)                                                            \
  do {                                                                                             \
    const PetscErrorCode outcome = Fetch(A, access);                                               \
    return outcome ? outcome : (call);                                                             \
  } while (0)

static PetscErrorCode MatLUFactor_Guarded(Mat A, IS rows, IS columns, const MatFactorInfo *info) {
  FETCH_AND_CALL(A, OCL_READ_WRITE, seq.lufactor(A, rows, columns, info));
}

static PetscErrorCode MatCholeskyFactor_Guarded(Mat A, IS order, const MatFactorInfo *info) {
  FETCH_AND_CALL(A, OCL_READ_WRITE, seq.choleskyfactor(A, order, info));
}

static PetscErrorCode MatQRFactor_Guarded(Mat A, IS columns, const MatFactorInfo *info) {
  FETCH_AND_CALL(A, OCL_READ_WRITE, composed.factor_qr(A, columns, info));
}

static PetscErrorCode MatDenseSetLDA_Guarded(Mat A, PetscInt step) {
  FETCH_AND_CALL(A, OCL_READ_WRITE, composed.set_lda(A, step));
}

static PetscErrorCode MatSOR_Guarded(Mat A, Vec b, PetscReal omega, MatSORType type,
                                     PetscReal shift, PetscInt sweeps, PetscInt local_sweeps,
                                     Vec x) {
  FETCH_AND_CALL(A, OCL_READ, seq.sor(A, b, omega, type, shift, sweeps, local_sweeps, x));
}

static PetscErrorCode MatConvert_Guarded(Mat A, MatType type, MatReuse reuse, Mat *result) {
  FETCH_AND_CALL(A, OCL_READ, composed.convert(A, type, reuse, result));
}

static PetscErrorCode MatMultColumnRange_Guarded(Mat A, Vec x, Vec z, PetscInt first,
                                                 PetscInt end) {
  FETCH_AND_CALL(A, OCL_READ, composed.multiply[0](A, x, z, first, end));
}

static PetscErrorCode MatMultHermitianTransposeColumnRange_Guarded(Mat A, Vec x, Vec z,
                                                                   PetscInt first, PetscInt end) {
  FETCH_AND_CALL(A, OCL_READ, composed.multiply[1](A, x, z, first, end));
}

static PetscErrorCode MatMultAddColumnRange_Guarded(Mat A, Vec x, Vec addend, Vec z, PetscInt first,
                                                    PetscInt end) {
  FETCH_AND_CALL(A, OCL_READ, composed.multiply_add[0](A, x, addend, z, first, end));
}

static PetscErrorCode MatMultHermitianTransposeAddColumnRange_Guarded(Mat A, Vec x, Vec addend,
                                                                      Vec z, PetscInt first,
                                                                      PetscInt end) {
  FETCH_AND_CALL(A, OCL_READ, composed.multiply_add[1](A, x, addend, z, first, end));
}

static PetscErrorCode MatCreateSubMatrix_Guarded(Mat A, IS rows, IS columns, MatReuse reuse,
                                                 Mat *result) {
  FETCH_AND_CALL(A, OCL_READ, seq.createsubmatrix(A, rows, columns, reuse, result));
}

// The MPI type also writes the arrays of reused results directly.
static PetscErrorCode MatCreateSubMatrices_Guarded(Mat A, PetscInt count, const IS rows[],
                                                   const IS columns[], MatReuse reuse,
                                                   Mat *results[]) {
  PetscFunctionBegin;
  PetscCall(Fetch(A, OCL_READ));
  for (PetscInt i = 0; reuse == MAT_REUSE_MATRIX && i < count; i++)
    PetscCall(Fetch((*results)[i], OCL_READ_WRITE));
  PetscCall(
      (MatIsMPI(A) ? &mpi : &seq)->createsubmatrices(A, count, rows, columns, reuse, results));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// KSPMatSolve() zeroes its solution first, which must not download the previous one.
static PetscErrorCode MatZeroEntries_Guarded(Mat A) {
  bool is_done = false;
  PetscFunctionBegin;
  PetscCall(MatColumnsTryZero(A, &is_done));
  if (!is_done) PetscCall(seq.zeroentries(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDestroy_Guarded(Mat A) {
  PetscFunctionBegin;
  PetscCall(MatStoreDestroy(A));
  PetscCall(PetscObjectComposeFunction((PetscObject)A, dense_times_aij, NULL));
  PetscCall(seq.destroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Products.

static const char steps_key[] = "petsc-opencl stock product";

typedef struct {
  ProductStep *symbolic, *numeric;
} ProductSteps;

// Gives the local matrix of a dense one, and otherwise NULL.
static PetscErrorCode GetDenseBlock(Mat A, Mat *block) {
  PetscBool is_dense = PETSC_FALSE;
  PetscFunctionBegin;
  *block = NULL;
  if (A && ((PetscObject)A)->type_name)
    PetscCall(
        PetscObjectBaseTypeCompareAny((PetscObject)A, &is_dense, MATSEQDENSE, MATMPIDENSE, ""));
  if (is_dense) PetscCall(MatDenseGetLocalMatrix(A, block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The matrices stay written through, because PETSc also runs a product's numeric phase as a part of
// another's, past our hook.
static PetscErrorCode WriteThrough(Mat C, bool *keeps_any) {
  const Mat matrices[] = {C->product->A, C->product->B, C->product->C, C};
  PetscFunctionBegin;
  *keeps_any = false;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(matrices); i++) {
    bool keeps = false;
    Mat block = NULL;
    PetscCall(GetDenseBlock(matrices[i], &block));
    if (block) PetscCall(MatKeepsColumns(block, &keeps));
    if (keeps) PetscCall(MatColumnsWriteThrough(block));
    if (keeps) *keeps_any = true;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A reused product takes other operands of the same types without a new set-up.
static PetscErrorCode MatProductNumeric_Guarded(Mat C) {
  const ProductSteps *steps;
  bool keeps_any;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)C, steps_key, &steps));
  PetscCall(WriteThrough(C, &keeps_any));
  PetscCall(steps->numeric(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock gives a sequential result its own type unless it finds its own name, and the result would
// lose its array, which may be the program's.
static PetscErrorCode RunSymbolicKeepingType(Mat C) {
  const PetscObject object = (PetscObject)C;
  PetscErrorCode (*const destroy)(Mat) = C->ops->destroy;
  const bool is_renamed = IsOfType(C, MATSEQDENSEOPENCL);
  PetscFunctionBegin;
  if (is_renamed) PetscCall(PetscObjectChangeTypeName(object, MATSEQDENSE));
  const PetscErrorCode outcome = C->ops->productsymbolic(C);
  if (is_renamed && C->ops->destroy == destroy)
    PetscCall(PetscObjectChangeTypeName(object, MATSEQDENSEOPENCL));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock may set another product up on the same matrix meanwhile, and so come here again.
static PetscErrorCode MatProductSymbolic_Guarded(Mat C) {
  ProductSteps *steps;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)C, steps_key, &steps));
  C->ops->productsymbolic = steps->symbolic;
  PetscCall(RunSymbolicKeepingType(C));
  PetscCall(AttachmentGet((PetscObject)C, steps_key, &steps));
  if (steps && C->ops->productnumeric && C->ops->productnumeric != MatProductNumeric_Guarded) {
    steps->numeric = C->ops->productnumeric;
    C->ops->productnumeric = MatProductNumeric_Guarded;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatProductGuardDense(Mat C) {
  const PetscObject object = (PetscObject)C;
  ProductStep *symbolic = C->ops->productsymbolic;
  Mat left = NULL, right = NULL;
  ProductSteps *steps;
  bool keeps_any = false;
  PetscFunctionBegin;
  if (!symbolic || symbolic == MatProductSymbolic_Guarded) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GetDenseBlock(C->product->A, &left));
  PetscCall(GetDenseBlock(C->product->B, &right));
  if (left && right && !C->product->C) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(WriteThrough(C, &keeps_any));
  if (!keeps_any) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AttachmentGetOrCreate(object, steps_key, sizeof *steps, NULL, &steps));
  steps->symbolic = symbolic;
  C->ops->productsymbolic = MatProductSymbolic_Guarded;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The local matrix of an MPI one has stock's name, so PETSc finds its products by these names.

static PetscErrorCode SetUpProduct(Mat C, ProductStep *set_up) {
  PetscFunctionBegin;
  if (set_up) PetscCall(set_up(C));
  PetscCall(MatProductGuardDense(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductSetFromOptions_BAIJ_Guarded(Mat C) {
  return SetUpProduct(C, composed.set_up_baij_product);
}

static PetscErrorCode MatProductSetFromOptions_SBAIJ_Guarded(Mat C) {
  return SetUpProduct(C, composed.set_up_sbaij_product);
}

static PetscErrorCode MatProductSetFromOptions_Guarded_AIJ(Mat C) {
  ProductStep *set_up;
  PetscFunctionBegin;
  PetscCall(PetscObjectQueryFunction((PetscObject)C->product->B, dense_times_aij, &set_up));
  PetscCall(SetUpProduct(C, set_up));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatGuardDense(Mat A) {
  const ComposedHook hooks[] = {
      COMPOSED_HOOK("MatQRFactor_C", MatQRFactor_Guarded, composed.factor_qr),
      COMPOSED_HOOK("MatDenseSetLDA_C", MatDenseSetLDA_Guarded, composed.set_lda),
      COMPOSED_HOOK("MatConvert_seqdense_seqaij_C", MatConvert_Guarded, composed.convert),
      COMPOSED_HOOK("MatMultColumnRange_C", MatMultColumnRange_Guarded, composed.multiply[0]),
      COMPOSED_HOOK("MatMultHermitianTransposeColumnRange_C",
                    MatMultHermitianTransposeColumnRange_Guarded, composed.multiply[1]),
      COMPOSED_HOOK("MatMultAddColumnRange_C", MatMultAddColumnRange_Guarded,
                    composed.multiply_add[0]),
      COMPOSED_HOOK("MatMultHermitianTransposeAddColumnRange_C",
                    MatMultHermitianTransposeAddColumnRange_Guarded, composed.multiply_add[1]),
      COMPOSED_HOOK("MatProductSetFromOptions_seqbaij_seqdense_C",
                    MatProductSetFromOptions_BAIJ_Guarded, composed.set_up_baij_product),
      COMPOSED_HOOK("MatProductSetFromOptions_seqsbaij_seqdense_C",
                    MatProductSetFromOptions_SBAIJ_Guarded, composed.set_up_sbaij_product)};
  const PetscObject object = (PetscObject)A;
  PetscFunctionBegin;
  if (MatIsMPI(A)) {
    HOOK(A, mpi, createsubmatrices, MatCreateSubMatrices_Guarded);
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  HOOK(A, seq, lufactor, MatLUFactor_Guarded);
  HOOK(A, seq, choleskyfactor, MatCholeskyFactor_Guarded);
  HOOK(A, seq, sor, MatSOR_Guarded);
  HOOK(A, seq, createsubmatrix, MatCreateSubMatrix_Guarded);
  HOOK(A, seq, createsubmatrices, MatCreateSubMatrices_Guarded);
  HOOK(A, seq, zeroentries, MatZeroEntries_Guarded);
  HOOK(A, seq, destroy, MatDestroy_Guarded);
  PetscCall(ComposeHooks(object, PETSC_STATIC_ARRAY_LENGTH(hooks), hooks));
  PetscCall(
      PetscObjectComposeFunction(object, dense_times_aij, MatProductSetFromOptions_Guarded_AIJ));
  PetscCall(MatKeepColumns(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}
