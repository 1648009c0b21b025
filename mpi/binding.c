#include "mpi/binding.h"

PetscErrorCode NodePlaceFind(MPI_Comm comm, NodePlace *place) {
  MPI_Comm node;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  PetscCallMPI(MPI_Comm_rank(node, &place->rank));
  PetscCallMPI(MPI_Comm_size(node, &place->size));
  PetscCallMPI(MPI_Comm_free(&node));
  PetscFunctionReturn(PETSC_SUCCESS);
}

ocl_status NodePlaceChooseDevice(NodePlace place, const char request[], ocl_device *device,
                                 ocl_choice *choice) {
  ocl_device_list list;
  OCL_TRY(ocl_list_devices(&list));
  OCL_TRY(
      ocl_choose_device(&list, request, sizeof(PetscReal) == sizeof(double), place.rank, choice));
  *device = list.devices[choice->index];
  return OCL_OK;
}
