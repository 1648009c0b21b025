#include "mpi/ghosts.h"

#include "kernels/runtime/transfer.h"
#include "kernels/vector/gather.h"

#include <petscsf.h>

PetscErrorCode GhostsCreate(PetscLayout layout, PetscInt count, const PetscInt indices[],
                            Ghosts *ghosts) {
  const Numbering *numbering = &ghosts->numbering;
  PetscMPIInt ranks;
  PetscFunctionBegin;
  PetscCall(GhostsDestroy(ghosts));
  PetscCall(NumberingCreate(layout, count, indices, 1, &ghosts->numbering));
  PetscCallMPI(MPI_Comm_size(layout->comm, &ranks));
  if (ranks > 1)
    PetscCall(HaloCreate(layout, numbering->ghost_count, numbering->ghosts, &ghosts->halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GhostsDestroy(Ghosts *ghosts) {
  NumberingRelease(&ghosts->numbering);
  return HaloDestroy(&ghosts->halo);
}

typedef struct {
  ocl_ranges ranges;
  PetscSF sf;
  ocl_buffer boundary, packed;
  size_t count, item_bytes;
  MPI_Datatype item;
  bool owns_item;
  char *of_owners, *of_ghosts; // on the host
} Exchange;

static void ExchangeRelease(Exchange *self) {
  ocl_buffer_release(&self->packed);
  (void)PetscFree2(self->of_owners, self->of_ghosts);
  if (self->owns_item) (void)MPI_Type_free(&self->item);
}

static PetscErrorCode ExchangeOpen(const Ghosts *ghosts, size_t parts, MPI_Datatype part,
                                   Exchange *self) {
  int bytes;
  PetscFunctionBegin;
  self->ranges = ghosts->numbering.device.ranges;
  HaloGetGraph(ghosts->halo, &self->sf, &self->boundary, &self->count);
  // PetscSF mistakes a contiguous type of one part for the built-in type, and would keep its handle
  // after we have freed it.
  self->item = part;
  if (parts > 1) PetscCallMPI(MPI_Type_contiguous((int)parts, part, &self->item));
  self->owns_item = parts > 1;
  if (parts > 1) PetscCallMPI(MPI_Type_commit(&self->item));
  PetscCallMPI(MPI_Type_size(self->item, &bytes));
  self->item_bytes = (size_t)bytes;
  PetscCall(PetscCalloc2(self->count * self->item_bytes, &self->of_owners,
                         self->ranges.ghosts * self->item_bytes, &self->of_ghosts));
  PetscCallOpenCL(ocl_buffer_acquire(self->count * self->item_bytes, &self->packed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_status move_ghosts(const Exchange *self, ocl_buffer items, bool uploads) {
  const size_t size = self->item_bytes, below = self->ranges.below * size;
  const size_t offsets[] = {0, below + self->ranges.own * size};
  const size_t bytes[] = {below, self->ranges.ghosts * size - below};
  for (int above = 0; above < 2; above++) {
    if (!bytes[above]) continue;
    char *host = self->of_ghosts + (above ? below : 0);
    OCL_TRY(uploads ? ocl_upload(OCL_CARGO_HALO, items, offsets[above], host, bytes[above])
                    : ocl_download(OCL_CARGO_HALO, host, items, offsets[above], bytes[above]));
  }
  return OCL_OK;
}

PetscErrorCode GhostsFill(const Ghosts *ghosts, size_t item_bytes, ocl_buffer items) {
  __attribute__((cleanup(ExchangeRelease))) Exchange self = {0};
  const size_t words = item_bytes / sizeof(int);
  PetscFunctionBegin;
  if (!ghosts->halo) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ExchangeOpen(ghosts, words, MPI_INT, &self));
  PetscCallOpenCL(
      ocl_gather_items(self.packed, items, words, self.ranges.below, self.boundary, self.count));
  PetscCallOpenCL(
      ocl_download(OCL_CARGO_HALO, self.of_owners, self.packed, 0, self.count * item_bytes));
  PetscCall(PetscSFBcastWithMemTypeBegin(self.sf, self.item, PETSC_MEMTYPE_HOST, self.of_owners,
                                         PETSC_MEMTYPE_HOST, self.of_ghosts, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(self.sf, self.item, self.of_owners, self.of_ghosts, MPI_REPLACE));
  PetscCallOpenCL(move_ghosts(&self, items, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GhostsAdd(const Ghosts *ghosts, size_t scalars, ocl_buffer items) {
  __attribute__((cleanup(ExchangeRelease))) Exchange self = {0};
  PetscFunctionBegin;
  if (!ghosts->halo) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(
      ExchangeOpen(ghosts, scalars * sizeof(PetscScalar) / sizeof(PetscReal), MPIU_REAL, &self));
  PetscCallOpenCL(move_ghosts(&self, items, false));
  PetscCall(PetscSFReduceWithMemTypeBegin(self.sf, self.item, PETSC_MEMTYPE_HOST, self.of_ghosts,
                                          PETSC_MEMTYPE_HOST, self.of_owners, MPI_SUM));
  PetscCall(PetscSFReduceEnd(self.sf, self.item, self.of_ghosts, self.of_owners, MPI_SUM));
  PetscCallOpenCL(
      ocl_upload(OCL_CARGO_HALO, self.packed, 0, self.of_owners, self.count * self.item_bytes));
  PetscCallOpenCL(
      ocl_add_items(self.packed, items, scalars, self.ranges.below, self.boundary, self.count));
  PetscFunctionReturn(PETSC_SUCCESS);
}
