// Warnings, each one line on stderr.
#ifndef PETSCOPENCL_REPORT_WARN_H
#define PETSCOPENCL_REPORT_WARN_H

#include "plugin/petsc/compat.h"

// For what every rank of the job finds alike. The first rank prints it.
PetscErrorCode PluginWarn(const char message[]);

typedef enum {
  WARNING_NO_GPU,
  WARNING_CPU_DEVICE,
  WARNING_SHARED_GPU,
  WARNING_NO_SHARED_MEMORY,
  WARNING_HOST_VECTORS,
  WARNING_RETYPED_VECTOR,
  WARNING_NOT_COARSENED,
  WARNING_NOT_CONVERGED,
  WARNING_STAND_IN_RETIRED,
  WARNING_KINDS
} WarningKind;

// For what any rank may find, alone or with others. Not collective, and only a rank's first warning
// of each kind counts. A rank that speaks for others prints it at once. Any other keeps it for
// PluginWarningsFinalize(), so that a large job does not print it a thousand times.
PetscErrorCode PluginWarnOnce(WarningKind kind, bool speaks_for_others, const char message[]);

// The same about an object. The first rank of a parallel object speaks, and so does the job's.
PetscErrorCode PluginWarnAbout(PetscObject object, WarningKind kind, const char message[]);

// Whether this rank has had cause for that warning, until PluginWarningsFinalize().
bool PluginHasFound(WarningKind kind);

// Collective on PETSC_COMM_WORLD. Each kind of warning that was kept, and that no rank has printed,
// is printed by the first rank that has it.
PetscErrorCode PluginWarningsFinalize(void);

#endif
