#include "mpi/halo.h"

#include "kernels/runtime/pinned.h"
#include "kernels/runtime/transfer.h"
#include "kernels/vector/gather.h"

#include <petscsf.h>

// One direction's entries, on the device and in pinned memory.
typedef struct {
  size_t count, bytes;
  ocl_buffer device;
  ocl_pinned host;
} Parcel;

struct Halo {
  PetscSF sf;          // from the packed entries of each rank to the ghosts of the others
  ocl_buffer boundary; // the local indices to pack
  Parcel out, in;
};

static PetscErrorCode ParcelSetUp(Parcel *parcel, PetscInt count) {
  PetscFunctionBegin;
  parcel->count = (size_t)count;
  parcel->bytes = parcel->count * sizeof(PetscScalar);
  if (!count) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallOpenCL(ocl_buffer_acquire(parcel->bytes, &parcel->device));
  PetscCallOpenCL(ocl_pinned_create(parcel->bytes, &parcel->host));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void ParcelRelease(Parcel *parcel) {
  ocl_pinned_destroy(&parcel->host);
  ocl_buffer_release(&parcel->device);
}

// Lists the owned entries that any rank needs, and tells each ghost its place in that list.
static PetscErrorCode NumberBoundary(PetscSF whole, PetscInt owned, PetscInt *count,
                                     PetscInt boundary[], PetscInt ghost_places[]) {
  const PetscInt *degree;
  PetscInt *places;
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
  PetscCall(PetscFree(places));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateCompactSF(PetscSF whole, PetscInt packed, const PetscInt ghost_places[],
                                      PetscSF *sf) {
  const PetscSFNode *owners;
  PetscSFNode *sources;
  PetscInt count;
  PetscFunctionBegin;
  PetscCall(PetscSFGetGraph(whole, NULL, &count, NULL, &owners));
  PetscCall(PetscMalloc1(count, &sources));
  for (PetscInt i = 0; i < count; i++)
    sources[i] = (PetscSFNode){.rank = owners[i].rank, .index = ghost_places[i]};
  PetscCall(PetscSFCreate(PetscObjectComm((PetscObject)whole), sf));
  PetscCall(
      PetscSFSetGraph(*sf, packed, count, NULL, PETSC_OWN_POINTER, sources, PETSC_OWN_POINTER));
  PetscCall(PetscSFSetUp(*sf));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloCreate(PetscLayout layout, PetscInt count, const PetscInt ghosts[],
                          Halo **halo) {
  PetscSF whole;
  PetscInt packed = 0, *boundary, *ghost_places;
  PetscFunctionBegin;
  PetscCall(PetscNew(halo));
  PetscCall(PetscSFCreate(layout->comm, &whole));
  PetscCall(PetscSFSetGraphLayout(whole, layout, count, NULL, PETSC_OWN_POINTER, ghosts));
  PetscCall(PetscMalloc2(layout->n, &boundary, count, &ghost_places));
  PetscCall(NumberBoundary(whole, layout->n, &packed, boundary, ghost_places));
  PetscCall(CreateCompactSF(whole, packed, ghost_places, &(*halo)->sf));
  PetscCall(PetscSFDestroy(&whole));
  PetscCallOpenCL(ocl_upload_indices(OCL_CARGO_OTHER, &(*halo)->boundary, boundary,
                                     sizeof *boundary, (size_t)packed));
  PetscCall(PetscFree2(boundary, ghost_places));
  PetscCall(ParcelSetUp(&(*halo)->out, packed));
  PetscCall(ParcelSetUp(&(*halo)->in, count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloDestroy(Halo **halo) {
  PetscFunctionBegin;
  if (!*halo) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSFDestroy(&(*halo)->sf));
  ParcelRelease(&(*halo)->out);
  ParcelRelease(&(*halo)->in);
  ocl_buffer_release(&(*halo)->boundary);
  PetscCall(PetscFree(*halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_status send_to_host(Halo *halo, ocl_span x) {
  Parcel *out = &halo->out;
  if (!out->count) return OCL_OK;
  OCL_TRY(ocl_gather((ocl_span){out->device, 0}, x, halo->boundary, out->count));
  ocl_count_traffic(&ocl.counters.downloads[OCL_CARGO_HALO], out->bytes);
  OCL_CALL(ocl_pinned_start_download, &out->host, out->device, 0, out->bytes);
  return OCL_OK;
}

// The previous exchange's upload must be over too, before MPI overwrites its source.
static ocl_status wait_for_parcels(Halo *halo) {
  OCL_TRY(ocl_flush());
  OCL_CALL(ocl_pinned_wait, &halo->out.host);
  OCL_CALL(ocl_pinned_wait, &halo->in.host);
  return OCL_OK;
}

static ocl_status send_to_device(Parcel *in) {
  if (!in->count) return OCL_OK;
  ocl_count_traffic(&ocl.counters.uploads[OCL_CARGO_HALO], in->bytes);
  OCL_CALL(ocl_pinned_start_upload, &in->host, in->device, 0, in->bytes);
  return OCL_OK;
}

PetscErrorCode HaloBegin(Halo *halo, ocl_span x) {
  PetscFunctionBegin;
  PetscCallOpenCL(send_to_host(halo, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloEnd(Halo *halo, ocl_span *ghosts) {
  void *out = halo->out.host.host, *in = halo->in.host.host;
  PetscFunctionBegin;
  ocl_begin(OCL_ACTIVITY_WAIT);
  PetscCallOpenCL(ocl_end(OCL_ACTIVITY_WAIT, wait_for_parcels(halo)));
  PetscCall(PetscSFBcastWithMemTypeBegin(halo->sf, MPIU_SCALAR, PETSC_MEMTYPE_HOST, out,
                                         PETSC_MEMTYPE_HOST, in, MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(halo->sf, MPIU_SCALAR, out, in, MPI_REPLACE));
  PetscCallOpenCL(send_to_device(&halo->in));
  *ghosts = (ocl_span){halo->in.device, 0};
  PetscFunctionReturn(PETSC_SUCCESS);
}
