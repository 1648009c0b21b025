#include "plugin/residency/census.h"

#include "plugin/options.h"
#include "plugin/report/warn.h"
#include "plugin/residency/device.h"

#include <limits.h>

enum { NO_RANK = INT_MAX, NOT_COUNTED = -1 };
enum { DEVICES_A_FILE = 2 }; // at most, as a card with two tiles has

typedef enum { LACKS_DEVICE, SHARES_DEVICE, QUESTIONS } Question;

static int answer_keys[QUESTIONS] = {MPI_KEYVAL_INVALID, MPI_KEYVAL_INVALID};
static int devices = NOT_COUNTED;

static int CountDevices(void) {
  if (devices == NOT_COUNTED) devices = PluginCountDevices();
  return devices;
}

// Where the ranks far outnumber the GPUs' files, they need not all start a driver to know.
static bool HoldsHere(Question question) {
  const NodePlace place = PluginNodePlace();
  if (question == LACKS_DEVICE) return !*PluginOptionsGet()->device && !CountDevices();
  if (place.size == 1) return false;
  if (place.device_files && place.size > DEVICES_A_FILE * place.device_files) return true;
  return CountDevices() && PluginRanksOnOneOf(CountDevices()) > 1;
}

// The attribute is the rank itself, in the place of a pointer.
static PetscErrorCode FindFirstRank(MPI_Comm comm, Question question, int *first) {
  int *key = &answer_keys[question], is_known;
  void *answer;
  PetscFunctionBegin;
  if (*key == MPI_KEYVAL_INVALID)
    PetscCallMPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, key, NULL));
  PetscCallMPI(MPI_Comm_get_attr(comm, *key, &answer, &is_known));
  if (is_known) {
    *first = (int)(intptr_t)answer;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  *first = HoldsHere(question) ? PetscGlobalRank : NO_RANK;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, first, 1, MPI_INT, MPI_MIN, comm));
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  PetscCallMPI(MPI_Comm_set_attr(comm, *key, (void *)(intptr_t)*first));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CensusWarnOfNoDevice(PetscObject object) {
  return PluginWarnAbout(object, WARNING_NO_GPU,
                         "no usable GPU was found for every rank, so PETSc runs as it does "
                         "without the plugin. 'petsc-opencl devices' lists what there is, and "
                         "-opencl_device cpu asks for the CPU.");
}

PetscErrorCode CensusFindRankWithoutDevice(PetscObject object, int *rank) {
  PetscFunctionBegin;
  PetscCall(FindFirstRank(PetscObjectComm(object), LACKS_DEVICE, rank));
  if (*rank == NO_RANK)
    *rank = -1;
  else
    PetscCall(CensusWarnOfNoDevice(object));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CensusFindSharing(PetscObject object, bool *shares) {
  int first = NO_RANK;
  PetscFunctionBegin;
  PetscCall(FindFirstRank(PetscObjectComm(object), SHARES_DEVICE, &first));
  *shares = first != NO_RANK;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CensusFinalize(void) {
  PetscFunctionBegin;
  devices = NOT_COUNTED;
  for (int *key = answer_keys; key < answer_keys + QUESTIONS; key++)
    if (*key != MPI_KEYVAL_INVALID) PetscCallMPI(MPI_Comm_free_keyval(key));
  PetscFunctionReturn(PETSC_SUCCESS);
}
