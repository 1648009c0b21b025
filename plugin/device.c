#include "plugin/device.h"

#include "plugin/options.h"

enum { MAX_RANKS_ON_A_GPU = 8 }; // docs/performance.md has the crossover

static NodePlace place;
static int ranks_per_device;
static PetscLogEvent events[OCL_ACTIVITY_KINDS];

PetscErrorCode PluginDeviceRegister(void) {
  static const char *const names[OCL_ACTIVITY_KINDS] = {"OpenCLBuild", "OpenCLUpload",
                                                        "OpenCLDownload", "OpenCLWait"};
  PetscClassId class_id;
  PetscFunctionBegin;
  PetscCall(NodePlaceFind(PETSC_COMM_WORLD, &place));
  PetscCall(PetscClassIdRegister("OpenCL", &class_id));
  for (int i = 0; i < OCL_ACTIVITY_KINDS; i++)
    PetscCall(PetscLogEventRegister(names[i], class_id, &events[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void LogActivity(ocl_activity activity, bool begins) {
  if (begins)
    PetscCallVoid(PetscLogEventBegin(events[activity], 0, 0, 0, 0));
  else
    PetscCallVoid(PetscLogEventEnd(events[activity], 0, 0, 0, 0));
}

PetscErrorCode PluginDeviceChoose(ocl_device *device, ocl_choice *choice) {
  PetscFunctionBegin;
  PetscCallOpenCL(NodePlaceChooseDevice(place, plugin_options.device, device, choice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool PluginHasGpu(void) {
  ocl_device device;
  ocl_choice choice;
  return NodePlaceChooseDevice(place, "gpu", &device, &choice) == OCL_OK;
}

int PluginRanksPerDevice(void) {
  return ranks_per_device;
}

PetscErrorCode PluginWarn(const char message[]) {
  PetscFunctionBegin;
  PetscCall(PetscFPrintf(PETSC_COMM_WORLD, PETSC_STDERR, "petsc-opencl: %s\n", message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Once a node, as one node of a job may be the only one whose driver is broken.
static PetscErrorCode AdviseOnNode(ocl_choice choice) {
  const ocl_device *device = &ocl.device;
  PetscFunctionBegin;
  if (!ocl_is_gpu(device) && !*plugin_options.device)
    PetscCall(PetscFPrintf(PETSC_COMM_SELF, PETSC_STDERR,
                           "petsc-opencl: no usable GPU was found, so the work runs on the %s "
                           "device %s. -opencl_device %d silences this.\n",
                           ocl_device_kind(device), device->name, choice.index));
  if (ocl_is_gpu(device) && ranks_per_device > MAX_RANKS_ON_A_GPU) {
    char message[256];
    PetscCall(PetscSNPrintf(
        message, sizeof message,
        "%d ranks on this node share %d GPU%s and take turns, which is slower than their cores. "
        "Run %d rank%s a node.",
        place.size, choice.peers, choice.peers > 1 ? "s" : "", choice.peers,
        choice.peers > 1 ? "s" : ""));
    PetscCall(PluginWarn(message));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PluginDeviceStart(void) {
  const PluginOptions *options = &plugin_options;
  ocl_device device;
  ocl_choice choice = {0};
  PetscFunctionBegin;
  if (ocl_is_open()) PetscFunctionReturn(PETSC_SUCCESS);
  const ocl_settings settings = {
      .precision = {sizeof(PetscReal) == sizeof(double), sizeof(PetscScalar) > sizeof(PetscReal)},
      .portable = options->portable,
      .check = options->check,
      .cache_directory = *options->cache_directory ? options->cache_directory : NULL,
      .observer = LogActivity};
  PetscCall(PluginDeviceChoose(&device, &choice));
  PetscCallOpenCL(ocl_open(&device, &settings));
  ranks_per_device = (int)ocl_ceil_div((size_t)place.size, (size_t)PetscMax(choice.peers, 1));
  if (place.rank == 0) PetscCall(AdviseOnNode(choice));
  PetscFunctionReturn(PETSC_SUCCESS);
}
