// What the benchmark's cases share. A function that returns a PetscErrorCode is collective on
// PETSC_COMM_WORLD unless its comment says otherwise, and the others are not.
//
// Each case times its contenders and records their results. `subject` names the problem in the
// table. `stock` is its matrix as stock AIJ, which stays the caller's, and against which results
// are checked.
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
  double seconds; // the median
  int contender;
  bool is_correct;
  // Each of these is left out of the output if it is zero.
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

// Times MatMult(): steady, for the first time, and after new values.
PetscErrorCode BenchMultiply(Bench *bench, const char subject[], Mat stock);

// Times MatMultTranspose(): steady, for the first time, and after new values.
PetscErrorCode BenchTranspose(Bench *bench, const char subject[], Mat stock);

// Times assembly from coordinates: the pattern, the first values and later values.
PetscErrorCode BenchCOO(Bench *bench, const char subject[], Mat stock);

// Times an iteration of CG with Jacobi.
PetscErrorCode BenchCG(Bench *bench, const char subject[], Mat stock);

// Times an iteration of BiCGStab, GMRES, Chebyshev and pipelined CG, each with Jacobi.
PetscErrorCode BenchKrylov(Bench *bench, const char subject[], Mat stock);

// Times a step of the classical Runge-Kutta method for u' = A u.
PetscErrorCode BenchRungeKutta(Bench *bench, const char subject[], Mat stock);

// Times GMRES with ILU: one iteration, and a set-up with thirty.
PetscErrorCode BenchILU(Bench *bench, const char subject[], Mat stock);

// Times CG with ICC: one iteration, and a set-up with thirty.
PetscErrorCode BenchICC(Bench *bench, const char subject[], Mat stock);

// Times an iteration of GMRES with SOR.
PetscErrorCode BenchSOR(Bench *bench, const char subject[], Mat stock);

// Times the matrix's square and its Galerkin product: new, again, and without the copy to the host.
PetscErrorCode BenchSparseProducts(Bench *bench, const char subject[], Mat stock);

// Times those, and the matrix's product with a dense one.
PetscErrorCode BenchProducts(Bench *bench, const char subject[], Mat stock);

// Times an iteration of MINRES with a field split and multigrid, for Stokes flow on the matrix's
// grid.
PetscErrorCode BenchStokes(Bench *bench, const char subject[], Mat stock);

// Times an iteration of GMRES with block ILU(1) and block SOR, for three unknowns at each of the
// grid's nodes.
PetscErrorCode BenchBAIJ(Bench *bench, const char subject[], Mat stock);

// Times the product with eight dense columns, beside eight products with a Vec.
PetscErrorCode BenchColumns(Bench *bench, const char subject[], Mat stock);

// Times CG with algebraic multigrid: with its set-up, without it, and after new values.
PetscErrorCode BenchMultigrid(Bench *bench, const char subject[], Mat stock);

// Times our dense LU of order n, and the matrix product at its heart.
PetscErrorCode BenchDense(Bench *bench, PetscInt n);

// Times vector operations on `length` entries in all, beside a plain triad.
PetscErrorCode BenchVectors(Bench *bench, PetscInt length);

// Times a reduction, and a halo exchange of a square face for each of `count` sides.
PetscErrorCode BenchMessages(Bench *bench, PetscInt count, const PetscInt sides[]);

// Times our sort of `length` keys, alone and with values.
PetscErrorCode BenchSort(Bench *bench, PetscInt length);

enum { BENCH_REFERENCE = -1 };

// Sets the benchmark's own copy of the plugin's options for a contender. For BENCH_REFERENCE it
// turns takeover off, so that stock PETSc computes what the results are checked against.
void BenchSelect(const Bench *bench, int contender);

// Returns the first contender that is aijopencl, or -1. The cases with no peer in PETSc go in its
// column.
int BenchFindOurs(const Bench *bench);

// Selects a contender, and assembles a copy of `stock` in its type. The caller must destroy the
// copy.
PetscErrorCode BenchCreateMatrix(const Bench *bench, int contender, Mat stock, Mat *A);

// Creates a vector of `length` entries in all, of the type that goes with the matrix type. The
// caller must destroy it.
PetscErrorCode BenchCreateVector(MatType mat_type, PetscInt length, Vec *v);

// Fills a vector with entries in [-1/2, 1/2) that depend on the seed and the global index alone.
PetscErrorCode BenchFillRandom(Vec v, uint64_t seed);

// Makes every back end take all the values as new, by inserting one row again.
PetscErrorCode BenchRenewValues(Mat stock, Mat A);

// The work that is timed.
typedef PetscErrorCode Step(void *context);

// A linear system with its solver. It owns all four objects. The caller zeroes it and sets the
// matrix.
typedef struct {
  Mat A;
  Vec x, b;
  KSP ksp;
} BenchSystem;

// Creates x and a random b for the system's matrix, and moves all three to their device.
PetscErrorCode BenchSystemCreate(BenchSystem *s);

// Replaces the solver by a new one of this type, and lends its preconditioner.
PetscErrorCode BenchSystemRenew(BenchSystem *s, KSPType type, PC *pc);

// Solves the BenchSystem that its context points to.
Step BenchSystemSolve;

// Destroys the matrix, the vectors and the solver.
PetscErrorCode BenchSystemDestroy(BenchSystem *s);

// Runs a step `calls` times, and waits for the device that holds `sample`. It gives the seconds of
// one call on the slowest rank.
PetscErrorCode BenchTimeOnce(Vec sample, Step *step, void *context, int calls, double *seconds);

// Gives the seconds of one call of a step, as the median of several batches after a warm-up.
PetscErrorCode BenchTime(const Bench *bench, Vec sample, Step *step, void *context,
                         double *seconds);

// Times as BenchTime() does, with fusion off. That is for a single vector operation, whose repeats
// would otherwise share a kernel.
PetscErrorCode BenchTimeUnfused(const Bench *bench, Vec sample, Step *step, void *context,
                                double *seconds);

// Runs a step once more, and notes the launches, waits and passes of our device in the result. It
// does nothing unless `sample` is one of our vectors.
PetscErrorCode BenchCount(Vec sample, Step *step, void *context, Result *result);

// Turns the time and the counts of so many steps into those of one.
void BenchDivide(Result *result, PetscInt steps);

// Turns the time and the counts of the solver's last solve into those of one iteration. Not
// collective.
PetscErrorCode BenchDivideByIterations(Result *result, KSP ksp);

// Sorts the values in place, and returns their median.
double BenchMedian(double values[], PetscInt count);

// Returns whether a difference is within the rounding of a long sum of this size.
bool BenchIsClose(PetscReal difference, PetscReal size);

// Tells whether two vectors are close in the 2-norm, by the measure of BenchIsClose().
PetscErrorCode BenchVecIsClose(Vec found, Vec expected, bool *is_close);

// Appends a result under the names of its measure and its subject, which are copied, and prints it
// if progress is shown. It counts as correct only if it is so on every rank.
PetscErrorCode BenchRecord(Bench *bench, const char measure[], const char subject[], Result result);

// Prints the results on stdout, with a column for each contender.
PetscErrorCode BenchPrintTable(const Bench *bench);

// Writes the results of the Bench that `context` points to as JSON. It is a Writer for
// OutputWrite(), and does nothing on a rank that has no file. Not collective.
PetscErrorCode BenchWriteJson(FILE *file, const void *context);

#endif
