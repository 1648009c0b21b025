// Dense LU of a random matrix that is on the device already, as peers/cusolver_lu.cu times it; and
// the product at its heart, beside CLBlast's where that library is installed.
#include "kernels/runtime/transfer.h"
#include "plugin/command/bench/bench.h"
#include "plugin/command/problems/matrices.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/mat_store.h"
#include "plugin/vec/create.h"

#include <dlfcn.h>

enum { DEPTH = 256 }; // of LU's large products

typedef struct {
  Mat A, F;
  Vec x, b;
  MatFactorInfo info;
  ocl_dense a, b_part, c;
  // CLBlastDgemm(), or NULL if that library is not installed.
  int (*gemm)(int, int, int, size_t, size_t, size_t, double, cl_mem, size_t, size_t, cl_mem, size_t,
              size_t, double, cl_mem, size_t, size_t, cl_command_queue *, cl_event *);
} Problem;

static PetscErrorCode Create(PetscInt n, Problem *p) {
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(MatCreate(PETSC_COMM_SELF, &p->A));
  PetscCall(MatSetSizes(p->A, n, n, n, n));
  PetscCall(MatSetType(p->A, MATSEQDENSEOPENCL));
  PetscCall(MatSetUp(p->A));
  PetscCall(MatDenseGetArrayWrite(p->A, &values));
  for (size_t k = 0; k < (size_t)n * (size_t)n; k++) values[k] = (PetscReal)(RandomAt(5, k) - 0.5);
  PetscCall(MatDenseRestoreArrayWrite(p->A, &values));
  PetscCall(MatAssemblyBegin(p->A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(p->A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatCreateVecs(p->A, &p->x, &p->b));
  PetscCall(MatFactorInfoInitialize(&p->info));
  PetscCall(MatGetFactor(p->A, MATSOLVEROPENCL, MAT_FACTOR_LU, &p->F));
  PetscCall(MatLUFactorSymbolic(p->F, p->A, NULL, NULL, &p->info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Factor(void *context) {
  const Problem *p = context;
  return MatLUFactorNumeric(p->F, p->A, &p->info);
}

static PetscErrorCode Check(const Problem *p, bool *is_correct) {
  SCRATCH_VEC(found);
  PetscFunctionBegin;
  PetscCall(VecDuplicate(p->b, &found));
  PetscCall(BenchFillRandom(p->b, 1));
  PetscCall(MatSolve(p->F, p->b, p->x));
  PetscCall(MatMult(p->A, p->x, found));
  PetscCall(BenchVecIsClose(found, p->b, is_correct));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyOurs(void *context) {
  const Problem *p = context;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_dense_subtract_product(p->a, p->b_part, p->c));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyCLBlast(void *context) {
  enum { BY_COLUMNS = 102, PLAIN = 111 }; // from clblast_c.h
  const Problem *p = context;
  const size_t n = p->c.rows;
  PetscFunctionBegin;
  const int code = p->gemm(BY_COLUMNS, PLAIN, PLAIN, n, n, p->a.columns, -1, p->a.buffer.mem, 0, n,
                           p->a.buffer.mem, 0, n, 1, p->c.buffer.mem, 0, n, &ocl.queue, NULL);
  PetscCheck(code == 0, PETSC_COMM_SELF, PETSC_ERR_LIB, "CLBlastDgemm() failed with code %d", code);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Every rank must have it, as the timing is collective.
static PetscErrorCode FindCLBlast(Problem *p) {
  const bool is_plain_double = sizeof(PetscScalar) == sizeof(double) && !PetscDefined(USE_COMPLEX);
  void *library = is_plain_double ? dlopen("libclblast.so.1", RTLD_NOW | RTLD_NODELETE) : NULL;
  PetscFunctionBegin;
  if (library) *(void **)&p->gemm = dlsym(library, "CLBlastDgemm");
  PetscCheck(!library || dlclose(library) == 0, PETSC_COMM_SELF, PETSC_ERR_SYS, "%s", dlerror());
  int all_have_it = p->gemm != NULL;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &all_have_it, 1, MPI_INT, MPI_LAND, PETSC_COMM_WORLD));
  if (!all_have_it) p->gemm = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Subtracts the product from a zero matrix, and gives the last entry of the result.
static PetscErrorCode Probe(Step *multiply, Problem *p, PetscScalar *last) {
  const size_t entries = p->c.rows * p->c.columns;
  const PetscScalar zero = 0;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_buffer_fill(p->c.buffer, &zero, sizeof zero, entries));
  PetscCall(multiply(p));
  PetscCallOpenCL(
      ocl_download(OCL_CARGO_OTHER, last, p->c.buffer, (entries - 1) * sizeof zero, sizeof zero));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// LU has checked our product already, and ours checks CLBlast's.
static PetscErrorCode TimeProducts(Bench *bench, const char subject[], Result result, Problem *p) {
  PetscScalar ours, theirs;
  ocl_dense whole;
  OCL_SCRATCH(sums);
  PetscFunctionBegin;
  PetscCall(MatStoreGetDeviceDense(p->A, &whole));
  const size_t n = whole.rows, depth = ocl_min(n, DEPTH);
  PetscCallOpenCL(ocl_buffer_acquire(n * n * sizeof(PetscScalar), &sums));
  p->a = ocl_dense_part(whole, 0, n, 0, depth);
  p->b_part = ocl_dense_part(whole, 0, depth, 0, n);
  p->c = ocl_dense_by_columns(sums, 0, n, n);
  PetscCall(Probe(MultiplyOurs, p, &ours));
  PetscCall(BenchTime(bench, p->x, MultiplyOurs, p, &result.seconds));
  PetscCall(BenchRecord(bench, "rank-256 update", subject, result));
  PetscCall(FindCLBlast(p));
  if (!p->gemm) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Probe(MultiplyCLBlast, p, &theirs));
  result.is_correct = BenchIsClose(PetscAbsScalar(theirs - ours), PetscAbsScalar(ours));
  PetscCall(BenchTime(bench, p->x, MultiplyCLBlast, p, &result.seconds));
  PetscCall(BenchRecord(bench, "the same by CLBlast", subject, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchDense(Bench *bench, PetscInt n) {
  Result result = {.contender = BenchFindOurs(bench)};
  Problem p = {0};
  char subject[64];
  PetscFunctionBegin;
  if (result.contender < 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(n >= 1, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "-orders takes numbers from 1");
  PetscCall(PetscSNPrintf(subject, sizeof subject, "order %" PetscInt_FMT, n));
  PetscCall(Create(n, &p));
  PetscCall(BenchTime(bench, p.x, Factor, &p, &result.seconds));
  PetscCall(Check(&p, &result.is_correct));
  PetscCall(BenchRecord(bench, "dense LU", subject, result));
  PetscCall(MatDestroy(&p.F));
  PetscCall(TimeProducts(bench, subject, result, &p));
  PetscCall(MatDestroy(&p.A));
  PetscCall(VecDestroy(&p.x));
  PetscCall(VecDestroy(&p.b));
  PetscFunctionReturn(PETSC_SUCCESS);
}
