#include "plugin/pc/amg/view.h"
#include "plugin/pc/amg/amg.h"
#include "plugin/pc/amg/state.h"

AMGSummary AMGSummarize(PC pc) {
  const Hierarchy *hierarchy = &AMGOf(pc)->hierarchy;
  AMGSummary summary = {.is_hermitian = AMGOf(pc)->is_hermitian, .levels = hierarchy->count};
  for (PetscInt i = 0; i < hierarchy->count; i++) {
    summary.of[i].rows = hierarchy->levels[i].A->rmap->N;
    summary.of[i].entries = hierarchy->levels[i].entries;
  }
  return summary;
}

static PetscErrorCode ViewChoice(const AMG *self, PetscViewer viewer) {
  PetscFunctionBegin;
  PetscCall(PetscViewerASCIIPrintf(viewer, "    %s on the device, threshold %g\n",
                                   self->method->name, (double)self->rules.threshold));
  if (!self->hierarchy.count) PetscFunctionReturn(PETSC_SUCCESS);
  if (self->is_hermitian)
    PetscCall(PetscViewerASCIIPrintf(viewer, "      chosen as the matrix is Hermitian\n"));
  else
    PetscCall(PetscViewerASCIIPrintf(
        viewer,
        "      chosen by trials, as the matrix is not Hermitian; it left %.0e of the residual\n",
        (double)self->reduction));
  PetscCall(PetscViewerASCIIPrintf(viewer, "      last aggregated for %s\n", self->built_for));
  const Hierarchy *hierarchy = &self->hierarchy;
  PetscCall(PetscViewerASCIIPrintf(viewer, "      stored in %s precision%s%s\n",
                                   hierarchy->is_rounded ? "single" : "full",
                                   hierarchy->why_not_rounded ? ", as " : "",
                                   hierarchy->why_not_rounded ? hierarchy->why_not_rounded : ""));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AMGViewLevels(PC pc, PetscViewer viewer) {
  const AMG *self = AMGOf(pc);
  PetscLogDouble entries = 0, finest = 1;
  PetscFunctionBegin;
  PetscCall(ViewChoice(self, viewer));
  for (PetscInt i = 0; i < self->hierarchy.count; i++) {
    Mat A = self->hierarchy.levels[i].A;
    const Coarsening *coarsening = self->hierarchy.levels[i].coarsening;
    const bool is_plain = coarsening && coarsening->is_unsmoothed && !self->method->is_unsmoothed;
    PetscMPIInt ranks, owners = 0;
    const double nonzeros = self->hierarchy.levels[i].entries;
    PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)A), &ranks));
    for (int rank = 0; rank < ranks; rank++)
      owners += A->rmap->range[rank + 1] > A->rmap->range[rank];
    entries += nonzeros;
    if (i == 0) finest = PetscMax(nonzeros, 1);
    PetscCall(PetscViewerASCIIPrintf(viewer,
                                     "      level %" PetscInt_FMT ": rows=%" PetscInt_FMT
                                     ", nonzeros=%.0f, ranks=%d%s\n",
                                     self->hierarchy.count - 1 - i, A->rmap->N, nonzeros, owners,
                                     is_plain ? ", unsmoothed to limit the fill" : ""));
  }
  PetscCall(PetscViewerASCIIPrintf(viewer, "      operator complexity %.2f\n", entries / finest));
  PetscFunctionReturn(PETSC_SUCCESS);
}
