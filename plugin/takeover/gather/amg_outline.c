#include "plugin/takeover/gather/amg_outline.h"

#include "plugin/mat/family.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/solver_internals.h"
#include "plugin/residency/scope.h"

#include <petsc/private/matimpl.h>

static const char entries_key[] = "petsc-opencl entries of a level";

static PetscErrorCode MatGetInfo_Outline(Mat A, MatInfoType type, MatInfo *info) {
  const double *entries;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)A, entries_key, &entries));
  const double count = type == MAT_GLOBAL_SUM ? *entries : *entries / A->rmap->size;
  *info = (MatInfo){.block_size = 1, .nz_used = count, .nz_allocated = count};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetOutlineMatrix(KSP solver, PetscInt rows, double entries) {
  SCRATCH_MAT(A);
  double *kept;
  PetscFunctionBegin;
  PetscCall(MatCreateShell(PetscObjectComm((PetscObject)solver), PETSC_DECIDE, PETSC_DECIDE, rows,
                           rows, NULL, &A));
  PetscCall(ShellSetIsOurs((PetscObject)A, true));
  PetscCall(AttachmentCreate((PetscObject)A, entries_key, sizeof *kept, NULL, &kept));
  *kept = entries;
  A->ops->getinfo = MatGetInfo_Outline;
  PetscCall(KSPSetOperators(solver, A, A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PCMGSetOutline(PC pc, const AMGSummary *summary) {
  KSP solver;
  PetscFunctionBegin;
  PetscCall(PCMGSetLevels(pc, summary->levels, NULL));
  for (PetscInt i = 0; i < summary->levels; i++) {
    PetscCall(PCMGGetSmoother(pc, summary->levels - 1 - i, &solver));
    PetscCall(PCSetType(solver->pc, PCNONE));
    PetscCall(i ? SetOutlineMatrix(solver, summary->of[i].rows, summary->of[i].entries)
                : KSPSetOperators(solver, pc->pmat, pc->pmat));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
