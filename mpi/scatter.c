#include "mpi/scatter.h"

#include "kernels/runtime/parcel.h"
#include "kernels/vector/route.h"

typedef struct {
  PetscMPIInt rank, count; // of scalars
} Message;

// What a rank sends, or what it receives.
typedef struct {
  int message_count;
  Message *messages;
  ocl_parcel parcel;
  ocl_route route; // into the parcel, or out of it
} Traffic;

struct Scatter {
  MPI_Comm comm;
  PetscMPIInt tag;
  ocl_route own;
  Traffic out, in;
  MPI_Request *requests;
  size_t targets; // that some edge reaches
};

// The scalar indices of one end: of the edges within this rank, and of the others.
typedef struct {
  size_t own_count, other_count;
  cl_uint *own, *others;
} Indices;

// The count of ranks is a PetscInt in some versions of PETSc, and an int in others. On a
// little-endian host, a zeroed int64_t can receive either.
PetscErrorCode ScatterEndsOfSF(PetscSF sf, ScatterEnds *roots, ScatterEnds *leaves) {
  int64_t count = 0;
  PetscFunctionBegin;
  PetscCall(
      PetscSFGetLeafRanks(sf, (void *)&count, &roots->ranks, &roots->offsets, &roots->indices));
  roots->rank_count = (int)count;
  PetscCall(PetscSFGetRootRanks(sf, (void *)&count, &leaves->ranks, &leaves->offsets,
                                &leaves->indices, NULL));
  leaves->rank_count = (int)count;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ScatterOnce(MPI_Comm comm, PetscMPIInt tag, MPI_Datatype type, ScatterEnds from,
                           const void *sent, ScatterEnds to, void *received) {
  SCRATCH_ARRAY(MPI_Request, requests);
  int size;
  PetscFunctionBegin;
#define MESSAGE(data, ends, i)                                                                     \
  (char *)(data) + (size_t)(ends).offsets[i] * (size_t)size,                                       \
      (int)((ends).offsets[(i) + 1] - (ends).offsets[i]), type, (ends).ranks[i], tag, comm
  PetscCallMPI(MPI_Type_size(type, &size));
  PetscCall(PetscMalloc1(to.rank_count + from.rank_count, &requests));
  int count = 0;
  for (int i = 0; i < to.rank_count; i++)
    if (to.offsets[i + 1] > to.offsets[i])
      PetscCallMPI((MPI_Irecv)(MESSAGE(received, to, i), &requests[count++]));
  for (int i = 0; i < from.rank_count; i++)
    if (from.offsets[i + 1] > from.offsets[i])
      PetscCallMPI((MPI_Isend)(MESSAGE(sent, from, i), &requests[count++]));
  PetscCallMPI(MPI_Waitall(count, requests, MPI_STATUSES_IGNORE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Lists the scalar indices of one end, and prepares its messages and their parcel.
static PetscErrorCode ExpandEnds(ScatterEnds ends, PetscInt block, PetscMPIInt self,
                                 Indices *indices, Traffic *traffic) {
  const size_t all = ends.rank_count ? (size_t)ends.offsets[ends.rank_count] * (size_t)block : 0;
  PetscFunctionBegin;
  PetscCheck(all <= INT32_MAX, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "petsc-opencl: a scatter of %zu entries on one rank exceeds the limit of 2^31 - 1",
             all);
  PetscCall(PetscMalloc2(all, &indices->own, all, &indices->others));
  PetscCall(PetscMalloc1(ends.rank_count, &traffic->messages));
  for (int i = 0; i < ends.rank_count; i++) {
    const bool is_own = ends.ranks[i] == self;
    cl_uint *list = is_own ? indices->own : indices->others;
    size_t *count = is_own ? &indices->own_count : &indices->other_count, before = *count;
    for (PetscInt k = ends.offsets[i]; k < ends.offsets[i + 1]; k++)
      for (PetscInt b = 0; b < block; b++)
        list[(*count)++] = (cl_uint)((ends.indices ? ends.indices[k] : k) * block + b);
    if (!is_own && *count > before)
      traffic->messages[traffic->message_count++] =
          (Message){.rank = ends.ranks[i], .count = (PetscMPIInt)(*count - before)};
  }
  PetscCallOpenCL(ocl_parcel_create(indices->other_count, &traffic->parcel));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Counts the targets that either route reaches. Both list theirs in ascending order.
static size_t CountTargets(const ocl_route *a, const ocl_route *b) {
  size_t i = 0, j = 0, shared = 0;
  while (i < a->targets && j < b->targets) {
    const cl_uint left = a->host[i], right = b->host[j];
    shared += left == right;
    i += left <= right;
    j += right <= left;
  }
  return a->targets + b->targets - shared;
}

static void IndicesRelease(Indices *indices) {
  (void)PetscFree2(indices->own, indices->others);
}

static PetscErrorCode BuildRoutes(ScatterEnds from, ScatterEnds to, PetscInt block, Scatter *s) {
  __attribute__((cleanup(IndicesRelease))) Indices sources = {0}, targets = {0};
  PetscMPIInt self;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(s->comm, &self));
  PetscCall(ExpandEnds(from, block, self, &sources, &s->out));
  PetscCall(ExpandEnds(to, block, self, &targets, &s->in));
  PetscCall(PetscMalloc1(s->out.message_count + s->in.message_count, &s->requests));
  PetscCallOpenCL(ocl_route_create(sources.own_count, sources.own, targets.own, &s->own));
  PetscCallOpenCL(ocl_route_create(sources.other_count, sources.others, NULL, &s->out.route));
  PetscCallOpenCL(ocl_route_create(targets.other_count, NULL, targets.others, &s->in.route));
  s->targets = CountTargets(&s->own, &s->in.route);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ScatterCreate(MPI_Comm comm, PetscMPIInt tag, ScatterEnds from, ScatterEnds to,
                             PetscInt block, Scatter **scatter) {
  PetscFunctionBegin;
  PetscCall(PetscNew(scatter));
  (*scatter)->comm = comm;
  (*scatter)->tag = tag;
  const PetscErrorCode outcome = BuildRoutes(from, to, block, *scatter);
  if (outcome) PetscCall(ScatterDestroy(scatter));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TrafficDestroy(Traffic *traffic) {
  ocl_parcel_destroy(&traffic->parcel);
  ocl_route_destroy(&traffic->route);
  return PetscFree(traffic->messages);
}

PetscErrorCode ScatterDestroy(Scatter **scatter) {
  PetscFunctionBegin;
  if (!*scatter) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(TrafficDestroy(&(*scatter)->out));
  PetscCall(TrafficDestroy(&(*scatter)->in));
  ocl_route_destroy(&(*scatter)->own);
  PetscCall(PetscFree((*scatter)->requests));
  PetscCall(PetscFree(*scatter));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool ScatterIsOnto(const Scatter *scatter, size_t length) {
  return scatter->targets == length;
}

static PetscErrorCode PostMessages(Scatter *s) {
  PetscScalar *in = s->in.parcel.host.host, *out = s->out.parcel.host.host;
  MPI_Request *request = s->requests;
  PetscFunctionBegin;
  for (int i = 0; i < s->in.message_count; i++) {
    const Message message = s->in.messages[i];
    PetscCallMPI(MPI_Irecv(in, message.count, MPIU_SCALAR, message.rank, s->tag, s->comm, request));
    in += message.count;
    request++;
  }
  for (int i = 0; i < s->out.message_count; i++) {
    const Message message = s->out.messages[i];
    PetscCallMPI(
        MPI_Isend(out, message.count, MPIU_SCALAR, message.rank, s->tag, s->comm, request));
    out += message.count;
    request++;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The device copies the rank's own entries while the others travel.
static ocl_status begin_on_device(Scatter *s, const ScatterRun *run) {
  OCL_TRY(ocl_route_apply(&s->out.route, run->from_span, ocl_parcel_span(&s->out.parcel), false));
  OCL_TRY(ocl_parcel_start_download(&s->out.parcel));
  OCL_TRY(ocl_route_apply(&s->own, run->from_span, run->to_span, run->adds));
  return ocl_parcels_wait(&s->out.parcel, &s->in.parcel);
}

static ocl_status begin_on_host(Scatter *s, const ScatterRun *run) {
  const ocl_precision precision = ocl.settings.precision;
  OCL_TRY(ocl_parcels_wait(&s->out.parcel, &s->in.parcel));
  ocl_route_apply_on_host(&s->out.route, precision, run->from, s->out.parcel.host.host, false);
  ocl_route_apply_on_host(&s->own, precision, run->from, run->to, run->adds);
  return OCL_OK;
}

PetscErrorCode ScatterBegin(Scatter *s, const ScatterRun *run) {
  PetscFunctionBegin;
  PetscCallOpenCL(run->on_device ? begin_on_device(s, run) : begin_on_host(s, run));
  PetscCall(PostMessages(s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ScatterEnd(Scatter *s, const ScatterRun *run) {
  ocl_parcel *parcel = &s->in.parcel;
  PetscFunctionBegin;
  if (run->on_device) PetscCallOpenCL(ocl_flush());
  PetscCallMPI(
      MPI_Waitall(s->in.message_count + s->out.message_count, s->requests, MPI_STATUSES_IGNORE));
  if (run->on_device) {
    PetscCallOpenCL(ocl_parcel_start_upload(parcel));
    PetscCallOpenCL(
        ocl_route_apply(&s->in.route, ocl_parcel_span(parcel), run->to_span, run->adds));
  } else {
    ocl_route_apply_on_host(&s->in.route, ocl.settings.precision, parcel->host.host, run->to,
                            run->adds);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
