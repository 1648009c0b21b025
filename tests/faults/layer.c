#include "tests/faults/layer.h"

#include "kernels/runtime/status.h"

#include <dlfcn.h>

opencl_layer layer;

const char *const call_names[] = {"allocation", "build", "launch", "transfer", "wait"};

#define REAL(function)                                                                             \
  ({                                                                                               \
    static void *_Atomic real;                                                                     \
    if (!real) real = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function);                        \
    (__typeof__(function) *)real;                                                                  \
  })

static bool fails(call_kind kind) {
  return layer.is_cut_off || (layer.fails && layer.fails(kind));
}

// The builders' threads create and release programs while the main thread uses other objects.
static void count_objects(long change) {
  __atomic_fetch_add(&layer.live_objects, change, __ATOMIC_RELAXED);
}

#define MAY_FAIL(function, kind, code, made_event, parameters, ...)                                \
  cl_int function parameters {                                                                     \
    const cl_int outcome = fails(kind) ? (code) : REAL(function)(__VA_ARGS__);                     \
    count_objects(outcome == CL_SUCCESS && (made_event));                                          \
    return outcome;                                                                                \
  }
#define QUEUED(function, kind, parameters, ...)                                                    \
  MAY_FAIL(function, kind, CL_OUT_OF_RESOURCES, event, parameters, queue, __VA_ARGS__, waits,      \
           wait_list, event)
#define QUEUE cl_command_queue queue
#define EVENTS cl_uint waits, const cl_event *wait_list, cl_event *event

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
QUEUED(clEnqueueMigrateMemObjects, CALL_ALLOCATION,
       (QUEUE, cl_uint count, const cl_mem *mems, cl_mem_migration_flags flags, EVENTS), count,
       mems, flags)
QUEUED(clEnqueueNDRangeKernel, CALL_LAUNCH,
       (QUEUE, cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *total,
        const size_t *group, EVENTS),
       kernel, dimensions, offset, total, group)
QUEUED(clEnqueueCopyBuffer, CALL_LAUNCH,
       (QUEUE, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t bytes, EVENTS),
       from, to, from_offset, to_offset, bytes)
QUEUED(clEnqueueFillBuffer, CALL_LAUNCH,
       (QUEUE, cl_mem mem, const void *pattern, size_t size, size_t offset, size_t bytes, EVENTS),
       mem, pattern, size, offset, bytes)
QUEUED(clEnqueueReadBuffer, CALL_TRANSFER,
       (QUEUE, cl_mem mem, cl_bool blocks, size_t offset, size_t bytes, void *host, EVENTS), mem,
       blocks, offset, bytes, host)
QUEUED(clEnqueueWriteBuffer, CALL_TRANSFER,
       (QUEUE, cl_mem mem, cl_bool blocks, size_t offset, size_t bytes, const void *host, EVENTS),
       mem, blocks, offset, bytes, host)
MAY_FAIL(clFinish, CALL_WAIT, CL_OUT_OF_RESOURCES, false, (QUEUE), queue)
MAY_FAIL(clFlush, CALL_WAIT, CL_OUT_OF_RESOURCES, false, (QUEUE), queue)
MAY_FAIL(clWaitForEvents, CALL_WAIT, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, false,
         (cl_uint count, const cl_event *events), count, events)
MAY_FAIL(clBuildProgram, CALL_BUILD, CL_BUILD_PROGRAM_FAILURE, false,
         (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
          void(CL_CALLBACK *notify)(cl_program, void *), void *data),
         program, count, devices, options, notify, data)

#define CREATES(type, function, parameters, ...)                                                   \
  type function parameters {                                                                       \
    *code = CL_OUT_OF_RESOURCES;                                                                   \
    type made = layer.is_cut_off ? NULL : REAL(function)(__VA_ARGS__, code);                       \
    count_objects(made != NULL);                                                                   \
    return made;                                                                                   \
  }
CREATES(cl_context, clCreateContext,
        (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
         void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *data,
         cl_int *code),
        properties, count, devices, notify, data)
CREATES(cl_command_queue, clCreateCommandQueue,
        (cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int *code),
        context, device, flags)
CREATES(cl_program, clCreateProgramWithSource,
        (cl_context context, cl_uint count, const char **parts, const size_t *lengths,
         cl_int *code),
        context, count, parts, lengths)
CREATES(cl_program, clCreateProgramWithBinary,
        (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *lengths,
         const unsigned char **binaries, cl_int *outcomes, cl_int *code),
        context, count, devices, lengths, binaries, outcomes)
CREATES(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *code), program,
        name)

#define COUNTS(function, type, change)                                                             \
  cl_int function(type object) {                                                                   \
    count_objects(change);                                                                         \
    return layer.is_cut_off ? CL_SUCCESS : REAL(function)(object);                                 \
  }
COUNTS(clRetainProgram, cl_program, 1)
COUNTS(clReleaseProgram, cl_program, -1)
COUNTS(clReleaseKernel, cl_kernel, -1)
COUNTS(clReleaseEvent, cl_event, -1)
COUNTS(clReleaseCommandQueue, cl_command_queue, -1)
COUNTS(clReleaseContext, cl_context, -1)

cl_int clEnqueueUnmapMemObject(QUEUE, cl_mem mem, void *host, EVENTS) {
  return layer.is_cut_off
             ? CL_SUCCESS
             : REAL(clEnqueueUnmapMemObject)(queue, mem, host, waits, wait_list, event);
}

// A vendor's function makes buffers too, unseen, so the tests keep to the portable paths.
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                      cl_int *code) {
  *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (layer.memory_limit && layer.memory_held + bytes > layer.memory_limit) return NULL;
  cl_mem mem =
      fails(CALL_ALLOCATION) ? NULL : REAL(clCreateBuffer)(context, flags, bytes, host, code);
  count_objects(mem != NULL);
  layer.memory_held += mem ? bytes : 0;
  return mem;
}

cl_int clReleaseMemObject(cl_mem mem) {
  size_t bytes = 0;
  if (layer.is_cut_off) return CL_SUCCESS;
  const cl_int code = clGetMemObjectInfo(mem, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  count_objects(-1);
  layer.memory_held -= bytes;
  return code == CL_SUCCESS ? REAL(clReleaseMemObject)(mem) : code;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
