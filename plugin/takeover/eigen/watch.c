#include "plugin/takeover/eigen/watch.h"

#include "plugin/takeover/eigen/solve.h"

#include <string.h>

static PetscErrorCode (*create_krylov_schur)(EPS), (*create_lobpcg)(EPS);

static PetscErrorCode EPSCreate_KrylovSchurWrapped(EPS eps) {
  const PetscErrorCode outcome = create_krylov_schur(eps);
  return outcome ? outcome : InterposeEigensolver(eps);
}

static PetscErrorCode EPSCreate_LOBPCGWrapped(EPS eps) {
  const PetscErrorCode outcome = create_lobpcg(eps);
  return outcome ? outcome : InterposeEigensolver(eps);
}

static PetscErrorCode Replace(const char type[], PetscErrorCode (**stock)(EPS),
                              PetscErrorCode (*ours)(EPS)) {
  PetscErrorCode (*found)(EPS);
  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(*SLEPC(EPSList), type, &found));
  if (!found || found == ours) PetscFunctionReturn(PETSC_SUCCESS);
  *stock = found;
  PetscCall(PetscFunctionListAdd(SLEPC(EPSList), type, ours));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// SLEPc has registered its types by the time that it creates an EPS.
PetscErrorCode EigensolversNoteCreation(PetscObject object) {
  bool is_usable = false;
  PetscFunctionBegin;
  if (strcmp(object->class_name, "EPS") != 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SlepcLibraryFind(object, &is_usable));
  if (!is_usable) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Replace(EPSKRYLOVSCHUR, &create_krylov_schur, EPSCreate_KrylovSchurWrapped));
  PetscCall(Replace(EPSLOBPCG, &create_lobpcg, EPSCreate_LOBPCGWrapped));
  PetscFunctionReturn(PETSC_SUCCESS);
}
