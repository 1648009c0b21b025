// The solves that are under way, one inside the other, and whether the program's code can run in
// them.
//
// A program can change the arrays that it sees at any time while its own code runs. A quiet stretch
// is a time in which only PETSc and the plugin run, so that those arrays hold still.
#ifndef PETSCOPENCL_RESIDENCY_SCOPE_H
#define PETSCOPENCL_RESIDENCY_SCOPE_H

#include "plugin/petsc/compat.h"

// It lives on the caller's stack. Only scope.c uses its fields.
typedef struct SolveScope {
  const struct SolveScope *outer;
  uint64_t quiet_stretch;
} SolveScope;

// Begins a solve or a set-up. All its ranks must agree on `is_quiet`. A scope within a quiet
// stretch belongs to that stretch, whatever it says.
void SolveScopePush(SolveScope *scope, bool is_quiet);

// Ends the innermost scope.
void SolveScopePop(const SolveScope *scope);

// Declares a scope and pushes it. It is popped when its block ends, on an early return too.
#define SOLVE_SCOPE(name, is_quiet)                                                                \
  __attribute__((cleanup(SolveScopePop))) SolveScope name;                                         \
  SolveScopePush(&(name), is_quiet)

// Ends the quiet stretch that the innermost scope began, before one of the program's callbacks.
void SolveScopeInterrupt(SolveScope *scope);

// Begins a new quiet stretch in the innermost scope, after the callback.
void SolveScopeResume(SolveScope *scope);

// The number of the present quiet stretch, which no other has, or 0 outside one. Ranks that
// work together agree on whether it is 0.
uint64_t QuietStretch(void);

// Whether any scope is open, quiet or not.
bool IsWithinSolve(void);

// Marks a shell Mat or PC as one whose operations are the plugin's, or takes the mark away.
PetscErrorCode ShellSetIsOurs(PetscObject shell, bool is_ours);

// Whether it has that mark. The operations of any other shell are the program's code.
PetscErrorCode ShellIsOurs(PetscObject shell, bool *is_ours);

#endif
