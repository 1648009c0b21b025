// The portable form reads the slots from the device. The polled form, at half the latency, keeps
// them in host memory and marks each real empty with a bit pattern that no kernel writes,
// so it relies on no order among the device's writes.
#include "kernels/runtime/mailbox.h"

#include "kernels/runtime/pinned.h"

#include <stdatomic.h>
#include <string.h>

enum { MAX_POLLS = 1 << 24 }; // some milliseconds; after that the driver waits, and reports faults

static ocl_pinned on_host;
static ocl_buffer on_device; // unused if polled
static size_t expected_bytes;

ocl_status ocl_mailbox_open(void) {
  OCL_TRY(ocl_refuse_forked_child());
  if (on_host.mem) return OCL_OK;
  const size_t bytes =
      (size_t)ocl.can.reduction_groups * OCL_MAX_RESULTS_PER_GROUP * ocl.scalar_bytes;
  if (ocl.can.polled_results) return ocl_pinned_create_visible(bytes, &on_host);
  OCL_TRY(ocl_buffer_acquire(bytes, &on_device));
  return ocl_pinned_create(bytes, &on_host);
}

ocl_status ocl_mailbox_expect(size_t count, ocl_buffer *slots) {
  OCL_TRY(ocl_mailbox_open());
  expected_bytes = count * ocl.scalar_bytes;
  *slots = ocl.can.polled_results ? (ocl_buffer){.mem = on_host.mem, .bytes = expected_bytes}
                                  : on_device;
  if (ocl.can.polled_results) memset(on_host.host, 0xff, expected_bytes);
  return OCL_OK;
}

static bool is_empty(size_t real) {
  if (ocl.settings.precision.is_double)
    return ((volatile const uint64_t *)on_host.host)[real] == UINT64_MAX;
  return ((volatile const uint32_t *)on_host.host)[real] == UINT32_MAX;
}

static bool all_arrive_within(long polls) {
  const size_t reals = expected_bytes / ocl_real_size(ocl.settings.precision);
  for (size_t real = 0; real < reals; real++)
    while (is_empty(real))
      if (polls-- == 0) return false;
  atomic_thread_fence(memory_order_acquire);
  return true;
}

static ocl_status poll_slots(void) {
  OCL_TRY(ocl_flush());
  if (all_arrive_within(MAX_POLLS)) return OCL_OK;
  OCL_TRY(ocl_finish());
  if (all_arrive_within(MAX_POLLS)) return OCL_OK;
  return OCL_FAIL(OCL_ERROR_DRIVER,
                  "the result of a reduction on %s never reached the host. Run with "
                  "-opencl_portable",
                  ocl.device.name);
}

static ocl_status read_slots(void) {
  OCL_QUEUE(clEnqueueReadBuffer, ocl.queue, on_device.mem, CL_TRUE, 0, expected_bytes, on_host.host,
            0, NULL, NULL);
  return OCL_OK;
}

ocl_status ocl_mailbox_wait(const void **scalars) {
  *scalars = on_host.host;
  ocl.counters.reductions++;
  ocl.counters.waits++;
  ocl_begin(OCL_ACTIVITY_WAIT);
  OCL_TRY(ocl_end(OCL_ACTIVITY_WAIT, ocl.can.polled_results ? poll_slots() : read_slots()));
  return ocl_check_after_wait();
}

void ocl_mailbox_close(void) {
  ocl_pinned_destroy(&on_host);
  ocl_buffer_release(&on_device);
}
