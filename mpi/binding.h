// Which device a rank takes.
#ifndef OCL_MPI_BINDING_H
#define OCL_MPI_BINDING_H

#include "kernels/runtime/device.h"
#include "mpi/error.h"

typedef struct {
  int rank, size; // among the ranks of this node
} NodePlace;

// Collective, so it belongs to registration: not every rank need ever use its device.
PetscErrorCode NodePlaceFind(MPI_Comm comm, NodePlace *place);

// `request` is as for ocl_choose_device(). Not finding a device is no PETSc error to every caller.
ocl_status NodePlaceChooseDevice(NodePlace place, const char request[], ocl_device *device,
                                 ocl_choice *choice);

#endif
