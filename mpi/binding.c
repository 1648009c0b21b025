#include "mpi/binding.h"

#include "kernels/runtime/hash.h"
#include "kernels/runtime/masks.h"

#include <glob.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static uint64_t HashText(uint64_t hash, const char *text) {
  return ocl_hash(hash, text, strlen(text) + 1);
}

// A scheduler that confines each task to its GPU numbers that GPU 0 in every task's mask, so only
// the device files tell the tasks apart. access() obeys the confinement and wakes no driver.
static void AddDeviceFiles(NodePlace *place) {
  glob_t files = {0};
  if (glob("/dev/{nvidia,dri/renderD}[0-9]*", GLOB_BRACE, NULL, &files) != 0) files.gl_pathc = 0;
  for (size_t i = 0; i < files.gl_pathc; i++) {
    if (access(files.gl_pathv[i], R_OK | W_OK) != 0) continue;
    place->view = HashText(place->view, files.gl_pathv[i]);
    place->device_files++;
  }
  globfree(&files);
}

PetscErrorCode NodePlaceFind(MPI_Comm comm, NodePlace *place) {
  char node[MPI_MAX_PROCESSOR_NAME];
  int length;
  MPI_Comm alike;
  PetscFunctionBegin;
  ocl_drop_repeated_mask();
  PetscCallMPI(MPI_Get_processor_name(node, &length));
  *place = (NodePlace){.view = HashText(HashText(OCL_HASH_SEED, node), ocl_device_masks())};
  AddDeviceFiles(place);
  // Should two views of a huge job get one colour, the key keeps the ranks of each consecutive,
  // and so they still spread evenly.
  const int colour = (int)(place->view & INT_MAX), key = (int)(place->view >> 33);
  PetscCallMPI(MPI_Comm_split(comm, colour, key, &alike));
  PetscCallMPI(MPI_Comm_rank(alike, &place->rank));
  PetscCallMPI(MPI_Comm_size(alike, &place->size));
  PetscCallMPI(MPI_Comm_free(&alike));
  PetscFunctionReturn(PETSC_SUCCESS);
}
