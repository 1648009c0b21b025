// Runs one check, and if it fails, looks for an option under which it passes.
#ifndef PETSCOPENCL_CHECK_VERDICT_H
#define PETSCOPENCL_CHECK_VERDICT_H

#include "plugin/command/check/checks.h"

// The same on all ranks.
typedef struct {
  int failed_ranks, first_failed_rank;
  int erring_ranks;       // those of them that left the check early, with an error
  char fault[FAULT_SIZE]; // of that rank
  char remedy[256];
} Verdict;

// Collective on PETSC_COMM_WORLD, whether `comm` is that or PETSC_COMM_SELF. The device must be
// open, and is so again afterwards. An error within the check is a verdict and no error.
PetscErrorCode VerdictReach(const Check *check, MPI_Comm comm, Verdict *verdict);

// The VendorPath bits that are on for this rank's device.
unsigned ActiveVendorPaths(void);

#endif
