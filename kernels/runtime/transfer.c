// A copy passes in chunks through two pinned stages: one crosses the bus while the host fills or
// empties the other.
#include "kernels/runtime/transfer.h"

#include "kernels/runtime/host_copy.h"
#include "kernels/runtime/pinned.h"

enum { CHUNK_BYTES = 4 << 20 };

typedef struct {
  bool is_upload;
  bool is_wide; // the host holds 64-bit indices
  bool is_pinned;
  char *host;
  ocl_buffer buffer;
  size_t offset, bytes; // on the device
} copy_job;

static ocl_pinned stages[2];
static int turn; // goes on from copy to copy, so that an upload need not wait for the one before

static size_t chunk_bytes(const copy_job *job, size_t at) {
  return ocl_min(CHUNK_BYTES, job->bytes - at);
}

static char *host_at(const copy_job *job, size_t at) {
  return job->host + (job->is_wide ? 2 * at : at);
}

static ocl_status upload_chunk(const copy_job *job, size_t at) {
  ocl_pinned *stage = &stages[turn ^= 1];
  OCL_TRY(ocl_pinned_wait(stage));
  ocl_host_copy(stage->host, host_at(job, at), chunk_bytes(job, at),
                job->is_wide ? OCL_COPY_NARROWING : OCL_COPY_PLAIN);
  return ocl_pinned_start_upload(stage, job->buffer, job->offset + at, chunk_bytes(job, at));
}

static ocl_status request_chunk(const copy_job *job, size_t at, ocl_pinned *stage) {
  if (at >= job->bytes) return OCL_OK;
  return ocl_pinned_start_download(stage, job->buffer, job->offset + at, chunk_bytes(job, at));
}

static ocl_status download_chunk(const copy_job *job, size_t at) {
  ocl_pinned *stage = &stages[turn ^= 1];
  if (at == 0) OCL_TRY(request_chunk(job, at, stage));
  OCL_TRY(request_chunk(job, at + CHUNK_BYTES, &stages[!turn]));
  OCL_TRY(ocl_pinned_wait(stage));
  ocl_host_copy(host_at(job, at), stage->host, chunk_bytes(job, at),
                job->is_wide ? OCL_COPY_WIDENING : OCL_COPY_PLAIN);
  return OCL_OK;
}

static ocl_status copy_in_stages(const copy_job *job) {
  for (int i = 0; i < 2; i++)
    if (!stages[i].mem) OCL_TRY(ocl_pinned_create(CHUNK_BYTES, &stages[i]));
  for (size_t at = 0; at < job->bytes; at += CHUNK_BYTES)
    OCL_TRY(job->is_upload ? upload_chunk(job, at) : download_chunk(job, at));
  return OCL_OK;
}

// For pinned memory, or a CPU device, a stage would only add a copy.
static ocl_status copy_directly(const copy_job *job) {
  OCL_TRY(ocl_settle());
  ocl.counters.waits++;
  if (job->is_upload)
    OCL_QUEUE(clEnqueueWriteBuffer, ocl.queue, job->buffer.mem, CL_TRUE, job->offset, job->bytes,
              job->host, 0, NULL, NULL);
  else
    OCL_QUEUE(clEnqueueReadBuffer, ocl.queue, job->buffer.mem, CL_TRUE, job->offset, job->bytes,
              job->host, 0, NULL, NULL);
  return OCL_OK;
}

static ocl_status copy(ocl_cargo cargo, copy_job job) {
  const ocl_activity activity = job.is_upload ? OCL_ACTIVITY_UPLOAD : OCL_ACTIVITY_DOWNLOAD;
  if (job.bytes == 0) return OCL_OK;
  const bool needs_stages = (ocl.can.gpu_shaped && !job.is_pinned) || job.is_wide;
  // An upload that fits into the two stages is the only transfer that overtakes earlier kernels.
  if (!job.is_upload || !needs_stages || job.bytes > (size_t)2 * CHUNK_BYTES)
    OCL_TRY(ocl_wait_before_transfer());
  ocl_begin(activity);
  ocl_count_traffic(job.is_upload ? &ocl.counters.uploads[cargo] : &ocl.counters.downloads[cargo],
                    job.bytes);
  OCL_TRY(ocl_end(activity, needs_stages ? copy_in_stages(&job) : copy_directly(&job)));
  return job.is_upload ? OCL_OK : ocl_check_after_wait();
}

ocl_status ocl_upload(ocl_cargo cargo, ocl_buffer to, size_t offset, const void *from,
                      size_t bytes) {
  return copy(cargo, (copy_job){.is_upload = true,
                                .is_wide = false,
                                .host = (char *)from,
                                .buffer = to,
                                .offset = offset,
                                .bytes = bytes});
}

ocl_status ocl_download(ocl_cargo cargo, void *to, ocl_buffer from, size_t offset, size_t bytes) {
  return copy(cargo, (copy_job){.is_upload = false,
                                .is_wide = false,
                                .host = to,
                                .buffer = from,
                                .offset = offset,
                                .bytes = bytes});
}

ocl_status ocl_transfer_pinned(ocl_cargo cargo, bool is_upload, void *host, ocl_buffer buffer,
                               size_t offset, size_t bytes) {
  return copy(cargo, (copy_job){.is_upload = is_upload,
                                .is_pinned = true,
                                .host = host,
                                .buffer = buffer,
                                .offset = offset,
                                .bytes = bytes});
}

ocl_status ocl_upload_indices(ocl_cargo cargo, ocl_buffer *to, const void *from, size_t index_bytes,
                              size_t count) {
  const size_t bytes = count * sizeof(cl_int);
  OCL_TRY(ocl_buffer_acquire(bytes, to));
  return copy(cargo, (copy_job){.is_upload = true,
                                .is_wide = index_bytes > sizeof(cl_int),
                                .host = (char *)from,
                                .buffer = *to,
                                .offset = 0,
                                .bytes = bytes});
}

ocl_status ocl_download_indices(ocl_cargo cargo, void *to, size_t index_bytes, ocl_buffer from,
                                size_t count) {
  return copy(cargo, (copy_job){.is_upload = false,
                                .is_wide = index_bytes > sizeof(cl_int),
                                .host = to,
                                .buffer = from,
                                .offset = 0,
                                .bytes = count * sizeof(cl_int)});
}

ocl_status ocl_upload_new(ocl_cargo cargo, ocl_buffer *to, const void *from, size_t bytes) {
  OCL_TRY(ocl_buffer_acquire(bytes, to));
  return ocl_upload(cargo, *to, 0, from, bytes);
}

ocl_status ocl_read_index(ocl_buffer indices, size_t place, size_t *index) {
  cl_uint found = 0;
  OCL_TRY(ocl_download(OCL_CARGO_OTHER, &found, indices, place * sizeof found, sizeof found));
  *index = found;
  return OCL_OK;
}

void ocl_transfers_close(void) {
  ocl_host_copy_close();
  for (int i = 0; i < 2; i++) ocl_pinned_destroy(&stages[i]);
}
