#include "plugin/residency/census.h"

#include "plugin/options.h"
#include "plugin/report/warn.h"
#include "plugin/residency/device.h"

#include <limits.h>

enum { NO_RANK = INT_MAX };

static int answer_key = MPI_KEYVAL_INVALID;
static bool has_looked, has_device;

// A device that the user names must work, so its absence is an error when it starts.
static bool HasDevice(void) {
  if (!has_looked) has_device = *PluginOptionsGet()->device || PluginHasGpu();
  has_looked = true;
  return has_device;
}

// The attribute is the rank itself, in the place of a pointer.
static PetscErrorCode FindFirstWithoutDevice(MPI_Comm comm, int *first) {
  void *answer;
  int is_known;
  PetscFunctionBegin;
  if (answer_key == MPI_KEYVAL_INVALID)
    PetscCallMPI(
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &answer_key, NULL));
  PetscCallMPI(MPI_Comm_get_attr(comm, answer_key, &answer, &is_known));
  if (is_known) {
    *first = (int)(intptr_t)answer;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  *first = HasDevice() ? NO_RANK : PetscGlobalRank;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, first, 1, MPI_INT, MPI_MIN, comm));
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  PetscCallMPI(MPI_Comm_set_attr(comm, answer_key, (void *)(intptr_t)*first));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CensusFindRankWithoutDevice(PetscObject object, int *rank) {
  PetscFunctionBegin;
  PetscCall(FindFirstWithoutDevice(PetscObjectComm(object), rank));
  if (*rank == NO_RANK)
    *rank = -1;
  else
    PetscCall(PluginWarnAbout(object, WARNING_NO_GPU,
                              "no usable GPU was found for every rank, so PETSc runs as it does "
                              "without the plugin. 'petsc-opencl devices' lists what there is, and "
                              "-opencl_device cpu asks for the CPU."));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CensusFinalize(void) {
  PetscFunctionBegin;
  has_looked = false;
  if (answer_key != MPI_KEYVAL_INVALID) PetscCallMPI(MPI_Comm_free_keyval(&answer_key));
  PetscFunctionReturn(PETSC_SUCCESS);
}
