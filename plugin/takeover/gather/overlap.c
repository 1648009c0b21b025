#include "plugin/takeover/gather/overlap.h"

#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/sources.h"
#include "plugin/vec/create.h"

#include <petsc/private/matimpl.h>
#include <petsc/private/vecimpl.h>

typedef enum { WHOLE_SUBDOMAINS, OWN_ROWS, INNER_SUBDOMAINS } Extent;

static PetscErrorCode KeepOnly(IS inner, PetscInt count, PetscInt indices[]) {
  SCRATCH_ARRAY(PetscInt, kept);
  const PetscInt *given;
  PetscInt size, place;
  PetscFunctionBegin;
  PetscCall(ISGetLocalSize(inner, &size));
  PetscCall(PetscMalloc1(size, &kept));
  PetscCall(ISGetIndices(inner, &given));
  PetscCall(PetscArraycpy(kept, given, size));
  PetscCall(ISRestoreIndices(inner, &given));
  PetscCall(PetscSortInt(size, kept));
  for (PetscInt i = 0; i < count; i++) {
    PetscCall(PetscFindInt(indices[i], size, kept, &place));
    if (place < 0) indices[i] = -1;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The global row of each of the subdomains' rows, or -1 for one outside the extent.
static PetscErrorCode ListRows(PC pc, Extent extent, PetscInt indices[]) {
  const PetscLayout own = pc->pmat->rmap;
  PetscInt count, size;
  const PetscInt *given;
  IS *whole, *inner;
  PetscFunctionBegin;
  PetscCall(PCASMGetLocalSubdomains(pc, &count, &whole, &inner));
  for (PetscInt i = 0; i < count; i++, indices += size) {
    PetscCall(ISGetLocalSize(whole[i], &size));
    PetscCall(ISGetIndices(whole[i], &given));
    for (PetscInt k = 0; k < size; k++) {
      const bool is_own = given[k] >= own->rstart && given[k] < own->rend;
      indices[k] = is_own || extent == WHOLE_SUBDOMAINS ? given[k] : -1;
    }
    PetscCall(ISRestoreIndices(whole[i], &given));
    if (extent == INNER_SUBDOMAINS && inner) PetscCall(KeepOnly(inner[i], size, indices));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GatherSelection(PC pc, PetscLayout layout, Extent extent,
                                      GatheredRows *rows) {
  SCRATCH_ARRAY(PetscInt, indices);
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(layout->n, &indices));
  PetscCall(ListRows(pc, extent, indices));
  const RowsOfSelection selection = {.rows = layout, .columns = pc->pmat->rmap, .indices = indices};
  const RowSource source = SourceOfSelection(&selection);
  PetscCall(GatheredRowsCreate(ActiveGatheringOf(pc), &source, rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OverlapCreate(PC pc, PetscLayout layout, Overlap *overlap) {
  PCASMType type;
  PetscFunctionBegin;
  PetscCall(OverlapDestroy(overlap));
  PetscCall(PCASMGetType(pc, &type));
  const Extent in = type & PC_ASM_RESTRICT ? WHOLE_SUBDOMAINS : OWN_ROWS;
  const Extent out = type & PC_ASM_INTERPOLATE ? WHOLE_SUBDOMAINS
                     : type == PC_ASM_RESTRICT ? INNER_SUBDOMAINS
                                               : OWN_ROWS;
  PetscCall(GatherSelection(pc, layout, in, &overlap->restriction));
  PetscCall(GatherSelection(pc, layout, out, &overlap->prolongation));
  PetscCall(VecCreateStandard(layout, &overlap->rhs));
  PetscCall(VecDuplicate(overlap->rhs, &overlap->solution));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OverlapDestroy(Overlap *overlap) {
  PetscFunctionBegin;
  PetscCall(GatheredRowsDestroy(&overlap->restriction));
  PetscCall(GatheredRowsDestroy(&overlap->prolongation));
  PetscCall(VecDestroy(&overlap->rhs));
  PetscCall(VecDestroy(&overlap->solution));
  PetscFunctionReturn(PETSC_SUCCESS);
}
