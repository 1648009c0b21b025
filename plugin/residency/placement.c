#include "plugin/residency/placement.h"

#include "plugin/options.h"
#include "plugin/report/warn.h"
#include "plugin/residency/device.h"

static int agreement_key = MPI_KEYVAL_INVALID;
static bool has_looked, has_device, has_said_so;

// A device that the user names must work, so its absence is an error when it starts.
static bool HasDevice(void) {
  if (!has_looked) has_device = *PluginOptionsGet()->device || PluginHasGpu();
  has_looked = true;
  return has_device;
}

// A rank on the device and a rank on the host would exchange different messages, so one node
// without a GPU keeps its whole communicator stock. The communicator remembers the answer.
static PetscErrorCode AllHaveDevices(MPI_Comm comm, bool *all) {
  static int answers[] = {false, true};
  int *answer, is_known;
  PetscFunctionBegin;
  if (agreement_key == MPI_KEYVAL_INVALID)
    PetscCallMPI(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN,
                                        &agreement_key, NULL));
  PetscCallMPI(MPI_Comm_get_attr(comm, agreement_key, &answer, &is_known));
  if (!is_known) {
    int have = HasDevice();
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &have, 1, MPI_INT, MPI_LAND, comm));
    answer = &answers[have != 0];
    PetscCallMPI(MPI_Comm_set_attr(comm, agreement_key, answer));
  }
  *all = *answer;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TakeoverWants(MPI_Comm comm, PetscInt global_rows, bool *wanted) {
  PetscMPIInt size;
  PetscFunctionBegin;
  *wanted = false;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  if (global_rows / size < PluginOptionsGet()->min_size) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AllHaveDevices(comm, wanted));
  if (*wanted || has_said_so) PetscFunctionReturn(PETSC_SUCCESS);
  has_said_so = true;
  PetscCall(PluginWarn("no usable GPU was found for every rank, so PETSc runs as it does without "
                       "the plugin. 'petsc-opencl devices' lists what there is, and "
                       "-opencl_device cpu asks for the CPU."));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TakeoverFinalize(void) {
  PetscFunctionBegin;
  has_looked = has_said_so = false;
  if (agreement_key != MPI_KEYVAL_INVALID) PetscCallMPI(MPI_Comm_free_keyval(&agreement_key));
  PetscFunctionReturn(PETSC_SUCCESS);
}
