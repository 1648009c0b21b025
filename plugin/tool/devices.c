#include "plugin/device.h"
#include "plugin/tool/commands.h"

static PetscErrorCode PrintDevice(int index, const ocl_device *device) {
  return PetscPrintf(
      PETSC_COMM_WORLD, "%d: %s\n   %s, %u compute units, %.1f GB, %s, %s, driver %s\n", index,
      device->name, ocl_device_kind(device), device->compute_units, (double)device->memory / 1e9,
      device->has_fp64 ? "fp64" : "no fp64", device->platform_name, device->driver);
}

PetscErrorCode CommandDevices(PETSC_UNUSED const char *const files[], PETSC_UNUSED int *status) {
  ocl_device_list list;
  ocl_device chosen;
  char host[256];
  ocl_choice choice;
  PetscFunctionBegin;
  PetscCallOpenCL(ocl_list_devices(&list));
  for (int i = 0; i < list.count; i++) PetscCall(PrintDevice(i, &list.devices[i]));
  PetscCall(PluginDeviceChoose(&chosen, &choice));
  PetscCall(PetscGetHostName(host, sizeof host));
  PetscCall(PetscSynchronizedPrintf(PETSC_COMM_WORLD, "rank %d on %s takes device %d: %s\n",
                                    PetscGlobalRank, host, choice.index, chosen.name));
  PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, PETSC_STDOUT));
  PetscFunctionReturn(PETSC_SUCCESS);
}
