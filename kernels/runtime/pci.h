// Where a device sits on the PCI bus. Unlike its index, that is the same under every mask.
#ifndef OCL_PCI_H
#define OCL_PCI_H

#include "kernels/runtime/status.h"

enum { OCL_ADDRESS_SIZE = 40 };

// Writes the device's address as lspci -D prints it, or an empty string if the driver gives none.
// `extensions` is the device's list of them.
void ocl_pci_address(cl_device_id id, const char *extensions, char address[OCL_ADDRESS_SIZE]);

#endif
