// What the benchmark's cases share.
#ifndef PETSCOPENCL_BENCH_H
#define PETSCOPENCL_BENCH_H

#include "plugin/options.h"

#include <petscksp.h>

enum { MAX_CONTENDERS = 8, MAX_SAMPLES = 15 };

// A matrix type, with one of our kernels if it is written as aijopencl:kernel. "takeover" is a
// program that hard-codes stock types and solves with ghosted vectors, under -opencl_takeover.
// "amgopencl" is aijopencl, with that preconditioner where the others have GAMG.
typedef struct {
  char name[64], type[64];
  ocl_spmv_kind spmv;
  PetscBool takeover, is_amg;
} Contender;

typedef struct {
  char measure[32], subject[64];
  int contender;
  double seconds; // the median
  bool is_correct;
  // Each of these may be absent.
  double bytes_moved, memory_over_csr, device_bytes, bytes_an_entry;
  double launches, waits, passes; // a pass reads or writes a whole vector
  PetscInt iterations;
  const char *kernel;
} Result;

typedef struct {
  int contender_count;
  Contender contenders[MAX_CONTENDERS];
  PluginOptions *options; // those in force while the benchmark runs; see BenchSelect()
  PetscInt samples;
  PetscBool shows_progress, shuffles;
  double triad_bytes_per_second; // 0 until measured
  Result *results;
  size_t result_count;
} Bench;

// The cases. `stock` is the matrix as stock AIJ, against which results are checked.
PetscErrorCode BenchMultiply(Bench *bench, const char subject[], Mat stock);
PetscErrorCode BenchTranspose(Bench *bench, const char subject[], Mat stock);
PetscErrorCode BenchCOO(Bench *bench, const char subject[], Mat stock);
PetscErrorCode BenchCG(Bench *bench, const char subject[], Mat stock);
PetscErrorCode BenchKrylov(Bench *bench, const char subject[], Mat stock);
PetscErrorCode BenchRungeKutta(Bench *bench, const char subject[], Mat stock);
PetscErrorCode BenchILU(Bench *bench, const char subject[], Mat stock);
PetscErrorCode BenchICC(Bench *bench, const char subject[], Mat stock);
PetscErrorCode BenchSOR(Bench *bench, const char subject[], Mat stock);
PetscErrorCode BenchProducts(Bench *bench, const char subject[], Mat stock);
PetscErrorCode BenchMultigrid(Bench *bench, const char subject[], Mat stock);
PetscErrorCode BenchDense(Bench *bench, PetscInt n);
PetscErrorCode BenchVectors(Bench *bench, PetscInt length);
PetscErrorCode BenchMessages(Bench *bench, PetscInt count, const PetscInt sides[]);
PetscErrorCode BenchSort(Bench *bench, PetscInt length);

// Sets the plugin's options for a contender, or back for the reference if that is -1.
void BenchSelect(const Bench *bench, int contender);
// The first contender that is aijopencl, or -1. The cases with no peer in PETSc go in its column.
int BenchFindOurs(const Bench *bench);
PetscErrorCode BenchCreateMatrix(const Bench *bench, int contender, Mat stock, Mat *A);
// Of the type that goes with the matrix type.
PetscErrorCode BenchCreateVector(MatType mat_type, PetscInt length, Vec *v);
PetscErrorCode BenchFillRandom(Vec v, uint64_t seed);

// Makes every back end take all the values as new, by inserting one row again.
PetscErrorCode BenchRenewValues(Mat stock, Mat A);

typedef PetscErrorCode Step(void *context);

// It owns all four. The caller sets the matrix first.
typedef struct {
  Mat A;
  Vec x, b;
  KSP ksp;
} BenchSystem;

PetscErrorCode BenchSystemCreate(BenchSystem *s);
PetscErrorCode BenchSystemRenew(BenchSystem *s, KSPType type, PC *pc);
Step BenchSystemSolve;
PetscErrorCode BenchSystemDestroy(BenchSystem *s);

// Seconds a call on the slowest rank, until the device that holds `sample` has finished.
PetscErrorCode BenchTimeOnce(Vec sample, Step *step, void *context, int calls, double *seconds);
// The median of several batches, after a warm-up.
PetscErrorCode BenchTime(const Bench *bench, Vec sample, Step *step, void *context,
                         double *seconds);
// For one vector operation, whose repeats would otherwise share a kernel.
PetscErrorCode BenchTimeUnfused(const Bench *bench, Vec sample, Step *step, void *context,
                                double *seconds);
// What our device does in one more call.
PetscErrorCode BenchCount(Vec sample, Step *step, void *context, Result *result);
// From a whole solve to one of its iterations.
void BenchDivide(Result *result, PetscInt iterations);
double BenchMedian(double values[], PetscInt count);

// Whether `found` is `expected`, within the rounding of a long sum.
bool BenchIsClose(PetscReal difference, PetscReal size);
PetscErrorCode BenchVecIsClose(Vec found, Vec expected, bool *is_close);

PetscErrorCode BenchRecord(Bench *bench, const char measure[], const char subject[], Result result);
PetscErrorCode BenchPrintTable(const Bench *bench);
PetscErrorCode BenchWriteJson(FILE *file, const void *context); // a Bench

#endif
