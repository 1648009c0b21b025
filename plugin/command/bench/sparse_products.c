// Products of sparse matrices: a matrix's square and a Galerkin product, new and again.
#include "kernels/product/chain.h"
#include "plugin/command/bench/bench.h"
#include "plugin/command/problems/derived.h"
#include "plugin/mat/mat.h"
#include "plugin/vec/vec.h"

enum { NEW, AGAIN, ON_DEVICE, MEASURES };

typedef struct {
  const char *measures[MEASURES];
  PetscErrorCode (*call)(Mat, Mat, MatReuse, PetscReal, Mat *);
} Form;

static const Form square = {{"A A, new", "A A, again", "A A, device's part"}, MatMatMult};
static const Form galerkin = {{"P^T A P, new", "P^T A P, again", "P^T A P, device's part"},
                              MatPtAP};

typedef struct {
  const Form *form;
  Mat A, B, C;
  // These form the same product by the kernels alone, which leaves out the copy to the host.
  ocl_factors factors;
  ocl_chain chain;
  ocl_csr result;
} Product;

static void ProductRelease(Product *p) {
  ocl_chain_release(&p->chain);
  ocl_csr_release(&p->result);
  (void)MatDestroy(&p->C);
  (void)MatDestroy(&p->B);
  (void)MatDestroy(&p->A);
}

static PetscErrorCode MultiplyAnew(void *context) {
  Product *p = context;
  PetscFunctionBegin;
  PetscCall(MatDestroy(&p->C));
  PetscCall(p->form->call(p->A, p->B, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &p->C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyAgain(void *context) {
  Product *p = context;
  return p->form->call(p->A, p->B, MAT_REUSE_MATRIX, PETSC_DEFAULT, &p->C);
}

static PetscErrorCode MultiplyOnDevice(void *context) {
  const Product *p = context;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_chain_multiply(&p->chain, p->factors, &p->result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AnalyseOnDevice(Product *p) {
  ocl_matrix *a, *b, *r = NULL;
  PetscFunctionBegin;
  PetscCall(MatStoreGetDeviceBlock(p->A, &a, NULL));
  PetscCall(MatStoreGetDeviceBlock(p->B, &b, NULL));
  if (p->form == &galerkin) PetscCallOpenCL(ocl_matrix_get_transpose(b, false, &r));
  p->factors =
      r ? (ocl_factors){3, {&r->csr, &a->csr, &b->csr}} : (ocl_factors){2, {&a->csr, &b->csr}};
  PetscCallOpenCL(ocl_chain_analyse(&p->chain, p->factors, &p->result));
  PetscCallOpenCL(ocl_csr_acquire_values(&p->result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// C x must be A (B x), or B^T of that, with stock's A and B.
static PetscErrorCode Check(Mat stock_a, Mat stock_b, const Product *p, bool *is_correct) {
  SCRATCH_VEC(x);
  SCRATCH_VEC(inner);
  SCRATCH_VEC(outer);
  SCRATCH_VEC(found);
  PetscFunctionBegin;
  PetscCall(MatCreateVecs(p->C, &x, &found));
  PetscCall(MatCreateVecs(stock_b, NULL, &inner));
  PetscCall(VecDuplicate(inner, &outer));
  PetscCall(BenchFillRandom(x, 1));
  PetscCall(MatMult(p->C, x, found));
  PetscCall(MatMult(stock_b, x, inner));
  PetscCall(MatMult(stock_a, inner, outer));
  PetscCall(p->form == &galerkin ? MatMultTranspose(stock_b, outer, x) : VecCopy(outer, x));
  PetscCall(BenchVecIsClose(found, x, is_correct));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Another type's reused product leaves its result on the device, so all of it is the device's part.
static PetscErrorCode Run(Bench *bench, int contender, const Form *form, const char subject[],
                          Mat stock_a, Mat stock_b) {
  __attribute__((cleanup(ProductRelease))) Product p = {.form = form};
  Step *steps[MEASURES] = {MultiplyAnew, MultiplyAgain, MultiplyOnDevice};
  Result result = {.contender = contender};
  SCRATCH_VEC(sample);
  PetscFunctionBegin;
  PetscCall(BenchCreateMatrix(bench, contender, stock_a, &p.A));
  if (stock_b == stock_a) PetscCall(PetscObjectReference((PetscObject)(p.B = p.A)));
  if (!p.B) PetscCall(BenchCreateMatrix(bench, contender, stock_b, &p.B));
  PetscCall(MatCreateVecs(p.A, &sample, NULL));
  for (int i = 0; i < (PetscGlobalSize == 1 ? MEASURES : ON_DEVICE); i++) {
    const bool is_timed = i != ON_DEVICE || MatIsOpenCL(p.C);
    if (is_timed && i == ON_DEVICE) PetscCall(AnalyseOnDevice(&p));
    if (is_timed) PetscCall(BenchTime(bench, sample, steps[i], &p, &result.seconds));
    ocl_matrix_return_transpose();
    if (i != ON_DEVICE) PetscCall(Check(stock_a, stock_b, &p, &result.is_correct));
    PetscCall(BenchRecord(bench, form->measures[i], subject, result));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchSparseProducts(Bench *bench, const char subject[], Mat stock) {
  SCRATCH_MAT(P);
  PetscFunctionBegin;
  BenchSelect(bench, BENCH_REFERENCE);
  PetscCall(MatCreateProlongator(stock, &P));
  for (int i = 0; i < bench->contender_count; i++) {
    PetscCall(Run(bench, i, &square, subject, stock, stock));
    PetscCall(Run(bench, i, &galerkin, subject, stock, P));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
