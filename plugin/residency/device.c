#include "plugin/residency/device.h"

#include "plugin/options.h"
#include "plugin/report/warn.h"

enum { MAX_RANKS_ON_A_GPU = 8 }; // docs/performance.md has the crossover

// A build that starts just within it still ends within a second.
static const double build_allowance = 0.5;

static NodePlace place;
static int ranks_per_device;
static PetscLogEvent events[OCL_ACTIVITY_KINDS];

PetscErrorCode PluginDeviceRegister(void) {
  static const char *const names[OCL_ACTIVITY_KINDS] = {
      "OpenCLBuild", "OpenCLUpload", "OpenCLDownload", "OpenCLWait", "OpenCLDeferred"};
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

static ocl_status Choose(const char request[], ocl_device_list *list, ocl_choice *choice) {
  OCL_TRY(ocl_list_devices(list));
  return ocl_choose_device(list, request, sizeof(PetscReal) == sizeof(double), place.rank, choice);
}

ocl_status PluginDeviceChoose(ocl_device_list *list, ocl_choice *choice) {
  return Choose(PluginOptionsGet()->device, list, choice);
}

NodePlace PluginNodePlace(void) {
  return place;
}

bool PluginHasGpu(void) {
  ocl_device_list list;
  ocl_choice choice;
  return Choose("gpu", &list, &choice) == OCL_OK;
}

int PluginRanksPerDevice(void) {
  return ranks_per_device;
}

// The first of the ranks that see the same devices speaks for them: one node of a job may be the
// only one whose driver is broken, and one rank the only one whose mask is empty.
static PetscErrorCode Advise(ocl_choice choice) {
  const ocl_device *device = &ocl.device;
  char message[OCL_MESSAGE_SIZE];
  PetscFunctionBegin;
  if (!ocl_is_gpu(device) && !*PluginOptionsGet()->device) {
    PetscCall(PetscSNPrintf(message, sizeof message,
                            "no usable GPU was found, so the work runs on the %s device %s.%s "
                            "-opencl_device %d silences this.",
                            ocl_device_kind(device), device->name, ocl_mask_hint(), choice.index));
    PetscCall(PluginWarnOnce(WARNING_CPU_DEVICE, place.rank == 0, message));
  }
  if (ocl_is_gpu(device) && ranks_per_device > MAX_RANKS_ON_A_GPU) {
    PetscCall(PetscSNPrintf(message, sizeof message,
                            "%d ranks share a GPU and take turns, which is slower than their "
                            "cores. Run one rank for each GPU.",
                            ranks_per_device));
    PetscCall(PluginWarnOnce(WARNING_SHARED_GPU, PetscGlobalRank == 0, message));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Start(void) {
  const PluginOptions *options = PluginOptionsGet();
  ocl_device_list list;
  ocl_choice choice = {0};
  PetscFunctionBegin;
  const ocl_settings settings = {
      .precision = {.is_double = sizeof(PetscReal) == sizeof(double),
                    .is_complex = sizeof(PetscScalar) > sizeof(PetscReal)},
      .shape = options->shape,
      .portable = options->portable,
      .check = options->check,
      .synchronous = options->synchronizes,
      .fusion = options->fusion,
      .build_allowance = build_allowance,
      .cache_directory = *options->cache_directory ? options->cache_directory : NULL,
      .observer = LogActivity};
  PetscCallOpenCL(PluginDeviceChoose(&list, &choice));
  PetscCallOpenCL(ocl_open(&list.devices[choice.index], &settings));
  const int peers = PetscMax(choice.peers, 1);
  ranks_per_device = place.size / peers + (place.rank % peers < place.size % peers);
  PetscCall(Advise(choice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PluginDeviceStart(void) {
  return ocl_is_open() ? PETSC_SUCCESS : Start();
}
