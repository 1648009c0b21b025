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

PetscErrorCode NodePlaceChooseDevice(NodePlace place, const char request[], ocl_device *device,
                                     int *index) {
  ocl_device_list list;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_list_devices(&list));
  PetscCallOpenCL(
      ocl_choose_device(&list, request, sizeof(PetscReal) == sizeof(double), place.rank, index));
  *device = list.devices[*index];
  PetscFunctionReturn(PETSC_SUCCESS);
}
