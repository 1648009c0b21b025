// Entries that cross between ranks: packed on the device, and in pinned memory for MPI.
#ifndef OCL_PARCEL_H
#define OCL_PARCEL_H

#include "kernels/runtime/array.h"
#include "kernels/runtime/pinned.h"

typedef struct {
  size_t count;
  ocl_buffer device;
  ocl_pinned host;
} ocl_parcel;

ocl_status ocl_parcel_create(size_t count, ocl_parcel *parcel);
void ocl_parcel_destroy(ocl_parcel *parcel);

static inline ocl_span ocl_parcel_span(const ocl_parcel *parcel) {
  return (ocl_span){.buffer = parcel->device, .offset = 0};
}

// These return at once.
ocl_status ocl_parcel_start_download(ocl_parcel *parcel);
ocl_status ocl_parcel_start_upload(ocl_parcel *parcel);

// Until MPI may use both: the one to send has arrived, and the last one received has left.
ocl_status ocl_parcels_wait(ocl_parcel *out, ocl_parcel *in);

#endif
