// Which device a rank takes.
#ifndef OCL_MPI_BINDING_H
#define OCL_MPI_BINDING_H

#include "kernels/runtime/device.h"
#include "mpi/error.h"

// A rank's place among those that see the same devices: the ranks of its node to which the
// scheduler gave the same masks and device files.
typedef struct {
  int rank, size;
  uint64_t view;    // a hash of the node's name, the masks and the device files
  int device_files; // of GPUs, that the rank may open
} NodePlace;

// Finds this rank's place, without starting OpenCL, and drops a mask that would hide its GPU (see
// ocl_drop_repeated_mask()). Collective on `comm`, which is why it belongs to registration: not
// every rank need ever use its device.
PetscErrorCode NodePlaceFind(MPI_Comm comm, NodePlace *place);

#endif
