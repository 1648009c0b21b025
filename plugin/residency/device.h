// Starting and stopping this rank's device.
#ifndef PETSCOPENCL_RESIDENCY_DEVICE_H
#define PETSCOPENCL_RESIDENCY_DEVICE_H

#include "kernels/runtime/choice.h"
#include "kernels/runtime/runtime.h"
#include "mpi/binding.h"
#include "plugin/petsc/compat.h"

// Finds the rank's place on its node, and registers the log's events. It does not start OpenCL.
// Collective on PETSC_COMM_WORLD.
PetscErrorCode PluginDeviceRegister(void);

// The devices that this rank sees and the one that it takes, whether it has started or not. It
// returns a status, because some callers go on if there is none. Not collective.
ocl_status PluginDeviceChoose(ocl_device_list *list, ocl_choice *choice);

// This rank's place among those that see the same devices.
NodePlace PluginNodePlace(void);

// The devices over which takeover would deal those ranks: GPUs, unless the user names others. It
// starts the drivers, but opens no device.
int PluginCountDevices(void);

// How many of those ranks, this one included, would take its device if there are that many. Ranks
// whose masks differ are taken to have different devices.
int PluginRanksOnOneOf(int devices);

// The ranks that take turns on this rank's device, once it has started.
int PluginRanksPerDevice(void);

// Opens this rank's device, and does nothing after the first time. Not collective.
PetscErrorCode PluginDeviceStart(void);

// The same for a leader, whose followers will not open the device.
PetscErrorCode PluginDeviceStartForGroup(void);

// Asks for programs to be built in the background. It may be called twice, and on another thread,
// so it must not call PETSc.
typedef ocl_status ProgramRequests(void);

// Calls that function now if the device has started, and otherwise as soon as there is a context.
// Only the latest function is kept for that. Not collective.
PetscErrorCode PluginDeviceRequestPrograms(ProgramRequests *requests);

// On a rank that is likely to lead a group, starts the driver in the background, and then the
// builds of the programs that have been requested so far. Not collective.
void PluginDeviceStartEarly(void);

// Converts PETSc's scalar to that of kernels/.
static inline ocl_scalar ScalarToDevice(PetscScalar value) {
  return (ocl_scalar){PetscRealPart(value), PetscImaginaryPart(value)};
}

// Converts it back. A real build drops the imaginary part.
static inline PetscScalar ScalarFromDevice(ocl_scalar value) {
#if defined(PETSC_USE_COMPLEX)
  return PetscCMPLX((PetscReal)value.re, (PetscReal)value.im);
#else
  return (PetscScalar)value.re;
#endif
}

#endif
