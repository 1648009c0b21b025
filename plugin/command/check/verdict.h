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

// Runs a check on `comm`, and after a failure repeats it under other options to find a remedy. The
// device must be open, and is open again afterwards. An error within the check goes into the
// verdict, and is returned only if it has left other ranks waiting. Collective on PETSC_COMM_WORLD,
// whether `comm` is that or PETSC_COMM_SELF.
PetscErrorCode VerdictReach(const Check *check, MPI_Comm comm, Verdict *verdict);

// Returns the VendorPath bits that are on for this rank's device. Not collective.
unsigned ActiveVendorPaths(void);

// Returns those that this rank's device offers, and which must pass before programs take them. Not
// collective.
unsigned OfferedVendorPaths(void);

#endif
