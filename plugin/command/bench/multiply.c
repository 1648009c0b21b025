// MatMult and MatMultTranspose: steady, for the first time after assembly on the host, and after
// new values.
#include "plugin/command/bench/bench.h"
#include "plugin/mat/mat.h"

enum { ASSEMBLIES = 3 };

typedef struct {
  const char *steady, *first, *renewed;
  PetscErrorCode (*call)(Mat, Vec, Vec);
} Form;

static const Form plain = {.steady = "MatMult",
                           .first = "first MatMult",
                           .renewed = "MatMult, new values",
                           .call = MatMult};
static const Form transposed = {.steady = "MatMultTranspose",
                                .first = "first MatMultTranspose",
                                .renewed = "the same, new values",
                                .call = MatMultTranspose};

typedef struct {
  const Form *form;
  Mat A;
  Vec x, y;
} Product;

static PetscErrorCode Multiply(void *context) {
  const Product *product = context;
  return product->form->call(product->A, product->x, product->y);
}

static PetscErrorCode CreateVectors(Product *product) {
  PetscScalar ignored;
  PetscFunctionBegin;
  PetscCall(product->form == &plain ? MatCreateVecs(product->A, &product->x, &product->y)
                                    : MatCreateVecs(product->A, &product->y, &product->x));
  PetscCall(BenchFillRandom(product->x, 1));
  PetscCall(BenchFillRandom(product->y, 2));
  // Moves them to their device, outside the times.
  PetscCall(VecDot(product->x, product->x, &ignored));
  PetscCall(VecDot(product->y, product->y, &ignored));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyProduct(Product *product) {
  PetscFunctionBegin;
  PetscCall(MatDestroy(&product->A));
  PetscCall(VecDestroy(&product->x));
  PetscCall(VecDestroy(&product->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Notes the kernel that one of our matrices has chosen, and the device memory that it holds.
static PetscErrorCode DescribeOurs(const Product *product, size_t bytes_before, Result *result) {
  Mat A = product->A;
  DistributedRows rows;
  PetscFunctionBegin;
  if (!MatIsOpenCL(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatStoreGetDevice(A, OCL_READ, &rows));
  const size_t csr_bytes =
      ocl_csr_bytes(&rows.diagonal->csr) + (rows.halo ? ocl_csr_bytes(&rows.off_diagonal->csr) : 0);
  ocl_matrix *used = rows.diagonal;
  if (product->form == &transposed) PetscCallOpenCL(ocl_matrix_get_transpose(used, false, &used));
  result->kernel = ocl_spmv_names[used->kind];
  result->memory_over_csr = (double)(ocl.counters.bytes_held - bytes_before) / (double)csr_bytes;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Each sample has a new matrix and an empty pool. The median leaves out the one that compiles.
static PetscErrorCode TimeFirst(const Bench *bench, Mat stock, Product *product, Result *result,
                                Result *steady) {
  double samples[ASSEMBLIES];
  PetscFunctionBegin;
  for (int i = 0; i < ASSEMBLIES; i++) {
    PetscCall(MatDestroy(&product->A));
    PetscCall(BenchCreateMatrix(bench, result->contender, stock, &product->A));
    if (!product->x) PetscCall(CreateVectors(product));
    ocl_pool_drain();
    const size_t bytes_before = ocl.counters.bytes_held;
    PetscCall(BenchTimeOnce(product->x, Multiply, product, 1, &samples[i]));
    if (product->form == &transposed) ocl_pool_drain(); // the sort's scratch
    PetscCall(DescribeOurs(product, bytes_before, steady));
  }
  result->seconds = BenchMedian(samples, ASSEMBLIES);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TimeNewValues(const Bench *bench, Mat stock, Product *product,
                                    Result *result) {
  double samples[MAX_SAMPLES];
  PetscFunctionBegin;
  for (PetscInt i = 0; i < bench->samples; i++) {
    PetscCall(BenchRenewValues(stock, product->A));
    PetscCall(BenchTimeOnce(product->x, Multiply, product, 1, &samples[i]));
  }
  result->seconds = BenchMedian(samples, bench->samples);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Spoils y afterwards, so that the next check sees what was written since.
static PetscErrorCode Check(const Product *product, Vec expected, Result *result) {
  PetscFunctionBegin;
  PetscCall(BenchVecIsClose(product->y, expected, &result->is_correct));
  PetscCall(VecShift(product->y, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, int contender, const char subject[],
                          const Product *reference) {
  Result first = {.contender = contender}, steady = first, renewed = first;
  Product product = {.form = reference->form};
  PetscFunctionBegin;
  PetscCall(TimeFirst(bench, reference->A, &product, &first, &steady));
  PetscCall(Check(&product, reference->y, &first));
  PetscCall(BenchTime(bench, product.x, Multiply, &product, &steady.seconds));
  PetscCall(Check(&product, reference->y, &steady));
  PetscCall(TimeNewValues(bench, reference->A, &product, &renewed));
  PetscCall(Check(&product, reference->y, &renewed));
  PetscCall(DestroyProduct(&product));
  PetscCall(BenchRecord(bench, product.form->steady, subject, steady));
  PetscCall(BenchRecord(bench, product.form->first, subject, first));
  PetscCall(BenchRecord(bench, product.form->renewed, subject, renewed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunAll(Bench *bench, const Form *form, const char subject[], Mat stock) {
  Product reference = {.form = form, .A = stock};
  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)stock));
  PetscCall(CreateVectors(&reference));
  PetscCall(Multiply(&reference));
  for (int i = 0; i < bench->contender_count; i++) PetscCall(Run(bench, i, subject, &reference));
  PetscCall(DestroyProduct(&reference));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchMultiply(Bench *bench, const char subject[], Mat stock) {
  return RunAll(bench, &plain, subject, stock);
}

PetscErrorCode BenchTranspose(Bench *bench, const char subject[], Mat stock) {
  return RunAll(bench, &transposed, subject, stock);
}
