// Entries that cross between ranks: packed on the device, and in pinned memory for MPI.
#ifndef OCL_PARCEL_H
#define OCL_PARCEL_H

#include "kernels/runtime/array.h"
#include "kernels/runtime/pinned.h"

typedef struct {
  size_t count; // the scalars that a transfer moves; the owner may set fewer than it has room for
  ocl_buffer device;
  ocl_pinned host;
} ocl_parcel;

// Acquires room for `count` scalars, both on the device and in pinned memory. The parcel must start
// as all zeros. Destroy it after a failure too.
ocl_status ocl_parcel_create(size_t count, ocl_parcel *parcel);

// Waits for any transfer of the parcel, and releases both of its sides.
void ocl_parcel_destroy(ocl_parcel *parcel);

// Returns the parcel's device side, for a kernel. The parcel keeps it.
static inline ocl_span ocl_parcel_span(const ocl_parcel *parcel) {
  return (ocl_span){.buffer = parcel->device, .offset = 0};
}

// Starts the copy from the device side to the host side, and returns without waiting for it.
ocl_status ocl_parcel_start_download(ocl_parcel *parcel);

// Starts the copy from the host side to the device side, and returns without waiting for it.
ocl_status ocl_parcel_start_upload(ocl_parcel *parcel);

// Waits until MPI may use the host sides of both parcels: the download of `out` has arrived, and
// the previous upload of `in` has left.
ocl_status ocl_parcels_wait(ocl_parcel *out, ocl_parcel *in);

#endif
