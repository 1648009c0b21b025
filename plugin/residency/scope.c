#include "plugin/residency/scope.h"

#include "plugin/petsc/attachment.h"

static const char shell_key[] = "petsc-opencl shell";

static const SolveScope *innermost;
static uint64_t latest_stretch;

void SolveScopePush(SolveScope *scope, bool is_quiet) {
  *scope = (SolveScope){.outer = innermost, .quiet_stretch = QuietStretch()};
  if (is_quiet && !scope->quiet_stretch) SolveScopeResume(scope);
  innermost = scope;
}

void SolveScopePop(const SolveScope *scope) {
  innermost = scope->outer;
}

void SolveScopeInterrupt(SolveScope *scope) {
  scope->quiet_stretch = 0;
}

void SolveScopeResume(SolveScope *scope) {
  scope->quiet_stretch = ++latest_stretch;
}

uint64_t QuietStretch(void) {
  return innermost ? innermost->quiet_stretch : 0;
}

bool IsWithinSolve(void) {
  return innermost != NULL;
}

PetscErrorCode ShellSetIsOurs(PetscObject shell, bool is_ours) {
  return AttachmentSetFlag(shell, shell_key, is_ours);
}

PetscErrorCode ShellIsOurs(PetscObject shell, bool *is_ours) {
  return AttachmentGetFlag(shell, shell_key, is_ours);
}
