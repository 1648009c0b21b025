// What the parts of petsc-opencl solve share.
#ifndef PETSCOPENCL_TOOL_SOLVE_H
#define PETSCOPENCL_TOOL_SOLVE_H

#include "plugin/command/solve/settings.h"

enum { ADVICE_SIZE = 1024 };

// How one solve went. All but its times are the same on every rank.
typedef struct {
  Settings settings;
  KSPConvergedReason reason;
  PCFailedReason pc_failure;
  PetscInt iterations;
  PetscReal true_residual; // relative
  PetscReal last_norm;     // of the residual that the solver watched
  double set_up_seconds, solve_seconds;
} Outcome;

typedef struct {
  PetscInt rows, block_size;
  PetscInt64 entries;
  const char *right_side; // its file, or NULL
  double read_seconds;
  Outcome outcome;

  bool compares;
  Outcome again, stock; // `again` has the device started and its kernels built
  PetscReal difference; // of the two solutions, relative
} Summary;

// Solves with a copy of the stock matrix in the type that the options name, or with the stock
// matrix itself if `is_stock` is set. The caller must destroy `x`. `status` is set if a
// preconditioner fails with an error. Collective on PETSC_COMM_WORLD.
PetscErrorCode SolveOnce(Mat stock, Vec b, bool is_stock, Vec *x, Outcome *outcome, int *status);

// Prints the summary as text on stdout. Collective on PETSC_COMM_WORLD.
PetscErrorCode SummaryPrint(const Summary *summary);

// Writes the Summary that `context` points to as JSON. It is a Writer for OutputWrite(), and does
// nothing on a rank that has no file.
PetscErrorCode SummaryWriteJson(FILE *file, const void *context);

// Returns whether the true residual belies a solver that claims to have converged.
bool IsFarFromTolerance(const Outcome *outcome);

// Writes what is wrong with a solve of the stock matrix A and b, and what to try. Each sentence
// follows a space, and there is none if nothing is wrong. Collective on PETSC_COMM_WORLD.
PetscErrorCode Diagnose(Mat A, Vec b, const Outcome *outcome, char text[ADVICE_SIZE]);

// Says on stderr which options had no effect, whether the solve failed, and what Diagnose() finds.
// `had_output` tells whether the user asked for x in a file. Collective on PETSC_COMM_WORLD.
PetscErrorCode Advise(Mat A, Vec b, const Outcome *outcome, bool had_output);

// Adds to this rank's error, which is a lack of host memory, the options in use that take much.
// Not collective.
PetscErrorCode AdviseOnMemory(void);

#endif
