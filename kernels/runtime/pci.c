#include "kernels/runtime/pci.h"

#include <stdio.h>
#include <string.h>

// Older headers lack these names, so the queries and their answers are spelled out.
enum {
  PCI_BUS_ID_NV = 0x4008,
  PCI_SLOT_ID_NV = 0x4009,
  PCI_DOMAIN_ID_NV = 0x400a,
  TOPOLOGY_AMD = 0x4037,
  TOPOLOGY_IS_PCIE_AMD = 1,
  PCI_BUS_INFO_KHR = 0x410f
};

typedef struct {
  cl_uint domain, bus, device, function;
} pci_place;

#define ANSWERS(id, what, answer)                                                                  \
  (clGetDeviceInfo(id, what, sizeof(answer), &(answer), NULL) == CL_SUCCESS)

static bool ask_nvidia(cl_device_id id, pci_place *place) {
  cl_uint bus = 0, slot = 0, domain = 0;
  if (!ANSWERS(id, PCI_BUS_ID_NV, bus) || !ANSWERS(id, PCI_SLOT_ID_NV, slot)) return false;
  if (!ANSWERS(id, PCI_DOMAIN_ID_NV, domain)) domain = 0; // an old driver
  *place = (pci_place){.domain = domain, .bus = bus, .device = slot >> 3, .function = slot & 7};
  return true;
}

// AMD's answer has no domain.
static bool ask_amd(cl_device_id id, pci_place *place) {
  struct {
    cl_uint type;
    cl_uchar unused[17], bus, device, function;
  } topology = {0};
  if (!ANSWERS(id, TOPOLOGY_AMD, topology) || topology.type != TOPOLOGY_IS_PCIE_AMD) return false;
  *place = (pci_place){
      .domain = 0, .bus = topology.bus, .device = topology.device, .function = topology.function};
  return true;
}

static bool ask(cl_device_id id, const char *extensions, pci_place *place) {
  return (strstr(extensions, "cl_khr_pci_bus_info") && ANSWERS(id, PCI_BUS_INFO_KHR, *place)) ||
         (strstr(extensions, "cl_nv_device_attribute_query") && ask_nvidia(id, place)) ||
         (strstr(extensions, "cl_amd_device_attribute_query") && ask_amd(id, place));
}

void ocl_pci_address(cl_device_id id, const char *extensions, char address[OCL_ADDRESS_SIZE]) {
  pci_place place = {0};
  *address = '\0';
  if (ask(id, extensions, &place))
    (void)snprintf(address, OCL_ADDRESS_SIZE, "%04x:%02x:%02x.%x", place.domain, place.bus,
                   place.device, place.function);
}
