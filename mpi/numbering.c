#include "mpi/numbering.h"

#include "kernels/runtime/transfer.h"

static PetscErrorCode ListGhosts(PetscLayout layout, PetscInt count, const PetscInt indices[],
                                 PetscInt unit, Numbering *numbering) {
  PetscInt runs = 0;
  SCRATCH_ARRAY(PetscInt, list);
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(count, &list));
  for (PetscInt i = 0; i < count; i++)
    if (indices[i] >= 0 && (indices[i] < layout->rstart || indices[i] >= layout->rend))
      list[runs++] = indices[i] / unit;
  PetscCall(PetscSortRemoveDupsInt(&runs, list));
  numbering->ghost_count = runs * unit;
  PetscCall(PetscMalloc1(numbering->ghost_count, &numbering->ghosts));
  for (PetscInt i = 0; i < numbering->ghost_count; i++)
    numbering->ghosts[i] = list[i / unit] * unit + i % unit;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode NumberingCreate(PetscLayout layout, PetscInt count, const PetscInt indices[],
                               PetscInt unit, Numbering *numbering) {
  ocl_ranges *ranges = &numbering->device.ranges;
  SCRATCH_ARRAY(int64_t, wide);
  PetscFunctionBegin;
  NumberingRelease(numbering);
  PetscCall(ListGhosts(layout, count, indices, unit, numbering));
  const size_t ghosts = (size_t)numbering->ghost_count;
  PetscCallOpenCL(ocl_csr_check_size(0, (size_t)layout->n + ghosts, 0));
  numbering->device = NumberingOfOwn(layout);
  ranges->ghosts = (cl_uint)ghosts;
  if (!ghosts) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscMalloc1(ghosts, &wide));
  for (size_t i = 0; i < ghosts; i++) {
    wide[i] = numbering->ghosts[i];
    ranges->below += wide[i] < ranges->first;
  }
  PetscCallOpenCL(
      ocl_upload_new(OCL_CARGO_OTHER, &numbering->device.ghosts, wide, ghosts * sizeof *wide));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void NumberingRelease(Numbering *numbering) {
  ocl_buffer_release(&numbering->device.ghosts);
  (void)PetscFree(numbering->ghosts);
  *numbering = (Numbering){0};
}

PetscErrorCode NumberingFind(const Numbering *numbering, PetscInt index, cl_uint *local) {
  const ocl_ranges ranges = numbering->device.ranges;
  PetscInt place;
  PetscFunctionBegin;
  if (index >= ranges.first && index - ranges.first < ranges.own) {
    *local = ranges.below + (cl_uint)(index - ranges.first);
  } else {
    PetscCall(PetscFindInt(index, numbering->ghost_count, numbering->ghosts, &place));
    *local = (cl_uint)place + (index < ranges.first ? 0 : ranges.own);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DownloadGlobalIndices(ocl_buffer from, size_t first, size_t count, PetscInt to[]) {
  SCRATCH_ARRAY(int64_t, wide);
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(count, &wide));
  PetscCallOpenCL(
      ocl_download(OCL_CARGO_OTHER, wide, from, first * sizeof *wide, count * sizeof *wide));
  for (size_t i = 0; i < count; i++) to[i] = (PetscInt)wide[i];
  PetscFunctionReturn(PETSC_SUCCESS);
}
