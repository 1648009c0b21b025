// What an iteration pays to talk to other ranks: a reduction, and the halo of one face of a grid.
#include "kernels/runtime/transfer.h"
#include "kernels/vector/gather.h"
#include "mpi/halo.h"
#include "plugin/command/bench/bench.h"
#include "plugin/vec/state.h"

// Each rank needs all of the next one's entries. A rank that is alone sends them to itself.
typedef struct {
  Vec face, ghosts;
  VecScatter scatter;
  Halo *halo;
  ocl_buffer places; // 0, 1, 2...
  PetscScalar dot;
} Ring;

static PetscErrorCode Reduce(void *context) {
  Ring *ring = context;
  return VecDot(ring->face, ring->face, &ring->dot);
}

static PetscErrorCode ScatterFace(void *context) {
  const Ring *ring = context;
  PetscFunctionBegin;
  PetscCall(
      VecScatterBegin(ring->scatter, ring->face, ring->ghosts, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(ring->scatter, ring->face, ring->ghosts, INSERT_VALUES, SCATTER_FORWARD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Exchanges the halo as MatMult() does, with a gather in place of the kernel that reads the ghosts.
static PetscErrorCode ExchangeFace(void *context) {
  const Ring *ring = context;
  ocl_vector face, ghosts;
  ocl_span from, to;
  PetscFunctionBegin;
  PetscCall(VecGetData(ring->face, &face));
  PetscCall(VecGetData(ring->ghosts, &ghosts));
  PetscCallOpenCL(ocl_device_open(face, OCL_READ, &from));
  PetscCallOpenCL(ocl_device_open(ghosts, OCL_WRITE, &to));
  PetscCall(HaloBegin(ring->halo, from));
  PetscCall(HaloEnd(ring->halo, &from));
  PetscCallOpenCL(ocl_gather(to, from, ring->places, ghosts.length));
  PetscCallOpenCL(ocl_device_close(ghosts, OCL_WRITE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int NextRank(void) {
  return (PetscGlobalRank + 1) % PetscGlobalSize;
}

static PetscErrorCode CreateHalo(PetscInt length, Ring *ring) {
  SCRATCH_ARRAY(PetscInt, indices);
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(length, &indices));
  for (PetscInt i = 0; i < length; i++) indices[i] = i;
  PetscCallOpenCL(
      ocl_upload_indices(OCL_CARGO_OTHER, &ring->places, indices, sizeof *indices, (size_t)length));
  for (PetscInt i = 0; i < length; i++) indices[i] += length * NextRank();
  PetscCall(HaloCreate(ring->face->map, length, indices, &ring->halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateRing(MatType type, PetscInt length, Ring *ring) {
  IS wanted;
  PetscFunctionBegin;
  PetscCall(BenchCreateVector(type, length * PetscGlobalSize, &ring->face));
  PetscCall(VecDuplicate(ring->face, &ring->ghosts));
  PetscCall(VecSet(ring->face, 1));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, length, length * NextRank(), 1, &wanted));
  PetscCall(VecIsOpenCL(ring->face)
                ? CreateHalo(length, ring)
                : VecScatterCreate(ring->face, wanted, ring->ghosts, NULL, &ring->scatter));
  PetscCall(ISDestroy(&wanted));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(Bench *bench, int contender, PetscInt length, bool reduces) {
  Result result = {.contender = contender};
  Ring ring = {0};
  char subject[64];
  PetscFunctionBegin;
  BenchSelect(bench, contender);
  PetscCall(CreateRing(bench->contenders[contender].type, length, &ring));
  Step *exchange = ring.halo ? ExchangeFace : ScatterFace;
  PetscCall(
      BenchTimeUnfused(bench, ring.face, reduces ? Reduce : exchange, &ring, &result.seconds));
  if (!reduces) PetscCall(VecDot(ring.face, ring.ghosts, &ring.dot));
  result.is_correct = ring.dot == (PetscReal)(length * PetscGlobalSize);
  PetscCall(PetscSNPrintf(subject, sizeof subject, "%" PetscInt_FMT " a rank", length));
  PetscCall(BenchRecord(bench, reduces ? "reduction" : "halo exchange", subject, result));
  ocl_buffer_release(&ring.places);
  PetscCall(HaloDestroy(&ring.halo));
  PetscCall(VecScatterDestroy(&ring.scatter));
  PetscCall(VecDestroy(&ring.face));
  PetscCall(VecDestroy(&ring.ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchMessages(Bench *bench, PetscInt count, const PetscInt sides[]) {
  PetscFunctionBegin;
  for (int i = 0; i < bench->contender_count; i++) {
    PetscCall(Run(bench, i, 1, true));
    // Alone, another type's scatter is a copy that never leaves its memory.
    for (PetscInt k = 0; k < count && (PetscGlobalSize > 1 || i == BenchFindOurs(bench)); k++)
      PetscCall(Run(bench, i, sides[k] * sides[k], false));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
