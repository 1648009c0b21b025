#include "plugin/residency/gathering.h"

#include "kernels/runtime/hash.h"
#include "kernels/runtime/host_copy.h"
#include "plugin/options.h"
#include "plugin/petsc/names.h"
#include "plugin/report/warn.h"
#include "plugin/residency/census.h"
#include "plugin/residency/device.h"

#include <limits.h>
#include <petsc/private/petscimpl.h>

// The bus fills it in under a millisecond, which is still far more than a round's messages take.
enum { STAGE_BYTES = 24 << 20 };

enum { FEW_RANKS = 4 };

// Groups of different communicators take turns on their device, which more than this many do not
// repay.
enum { MOST_GROUPS_ON_A_DEVICE = 4 };

static int gathering_key = MPI_KEYVAL_INVALID;
static Gathering *gatherings; // the latest first

PetscErrorCode GatheringIsInForce(PetscObject object, bool *is_in_force) {
  const PluginOptions *options = PluginOptionsGet();
  *is_in_force = false;
  if (!options->takeover || !options->gather || ocl_is_forked_child()) return PETSC_SUCCESS;
  return CensusFindSharing(object, is_in_force);
}

// An iteration's launches and waits take about as long as a core needs for the default number of
// rows. So unless the user says otherwise, a device must relieve each of many ranks of that many.
bool GatheringPays(PetscInt rows, int ranks, int devices) {
  const PetscInt least = PluginOptionsGet()->min_size;
  const bool counts_ranks = least == DEFAULT_MIN_SIZE && ranks > FEW_RANKS * devices;
  return rows / (counts_ranks ? ranks : devices) >= least;
}

static bool NamesHostSolver(const char option[], const char value[]) {
  return !strcmp(option, "pc_type") && IsAmong(value, "hypre ml lu cholesky");
}

// Starting the driver takes a quarter of a second from its rank's core. Looking at the options in
// this way does not mark any as used. It lists only those that are still unused, so the finding is
// kept.
PetscErrorCode GatheringExpectSolve(void) {
  static bool is_in_vain;
  char **names, **values;
  PetscInt count;
  PetscFunctionBegin;
  PetscCall(PetscOptionsLeftGet(NULL, &count, &names, &values));
  for (PetscInt i = 0; i < count; i++)
    if (!PluginOptionsGet()->replaces_amg && NamesHostSolver(names[i], values[i]))
      is_in_vain = true;
  PetscCall(PetscOptionsLeftRestore(NULL, &count, &names, &values));
  if (!is_in_vain) PluginDeviceStartEarly();
  PetscFunctionReturn(PETSC_SUCCESS);
}

