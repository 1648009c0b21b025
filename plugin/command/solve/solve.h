// What the parts of petsc-opencl solve share.
#ifndef PETSCOPENCL_TOOL_SOLVE_H
#define PETSCOPENCL_TOOL_SOLVE_H

#include "plugin/petsc/compat.h"

#include <petscksp.h>

enum { TYPE_NAME_SIZE = 64 };

// How one solve went.
typedef struct {
  char mat_type[TYPE_NAME_SIZE], ksp_type[TYPE_NAME_SIZE], pc_type[TYPE_NAME_SIZE];
  KSPConvergedReason reason;
  PetscInt iterations;
  PetscReal tolerance, true_residual; // both relative
  double set_up_seconds, solve_seconds;
} Outcome;

typedef struct {
  PetscInt rows;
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

// Says on stderr what is wrong with a solve, if anything is, and what to try. `had_output` tells
// whether the user asked for x in a file. Every rank calls it.
PetscErrorCode Advise(const Outcome *outcome, bool had_output);

#endif
