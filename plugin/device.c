#include "plugin/device.h"

#include "plugin/options.h"

static NodePlace place;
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

PetscErrorCode PluginDeviceChoose(ocl_device *device, int *index) {
  PetscFunctionBegin;
  PetscCall(NodePlaceChooseDevice(place, plugin_options.device, device, index));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PluginWarn(const char message[]) {
  PetscFunctionBegin;
  PetscCall(PetscFPrintf(PETSC_COMM_WORLD, PETSC_STDERR, "petsc-opencl: %s\n", message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PluginDeviceStart(void) {
  const PluginOptions *options = &plugin_options;
  ocl_device device;
  int index;
  PetscFunctionBegin;
  if (ocl_is_open()) PetscFunctionReturn(PETSC_SUCCESS);
  const ocl_settings settings = {
      .precision = {sizeof(PetscReal) == sizeof(double), sizeof(PetscScalar) > sizeof(PetscReal)},
      .portable = options->portable,
      .check = options->check,
      .cache_directory = *options->cache_directory ? options->cache_directory : NULL,
      .observer = LogActivity};
  PetscCall(PluginDeviceChoose(&device, &index));
  PetscCallOpenCL(ocl_open(&device, &settings));
  // Once a node, as one node of a job may be the only one whose driver is broken.
  if (!ocl_is_gpu(&device) && !*options->device && place.rank == 0)
    PetscCall(PetscFPrintf(PETSC_COMM_SELF, PETSC_STDERR,
                           "petsc-opencl: no usable GPU was found, so the work runs on the %s "
                           "device %s. -opencl_device %d silences this.\n",
                           ocl_device_kind(&device), device.name, index));
  PetscFunctionReturn(PETSC_SUCCESS);
}
