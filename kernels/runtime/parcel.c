#include "kernels/runtime/parcel.h"

static size_t bytes_of(const ocl_parcel *parcel) {
  return parcel->count * ocl.scalar_bytes;
}

ocl_status ocl_parcel_create(size_t count, ocl_parcel *parcel) {
  parcel->count = count;
  if (!count) return OCL_OK;
  OCL_TRY(ocl_buffer_acquire(bytes_of(parcel), &parcel->device));
  return ocl_pinned_create(bytes_of(parcel), &parcel->host);
}

void ocl_parcel_destroy(ocl_parcel *parcel) {
  ocl_pinned_destroy(&parcel->host);
  ocl_buffer_release(&parcel->device);
}

ocl_status ocl_parcel_start_download(ocl_parcel *parcel) {
  if (!parcel->count) return OCL_OK;
  ocl_count_traffic(&ocl.counters.downloads[OCL_CARGO_HALO], bytes_of(parcel));
  return ocl_pinned_start_download(&parcel->host, parcel->device, 0, bytes_of(parcel));
}

ocl_status ocl_parcel_start_upload(ocl_parcel *parcel) {
  if (!parcel->count) return OCL_OK;
  ocl_count_traffic(&ocl.counters.uploads[OCL_CARGO_HALO], bytes_of(parcel));
  return ocl_pinned_start_upload(&parcel->host, parcel->device, 0, bytes_of(parcel));
}

static ocl_status wait_for_both(ocl_parcel *out, ocl_parcel *in) {
  OCL_TRY(ocl_flush());
  OCL_TRY(ocl_pinned_wait(&out->host));
  OCL_TRY(ocl_pinned_wait(&in->host));
  return ocl_check_after_wait();
}

ocl_status ocl_parcels_wait(ocl_parcel *out, ocl_parcel *in) {
  ocl_begin(OCL_ACTIVITY_WAIT);
  return ocl_end(OCL_ACTIVITY_WAIT, wait_for_both(out, in));
}
