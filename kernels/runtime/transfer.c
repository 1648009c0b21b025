// The bus is several times faster than one core's memcpy into pinned memory. So a large copy is
// cut into chunks, which a few threads pass through two pinned stages each.
#include "kernels/runtime/transfer.h"

#include "kernels/runtime/pinned.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

enum { CHUNK_BYTES = 2 << 20, MAX_LANES = 4, MIN_CHUNKS_PER_LANE = 2 };

typedef struct {
  bool is_upload;
  bool narrows; // the host holds 64-bit indices
  char *host;
  ocl_buffer buffer;
  size_t offset, bytes; // on the device
} copy_job;

typedef struct {
  ocl_pinned stages[2];
  const copy_job *job;
  size_t begin, end;
  int turn; // of the stages, so that a small upload need not wait for the one before it
  cl_int code;
} copy_lane;

static copy_lane lanes[MAX_LANES];

static void pack(const copy_job *job, size_t at, size_t bytes, void *stage) {
  if (!job->narrows) {
    memcpy(stage, job->host + at, bytes);
    return;
  }
  const int64_t *wide = (const int64_t *)job->host + at / sizeof(cl_int);
  for (size_t i = 0; i < bytes / sizeof(cl_int); i++) ((cl_int *)stage)[i] = (cl_int)wide[i];
}

static size_t chunk_bytes(const copy_lane *lane, size_t at) {
  return ocl_min(CHUNK_BYTES, lane->end - at);
}

static cl_int upload_chunk(copy_lane *lane, size_t at) {
  const copy_job *job = lane->job;
  ocl_pinned *stage = &lane->stages[lane->turn ^= 1];
  const cl_int code = ocl_pinned_wait(stage);
  if (code != CL_SUCCESS) return code;
  pack(job, at, chunk_bytes(lane, at), stage->host);
  return ocl_pinned_start_upload(stage, job->buffer, job->offset + at, chunk_bytes(lane, at));
}

static cl_int request_chunk(copy_lane *lane, size_t at, ocl_pinned *stage) {
  const copy_job *job = lane->job;
  const cl_int code = ocl_pinned_wait(stage);
  if (code != CL_SUCCESS || at >= lane->end) return code;
  return ocl_pinned_start_download(stage, job->buffer, job->offset + at, chunk_bytes(lane, at));
}

// The next chunk crosses the bus while this one is unpacked.
static cl_int download_chunk(copy_lane *lane, size_t at) {
  ocl_pinned *stage = &lane->stages[lane->turn ^= 1];
  cl_int code = at == lane->begin ? request_chunk(lane, at, stage) : CL_SUCCESS;
  if (code == CL_SUCCESS) code = request_chunk(lane, at + CHUNK_BYTES, &lane->stages[!lane->turn]);
  if (code == CL_SUCCESS) code = ocl_pinned_wait(stage);
  if (code == CL_SUCCESS) memcpy(lane->job->host + at, stage->host, chunk_bytes(lane, at));
  return code;
}

static void *run_lane(void *argument) {
  copy_lane *lane = argument;
  lane->code = CL_SUCCESS;
  for (size_t at = lane->begin; at < lane->end && lane->code == CL_SUCCESS; at += CHUNK_BYTES)
    lane->code = lane->job->is_upload ? upload_chunk(lane, at) : download_chunk(lane, at);
  return NULL;
}

// No more threads than the cores that the launcher bound this rank to.
static size_t lanes_for(size_t chunks) {
  const size_t wanted = ocl_min(MAX_LANES, chunks / MIN_CHUNKS_PER_LANE);
  cpu_set_t cores;
  if (wanted <= 1 || sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return ocl_min(wanted, (size_t)CPU_COUNT(&cores));
}

static ocl_status prepare_lane(copy_lane *lane, const copy_job *job, size_t begin, size_t end) {
  for (int i = 0; i < 2; i++)
    if (!lane->stages[i].mem) OCL_TRY(ocl_pinned_create(CHUNK_BYTES, &lane->stages[i]));
  lane->job = job;
  lane->begin = begin;
  lane->end = ocl_min(end, job->bytes);
  return OCL_OK;
}

static ocl_status copy_in_stages(const copy_job *job) {
  const size_t chunks = ocl_ceil_div(job->bytes, CHUNK_BYTES), count = lanes_for(chunks);
  for (size_t i = 0; i < count; i++)
    OCL_TRY(prepare_lane(&lanes[i], job, chunks * i / count * CHUNK_BYTES,
                         chunks * (i + 1) / count * CHUNK_BYTES));

  pthread_t threads[MAX_LANES];
  bool threaded[MAX_LANES] = {false};
  for (size_t i = 1; i < count; i++)
    threaded[i] = pthread_create(&threads[i], NULL, run_lane, &lanes[i]) == 0;
  for (size_t i = 0; i < count; i++) {
    if (threaded[i])
      pthread_join(threads[i], NULL);
    else
      run_lane(&lanes[i]);
  }
  for (size_t i = 0; i < count; i++)
    OCL_TRY(ocl_check(lanes[i].code, job->is_upload ? "an upload" : "a download"));
  return OCL_OK;
}

// A CPU device shares the host's memory, so a stage would only add a copy.
static ocl_status copy_directly(const copy_job *job) {
  if (job->is_upload)
    OCL_CALL(clEnqueueWriteBuffer, ocl.queue, job->buffer.mem, CL_TRUE, job->offset, job->bytes,
             job->host, 0, NULL, NULL);
  else
    OCL_CALL(clEnqueueReadBuffer, ocl.queue, job->buffer.mem, CL_TRUE, job->offset, job->bytes,
             job->host, 0, NULL, NULL);
  return OCL_OK;
}

static ocl_status copy(ocl_cargo cargo, copy_job job) {
  const ocl_activity activity = job.is_upload ? OCL_ACTIVITY_UPLOAD : OCL_ACTIVITY_DOWNLOAD;
  if (job.bytes == 0) return OCL_OK;
  ocl_count_traffic(job.is_upload ? &ocl.counters.uploads[cargo] : &ocl.counters.downloads[cargo],
                    job.bytes);
  ocl_begin(activity);
  return ocl_end(activity,
                 ocl.can.gpu_shaped || job.narrows ? copy_in_stages(&job) : copy_directly(&job));
}

ocl_status ocl_upload(ocl_cargo cargo, ocl_buffer to, size_t offset, const void *from,
                      size_t bytes) {
  return copy(cargo, (copy_job){true, false, (char *)from, to, offset, bytes});
}

ocl_status ocl_download(ocl_cargo cargo, void *to, ocl_buffer from, size_t offset, size_t bytes) {
  return copy(cargo, (copy_job){false, false, to, from, offset, bytes});
}

ocl_status ocl_upload_indices(ocl_cargo cargo, ocl_buffer *to, const void *from, size_t index_bytes,
                              size_t count) {
  const size_t bytes = count * sizeof(cl_int);
  OCL_TRY(ocl_buffer_acquire(bytes, to));
  return copy(cargo, (copy_job){true, index_bytes > sizeof(cl_int), (char *)from, *to, 0, bytes});
}

void ocl_transfers_close(void) {
  for (int i = 0; i < MAX_LANES; i++)
    for (int j = 0; j < 2; j++) ocl_pinned_destroy(&lanes[i].stages[j]);
}
