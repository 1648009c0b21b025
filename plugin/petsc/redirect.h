// Makes PETSc's own calls of one of its public functions reach a function of ours, for operations
// that have no entry in any table.
//
// A shared library calls the functions that it exports through its global offset table, and this
// rewrites their entries there. Calls from the program and from the plugin go through other tables,
// so they still reach stock's function. So do PETSc's own if it is linked statically or with
// -Bsymbolic, or on another processor than x86-64 or AArch64. No result may therefore depend on
// whether a replacement is reached.
//
// Checked against the libraries of PETSc 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_REDIRECT_H
#define PETSCOPENCL_PETSC_REDIRECT_H

#include <stddef.h>

typedef struct {
  const char *name;
  void (*replacement)(void);
} Redirection;

// The row for `function`, whose replacement is `function`_OpenCL. The conditional only makes the
// compiler compare their types.
#define REDIRECTION(function)                                                                      \
  { .name = #function, .replacement = (void (*)(void))(true ? function##_OpenCL : function) }

// Redirects the calls in all of PETSc's libraries that are loaded, for the rest of the process, and
// returns how many entries it has found. Not collective.
size_t RedirectPetscsCalls(size_t count, const Redirection redirections[]);

#endif
