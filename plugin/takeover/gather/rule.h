// How one type of preconditioner runs in a gathered stretch.
#ifndef PETSCOPENCL_GATHER_RULE_H
#define PETSCOPENCL_GATHER_RULE_H

#include "plugin/petsc/solver_internals.h"

typedef enum {
  RULE_DECLINES, // the preconditioner is applied on all ranks
  RULE_SERVES,
  RULE_NEEDS_TRIAL, // it serves if it acts as stock's does, which an earlier trial may have shown
  RULE_NEEDS_NEW_TRIAL
} RuleOutcome;

// Both functions are collective, and give the same outcome on all ranks.
typedef struct {
  // Builds or updates what the leaders need for a PC that is set up. It is called in each stretch.
  PetscErrorCode (*prepare)(PC pc, RuleOutcome *outcome);
  // For Vecs that can be gathered. If it is NULL, stock's own code runs on them.
  PetscErrorCode (*apply)(PC pc, bool transposes, Vec x, Vec y);
  bool lacks_transpose;
} PCRule;

// Block Jacobi and ASM with a factorization on each block, or such a factorization by itself.
extern const PCRule subdomains_rule;

// PCREDUNDANT with an exact solve.
extern const PCRule exact_solve_rule;

// PCPBJACOBI.
extern const PCRule point_blocks_rule;

// PCFIELDSPLIT without and with a Schur complement.
extern const PCRule field_sweeps_rule, schur_rule;

#endif