// One rank asks the driver for all those of its node that see the same devices.
static PetscErrorCode SplitByDevice(MPI_Comm comm, MPI_Comm *members, int *devices) {
  const NodePlace place = PluginNodePlace();
  const char *request = PluginOptionsGet()->device;
  const int colour = (int)(ocl_hash(place.view, request, strlen(request)) & INT_MAX);
  MPI_Comm node, alike;
  int rank;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  PetscCallMPI(MPI_Comm_split(node, colour, 0, &alike));
  PetscCallMPI(MPI_Comm_rank(alike, &rank));
  if (rank == 0) *devices = PluginCountDevices();
  PetscCallMPI(MPI_Bcast(devices, 1, MPI_INT, 0, alike));
  PetscCallMPI(MPI_Comm_split(alike, place.rank % PetscMax(*devices, 1), 0, members));
  PetscCallMPI(MPI_Comm_free(&alike));
  PetscCallMPI(MPI_Comm_free(&node));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A leader that is bound to one core could not fill the bus, and its followers' cores are idle.
static PetscErrorCode LendCoresToLeader(const Group *group) {
  cpu_set_t cores;
  PetscFunctionBegin;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) CPU_ZERO(&cores);
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, group->members));
  if (group->is_leader && group->size > 1) ocl_host_copy_borrow_cores(&cores);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FormGroups(PetscObject object, Gathering *self) {
  enum { LACKS_DEVICE, TAKES_TURNS, FINDINGS };
  MPI_Comm members = MPI_COMM_NULL;
  int devices = 0;
  PetscFunctionBegin;
  PetscCall(SplitByDevice(object->comm, &members, &devices));
  PetscCall(GroupCreate(object->comm, members, &self->group));
  PetscCall(LendCoresToLeader(&self->group));
  int found[FINDINGS] = {[LACKS_DEVICE] = !devices,
                         [TAKES_TURNS] = devices && PluginRanksOnOneOf(devices) >
                                                        MOST_GROUPS_ON_A_DEVICE * self->group.size};
  PetscCall(GroupMaximum(&self->group, FINDINGS, found));
  if (found[LACKS_DEVICE]) PetscCall(CensusWarnOfNoDevice(object));
  self->is_usable = !found[LACKS_DEVICE] && !found[TAKES_TURNS];
  if (found[TAKES_TURNS])
    PetscCall(PetscInfo(object, "petsc-opencl: too many groups would take turns on a device\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The reference keeps the communicator for as long as the gathering needs it.
static PetscErrorCode Create(PetscObject object, Gathering **result) {
  SCRATCH_ARRAY(Gathering, self);
  PetscFunctionBegin;
  if (gathering_key == MPI_KEYVAL_INVALID)
    PetscCallMPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN,
                                        &gathering_key, NULL));
  PetscCall(PetscNew(&self));
  PetscCall(FormGroups(object, self));
  PetscCall(PetscCommDuplicate(object->comm, &self->group.comm, NULL));
  self->next = gatherings;
  *result = gatherings = self;
  self = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The attribute spares later comparisons. None of these calls can fail for a valid communicator.
bool GatheringIsFor(const Gathering *gathering, const void *object) {
  MPI_Comm comm = ((PetscObject)object)->comm;
  const Gathering *known = NULL;
  int is_known = false, relation = MPI_UNEQUAL;
  if (comm == gathering->group.comm) return true;
  (void)MPI_Comm_get_attr(comm, gathering_key, (void *)&known, &is_known);
  if (is_known) return known == gathering;
  (void)MPI_Comm_compare(comm, gathering->group.comm, &relation);
  if (relation == MPI_CONGRUENT) (void)MPI_Comm_set_attr(comm, gathering_key, (void *)gathering);
  return relation == MPI_CONGRUENT;
}

PetscErrorCode GatheringFind(PetscObject object, Gathering **gathering) {
  bool is_in_force = false;
  Gathering *found = gatherings;
  PetscFunctionBegin;
  *gathering = NULL;
  PetscCall(GatheringIsInForce(object, &is_in_force));
  if (!is_in_force) PetscFunctionReturn(PETSC_SUCCESS);
  while (found && !GatheringIsFor(found, object)) found = found->next;
  if (!found) PetscCall(Create(object, &found));
  if (found && found->is_usable) *gathering = found;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatheringStart(Gathering *gathering) {
  const GroupMemory *memory = &gathering->stage.memory;
  char message[256];
  PetscFunctionBegin;
  if (gathering->group.is_leader) PetscCall(PluginDeviceStartForGroup());
  if (memory->data) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GroupStageCreate(&gathering->group, STAGE_BYTES, &gathering->stage));
  if (memory->is_shared) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSNPrintf(message, sizeof message,
                          "the ranks of a GPU cannot share %d MiB of memory (%s), so their rows "
                          "travel in messages, which is slower. 'ipcs -l' shows the limits.",
                          STAGE_BYTES >> 20, strerror(memory->cause)));
  PetscCall(PluginWarnOnce(WARNING_NO_SHARED_MEMORY, PetscGlobalRank == 0, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatheringsFinalize(void) {
  PetscFunctionBegin;
  while (gatherings) {
    SCRATCH_ARRAY(Gathering, first);
    first = gatherings;
    gatherings = first->next;
    GroupStageRelease(&first->stage);
    PetscCall(GroupDestroy(&first->group));
    PetscCall(PetscCommDestroy(&first->group.comm));
  }
  if (gathering_key != MPI_KEYVAL_INVALID) PetscCallMPI(MPI_Comm_free_keyval(&gathering_key));
  PetscFunctionReturn(PETSC_SUCCESS);
}
