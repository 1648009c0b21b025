#include "mpi/halo.h"

#include "kernels/runtime/parcel.h"
#include "kernels/runtime/transfer.h"
#include "kernels/vector/gather.h"
#include "mpi/scatter.h"

#include <petscsf.h>

struct Halo {
  PetscSF sf;          // from the packed entries of each rank to the ghosts of the others
  ocl_buffer boundary; // the local indices to pack
  ocl_parcel out, in;
  Scatter *back; // made on first use
  PetscMPIInt back_tag;
};

// Lists the owned entries that any rank needs, and tells each ghost its place in that list.
static PetscErrorCode NumberBoundary(PetscSF whole, PetscInt owned, PetscInt *count,
                                     PetscInt boundary[], PetscInt ghost_places[]) {
  const PetscInt *degree;
  SCRATCH_ARRAY(PetscInt, places);
  PetscFunctionBegin;
  PetscCall(PetscSFComputeDegreeBegin(whole, &degree));
  PetscCall(PetscSFComputeDegreeEnd(whole, &degree));
  PetscCall(PetscMalloc1(owned, &places));
  *count = 0;
  for (PetscInt i = 0; i < owned; i++) {
    places[i] = *count;
    if (degree[i]) boundary[(*count)++] = i;
  }
  PetscCall(PetscSFBcastBegin(whole, MPIU_INT, places, ghost_places, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(whole, MPIU_INT, places, ghost_places, MPI_REPLACE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateCompactSF(PetscSF whole, PetscInt packed, const PetscInt ghost_places[],
                                      PetscSF *sf) {
  const PetscSFNode *owners;
  PetscSFNode *sources;
  PetscInt count;
  PetscFunctionBegin;
  PetscCall(PetscSFGetGraph(whole, NULL, &count, NULL, &owners));
  PetscCall(PetscSFCreate(PetscObjectComm((PetscObject)whole), sf));
  PetscCall(PetscMalloc1(count, &sources)); // the new PetscSF takes it over
  for (PetscInt i = 0; i < count; i++)
    sources[i] = (PetscSFNode){.rank = owners[i].rank, .index = ghost_places[i]};
  PetscCall(
      PetscSFSetGraph(*sf, packed, count, NULL, PETSC_OWN_POINTER, sources, PETSC_OWN_POINTER));
  PetscCall(PetscSFSetUp(*sf));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloCreate(PetscLayout layout, PetscInt count, const PetscInt ghosts[],
                          Halo **halo) {
  PetscInt packed = 0;
  SCRATCH_SF(whole);
  SCRATCH_ARRAY(PetscInt, boundary);
  SCRATCH_ARRAY(PetscInt, ghost_places);
  PetscFunctionBegin;
  PetscCall(PetscNew(halo));
  PetscCall(PetscSFCreate(layout->comm, &whole));
  PetscCall(PetscSFSetGraphLayout(whole, layout, count, NULL, PETSC_OWN_POINTER, ghosts));
  PetscCall(PetscMalloc1(layout->n, &boundary));
  PetscCall(PetscMalloc1(count, &ghost_places));
  PetscCall(NumberBoundary(whole, layout->n, &packed, boundary, ghost_places));
  PetscCall(CreateCompactSF(whole, packed, ghost_places, &(*halo)->sf));
  PetscCall(PetscObjectGetNewTag((PetscObject)(*halo)->sf, &(*halo)->back_tag));
  PetscCallOpenCL(ocl_upload_indices(OCL_CARGO_OTHER, &(*halo)->boundary, boundary,
                                     sizeof *boundary, (size_t)packed));
  PetscCallOpenCL(ocl_parcel_create((size_t)packed, &(*halo)->out));
  PetscCallOpenCL(ocl_parcel_create((size_t)count, &(*halo)->in));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloDestroy(Halo **halo) {
  PetscFunctionBegin;
  if (!*halo) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ScatterDestroy(&(*halo)->back));
  PetscCall(PetscSFDestroy(&(*halo)->sf));
  ocl_parcel_destroy(&(*halo)->out);
  ocl_parcel_destroy(&(*halo)->in);
  ocl_buffer_release(&(*halo)->boundary);
  PetscCall(PetscFree(*halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloBegin(Halo *halo, ocl_span x) {
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_gather(ocl_parcel_span(&halo->out), x, halo->boundary, halo->out.count));
  PetscCallOpenCL(ocl_parcel_start_download(&halo->out));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloEnd(Halo *halo, ocl_span *ghosts) {
  void *out = halo->out.host.host, *in = halo->in.host.host;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_parcels_wait(&halo->out, &halo->in));
  PetscCall(PetscSFBcastWithMemTypeBegin(halo->sf, MPIU_SCALAR, PETSC_MEMTYPE_HOST, out,
                                         PETSC_MEMTYPE_HOST, in, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(halo->sf, MPIU_SCALAR, out, in, MPI_REPLACE));
  PetscCallOpenCL(ocl_parcel_start_upload(&halo->in));
  *ghosts = HaloGhosts(halo);
  PetscFunctionReturn(PETSC_SUCCESS);
}

ocl_span HaloGhosts(const Halo *halo) {
  return ocl_parcel_span(&halo->in);
}

void HaloGetGraph(const Halo *halo, PetscSF *sf, ocl_buffer *boundary, size_t *packed) {
  *sf = halo->sf;
  *boundary = halo->boundary;
  *packed = halo->out.count;
}

static PetscErrorCode CreateWayBack(Halo *halo) {
  ScatterEnds packed, ghosts;
  SCRATCH_ARRAY(PetscInt, boundary);
  SCRATCH_ARRAY(PetscInt, owned);
  PetscFunctionBegin;
  PetscCall(ScatterEndsOfSF(halo->sf, &packed, &ghosts));
  const PetscInt edges = packed.rank_count ? packed.offsets[packed.rank_count] : 0;
  PetscCall(PetscMalloc1(halo->out.count, &boundary));
  PetscCall(PetscMalloc1(edges, &owned));
  PetscCallOpenCL(ocl_download_indices(OCL_CARGO_OTHER, boundary, sizeof *boundary, halo->boundary,
                                       halo->out.count));
  for (PetscInt k = 0; k < edges; k++) owned[k] = boundary[packed.indices[k]];
  packed.indices = owned;
  PetscCall(ScatterCreate(PetscObjectComm((PetscObject)halo->sf), halo->back_tag, ghosts, packed, 1,
                          &halo->back));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloReturnBegin(Halo *halo) {
  PetscFunctionBegin;
  if (!halo->back) PetscCall(CreateWayBack(halo));
  PetscCall(
      ScatterBegin(halo->back, &(ScatterRun){.on_device = true, .from_span = HaloGhosts(halo)}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloReturnEnd(Halo *halo, ocl_span owned) {
  return ScatterEnd(halo->back, &(ScatterRun){.on_device = true, .adds = true, .to_span = owned});
}
