#include "plugin/takeover/gather/local_rows.h"

#include "kernels/runtime/host_copy.h"

PetscErrorCode LocalRowsAllocate(LocalRows *self, PetscInt rows, size_t entries, bool has_pattern) {
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(entries + 1, &self->values));
  ocl_host_expect_first_touch(self->values, entries * sizeof *self->values);
  if (!has_pattern) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscMalloc1(rows + 1, &self->row_end));
  PetscCall(PetscMalloc1(entries + 1, &self->column));
  ocl_host_expect_first_touch(self->column, entries * sizeof *self->column);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void LocalRowsRelease(LocalRows *self) {
  (void)PetscFree(self->row_end);
  (void)PetscFree(self->column);
  (void)PetscFree(self->values);
}

// The columns of the rank that owned the latest one, and what leads to their new numbers.
typedef struct {
  PetscInt begin, end, shift;
  bool is_member;
} Owner;

static PetscErrorCode FindOwner(const Group *group, PetscLayout layout,
                                const GroupNumbering *numbering, PetscInt column, Owner *owner) {
  PetscMPIInt rank;
  PetscFunctionBegin;
  PetscCall(PetscLayoutFindOwner(layout, column, &rank));
  const bool is_member = group->group_of[rank] == group->group_of[group->rank];
  *owner = (Owner){.begin = layout->range[rank],
                   .end = layout->range[rank + 1],
                   .shift = numbering->first_of_rank[rank] - layout->range[rank] -
                            (is_member ? numbering->begin : 0),
                   .is_member = is_member};
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The members keep their order in the leaders' numbering, but other ranks need not.
PetscErrorCode LocalRowsSplit(LocalRows *self, const Group *group, PetscLayout columns,
                              LocalRows *foreign) {
  SCRATCH_GROUP_NUMBERING(numbering);
  const PetscInt rows = self->rows;
  Owner owner = {0};
  PetscFunctionBegin;
  PetscCall(GroupNumberingCreate(group, columns, &numbering));
  PetscCall(LocalRowsAllocate(foreign, rows, (size_t)self->entries, true));
  self->rows = self->entries = 0;
  for (PetscInt row = 0, k = 0; row < rows; row++) {
    const PetscInt first = foreign->entries;
    for (; k < self->row_end[row]; k++) {
      const PetscInt column = self->column[k];
      if (column < owner.begin || column >= owner.end)
        PetscCall(FindOwner(group, columns, &numbering, column, &owner));
      LocalRows *block = owner.is_member ? self : foreign;
      block->column[block->entries] = column + owner.shift;
      block->values[block->entries++] = self->values[k];
    }
    if (foreign->entries > first + 1)
      PetscCall(PetscSortIntWithScalarArray(foreign->entries - first, foreign->column + first,
                                            foreign->values + first));
    LocalRowsEndRow(self);
    LocalRowsEndRow(foreign);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
