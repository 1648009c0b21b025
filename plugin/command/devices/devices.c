#include "kernels/runtime/broken_drivers.h"
#include "kernels/runtime/hash.h"
#include "kernels/runtime/masks.h"
#include "plugin/command/common/commands.h"
#include "plugin/options.h"
#include "plugin/residency/device.h"

enum { HOST_SIZE = 256 };

// What a rank tells the first rank of its node. Ranks may see different lists, so a GPU goes by an
// identity and not by its index.
typedef struct {
  int gpu_count; // 0 unless the rank takes a GPU
  uint64_t taken, gpus[OCL_MAX_DEVICES];
} Claim;

static const char *AddressOf(const ocl_device *device) {
  return *device->pci_address ? device->pci_address : "not given by the driver";
}

static PetscErrorCode PrintList(const ocl_device_list *list) {
  PetscFunctionBegin;
  for (int i = 0; i < list->count; i++) {
    const ocl_device *device = &list->devices[i];
    PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                          "%d: %s\n   %s, %u compute units, %.1f GB, %s, %s, driver %s\n"
                          "   PCI address %s\n",
                          i, device->name, ocl_device_kind(device), device->compute_units,
                          (double)device->memory / 1e9, device->has_fp64 ? "fp64" : "no fp64",
                          device->platform_name, device->driver, AddressOf(device)));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A rank with no device does not stop the others: finding that rank is what the command is for.
static PetscErrorCode PrintChoices(const char host[], const ocl_device_list *list, int index) {
  const char *masks = ocl_device_masks();
  PetscFunctionBegin;
  if (index >= 0)
    PetscCall(PetscSynchronizedPrintf(
        PETSC_COMM_WORLD, "rank %d on %s takes device %d: %s, PCI address %s%s%s\n",
        PetscGlobalRank, host, index, list->devices[index].name, AddressOf(&list->devices[index]),
        *masks ? ", under " : "", masks));
  PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, PETSC_STDOUT));
  if (index < 0)
    PetscCall(PetscSynchronizedFPrintf(PETSC_COMM_WORLD, PETSC_STDERR,
                                       "petsc-opencl: rank %d on %s has no device: %s\n",
                                       PetscGlobalRank, host, ocl_message()));
  else if (PluginNodePlace().rank == 0 && *ocl_broken_drivers())
    PetscCall(PetscSynchronizedFPrintf(PETSC_COMM_WORLD, PETSC_STDERR,
                                       "petsc-opencl: devices may be missing on %s.%s\n", host,
                                       ocl_broken_drivers()));
  PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, PETSC_STDERR));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A device is known by its PCI address. Without one it is known by its index, which means the same
// only to ranks that see the same devices.
static uint64_t IdentityOf(const ocl_device_list *list, int index) {
  const char *address = list->devices[index].pci_address;
  if (*address) return ocl_hash(OCL_HASH_SEED, address, strlen(address));
  return ocl_hash(PluginNodePlace().view, &index, sizeof index);
}

// Lists the GPUs that would have served as well as the one taken.
static Claim ClaimOf(const ocl_device_list *list, int index) {
  Claim claim = {0};
  if (index < 0 || !ocl_is_gpu(&list->devices[index])) return claim;
  const ocl_device *taken = &list->devices[index];
  claim.taken = IdentityOf(list, index);
  for (int i = 0; i < list->count; i++) {
    const ocl_device *other = &list->devices[i];
    if (ocl_are_peers(other, taken) && (other->has_fp64 || !taken->has_fp64))
      claim.gpus[claim.gpu_count++] = IdentityOf(list, i);
  }
  return claim;
}

static int RanksOn(uint64_t gpu, const Claim claims[], int ranks) {
  int count = 0;
  for (int rank = 0; rank < ranks; rank++)
    count += claims[rank].gpu_count && claims[rank].taken == gpu;
  return count;
}

// Returns the most ranks on one GPU if another is idle, and 0 if none is.
static int CrowdBesideIdleGpu(const Claim claims[], int ranks) {
  int fewest = ranks, most = 0;
  for (int rank = 0; rank < ranks; rank++) {
    for (int i = 0; i < claims[rank].gpu_count; i++) {
      const int count = RanksOn(claims[rank].gpus[i], claims, ranks);
      fewest = PetscMin(fewest, count);
      most = PetscMax(most, count);
    }
  }
  return fewest == 0 ? most : 0;
}

// The node's first rank gets the answer, and the others 0.
static PetscErrorCode FindCrowdOnNode(const Claim *claim, int *crowd) {
  MPI_Comm node;
  SCRATCH_ARRAY(Claim, claims);
  int rank, ranks;
  PetscFunctionBegin;
  PetscCallMPI(
      MPI_Comm_split_type(PETSC_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  PetscCallMPI(MPI_Comm_rank(node, &rank));
  PetscCallMPI(MPI_Comm_size(node, &ranks));
  PetscCall(PetscMalloc1(ranks, &claims));
  PetscCallMPI(
      MPI_Gather(claim, sizeof *claim, MPI_BYTE, claims, sizeof *claim, MPI_BYTE, 0, node));
  *crowd = rank == 0 ? CrowdBesideIdleGpu(claims, ranks) : 0;
  PetscCallMPI(MPI_Comm_free(&node));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WarnOfIdleGpus(const char host[], const Claim *claim) {
  int crowd = 0;
  PetscFunctionBegin;
  PetscCall(FindCrowdOnNode(claim, &crowd));
  if (crowd > 1)
    PetscCall(PetscSynchronizedFPrintf(
        PETSC_COMM_WORLD, PETSC_STDERR,
        "petsc-opencl: on %s, %d ranks share a GPU while another is idle. %s\n", host, crowd,
        *PluginOptionsGet()->device ? "Leave out -opencl_device, or give it a name that fits both."
                                    : "Give every rank the same mask, or each a GPU of its own."));
  PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, PETSC_STDERR));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CommandDevices(PETSC_UNUSED const char *const files[], int *status) {
  ocl_device_list list = {0};
  ocl_choice choice;
  char host[HOST_SIZE];
  PetscFunctionBegin;
  const int index = PluginDeviceChoose(&list, &choice) == OCL_OK ? choice.index : -1;
  const Claim claim = ClaimOf(&list, index);
  PetscCall(PetscGetHostName(host, sizeof host));
  PetscCall(PrintList(&list));
  PetscCall(PrintChoices(host, &list, index));
  PetscCall(WarnOfIdleGpus(host, &claim));
  if (index < 0) *status = STATUS_BAD_INPUT;
  PetscFunctionReturn(PETSC_SUCCESS);
}
