#include "plugin/petsc/schur_settings.h"

#include <petsc/private/pcimpl.h>

// Several times as long as the real structure.
enum { DUMMY_SCALARS = 512 };

typedef struct {
  size_t factorization, scale; // in bytes
} Offsets;

static PetscErrorCode FindValue(const PetscScalar dummy[], const void *value, size_t bytes,
                                size_t *offset) {
  const char *found = memmem(dummy, DUMMY_SCALARS * sizeof *dummy, value, bytes);
  PetscFunctionBegin;
  PetscCheck(found, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "petsc-opencl: cannot find this PETSc's settings of a Schur complement. Give "
             "-opencl_gather false, or use a release that the plugin supports");
  *offset = (size_t)(found - (const char *)dummy);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Every call probes, since a debugging PETSc makes the setters collective.
static PetscErrorCode FindOffsets(PC model, Offsets *offsets) {
  const PCFieldSplitSchurFactType factorization = PC_FIELDSPLIT_SCHUR_FACT_FULL;
  const PetscScalar scale = (PetscReal)0.1;
  PetscScalar data[DUMMY_SCALARS] = {0};
  struct _p_PC dummy = *model;
  PetscFunctionBegin;
  dummy.data = data;
  PetscCall(PCFieldSplitSetSchurFactType(&dummy, factorization));
  PetscCall(FindValue(data, &factorization, sizeof factorization, &offsets->factorization));
  PetscCall(PCFieldSplitSetSchurScale(&dummy, scale));
  PetscCall(FindValue(data, &scale, sizeof scale, &offsets->scale));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCGetSchurSettings(PC pc, SchurSettings *settings) {
  Offsets offsets = {0};
  PetscObject columns;
  Mat complement;
  PetscFunctionBegin;
  PetscCall(FindOffsets(pc, &offsets));
  memcpy(&settings->factorization, (char *)pc->data + offsets.factorization,
         sizeof settings->factorization);
  memcpy(&settings->scale, (char *)pc->data + offsets.scale, sizeof settings->scale);
  PetscCall(PCFieldSplitSchurGetS(pc, &complement));
  PetscCall(PetscObjectQuery((PetscObject)complement, "AinvB", &columns));
  settings->reuses_solved_columns = columns != NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}
