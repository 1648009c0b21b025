// Preloaded, this makes a sound OpenCL driver show the fault that OPENCL_FAULT names.
//
// A fault that is an extension's name, such as cl_khr_pci_bus_info, turns the devices into GPUs
// that obey the masks and tell their address by that extension. GPU n is at 0001:c<n>:03.2.
//
// The fault "rocm" makes such GPUs too, which are named and masked as ROCm does it. GPU 0 is part
// of the processor, GPU 1 is a small card, and the others are large ones.
#include "kernels/runtime/device.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool has_fault(const char *name) {
  const char *fault = getenv("OPENCL_FAULT");
  return fault && !strcmp(fault, name);
}

// Not RTLD_NEXT: MPI's launcher inherits this library, and opens the loader privately.
#define REAL(function)                                                                             \
  ((__typeof__(function) *)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function))

enum { MAX_GPUS = 10, DOMAIN = 1, FIRST_BUS = 0xc0, SLOT = 3, FUNCTION = 2 };
enum { BUS_NV = 0x4008, SLOT_NV, DOMAIN_NV, BOARD_NAME_AMD = 0x4038 };

static cl_device_id gpus[MAX_GPUS]; // before any mask

static const char *faked_extension(void) {
  const char *fault = getenv("OPENCL_FAULT");
  if (has_fault("rocm")) return "cl_khr_pci_bus_info";
  return fault && !strncmp(fault, "cl_", 3) ? fault : NULL;
}

// CONFINED_TO stands for a container or a cgroup, of which the plugin sees no variable.
static const char *mask(void) {
  static const char *const names[] = {"CONFINED_TO", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                      "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (getenv(names[i])) return getenv(names[i]);
  return "0,1,2,3,4,5,6,7,8,9";
}

// ROCm applies GPU_DEVICE_ORDINAL to the GPUs that ROCR_VISIBLE_DEVICES has left.
static bool is_hidden_by_ordinals(cl_uint place) {
  const char *ordinals = getenv("GPU_DEVICE_ORDINAL");
  return has_fault("rocm") && ordinals && !strchr(ordinals, (int)('0' + place));
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices) {
  if (!faked_extension())
    return REAL(clGetDeviceIDs)(platform, device_type, num_entries, devices, num_devices);
  cl_uint count = 0, left = 0, visible = 0;
  const cl_int code = REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, MAX_GPUS, gpus, &count);
  if (code != CL_SUCCESS) return code;
  for (const char *digit = mask(); *digit; digit++) {
    const cl_uint gpu = (cl_uint)(*digit - '0');
    if (gpu >= count || gpu >= MAX_GPUS || is_hidden_by_ordinals(left++)) continue;
    if (visible < num_entries) devices[visible] = gpus[gpu];
    visible++;
  }
  if (num_devices) *num_devices = visible;
  return visible ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

typedef struct {
  size_t room, *size;
  void *value;
} reply;

static bool answer(reply to, const void *value, size_t size) {
  if (to.value && to.room < size) return false;
  if (to.value) memcpy(to.value, value, size);
  if (to.size) *to.size = size;
  return true;
}

static bool answer_as_rocm(cl_uint gpu, cl_device_info what, reply to) {
  const char name[] = "gfx90a", board[] = "AMD Instinct MI250X";
  switch (what) {
  case CL_DEVICE_NAME:
    return answer(to, name, sizeof name);
  case BOARD_NAME_AMD:
    return answer(to, board, sizeof board);
  case CL_DEVICE_VENDOR_ID:
    return answer(to, &(cl_uint){OCL_VENDOR_AMD}, sizeof(cl_uint));
  case CL_DEVICE_HOST_UNIFIED_MEMORY:
    return answer(to, &(cl_bool){gpu == 0}, sizeof(cl_bool));
  case CL_DEVICE_MAX_COMPUTE_UNITS:
    return answer(to, &(cl_uint){gpu == 1 ? 1 : 48}, sizeof(cl_uint));
  default:
    return false;
  }
}

static bool answer_as_gpu(cl_device_id device, cl_device_info what, reply to) {
  cl_uint bus = FIRST_BUS;
  for (cl_uint i = 0; i < MAX_GPUS; i++)
    if (gpus[i] == device) bus += i;
  if (has_fault("rocm") && answer_as_rocm(bus - FIRST_BUS, what, to)) return true;
  if (what == CL_DEVICE_TYPE)
    return answer(to, &(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_device_type));
  if (what == CL_DEVICE_EXTENSIONS)
    return answer(to, faked_extension(), strlen(faked_extension()) + 1);
  if (what == CL_DEVICE_PCI_BUS_INFO_KHR &&
      (has_fault("cl_khr_pci_bus_info") || has_fault("rocm"))) {
    const cl_device_pci_bus_info_khr info = {DOMAIN, bus, SLOT, FUNCTION};
    return answer(to, &info, sizeof info);
  }
  if (what == CL_DEVICE_TOPOLOGY_AMD && has_fault("cl_amd_device_attribute_query")) {
    const struct { // CUDA's headers lack cl_device_topology_amd
      cl_uint is_pcie;
      cl_char unused[17], bus, slot, function;
    } topology = {1, {0}, (cl_char)bus, SLOT, FUNCTION};
    return answer(to, &topology, sizeof topology);
  }
  const cl_uint nvidia[] = {bus, SLOT << 3 | FUNCTION, DOMAIN};
  return what >= BUS_NV && what <= DOMAIN_NV && has_fault("cl_nv_device_attribute_query") &&
         answer(to, &nvidia[what - BUS_NV], sizeof *nvidia);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
  const reply to = {param_value_size, param_value_size_ret, param_value};
  if (faked_extension() && answer_as_gpu(device, param_name, to)) return CL_SUCCESS;
  const cl_int code = REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                            param_value_size_ret);
  if (has_fault("no-fp64") && param_name == CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE && param_value)
    memset(param_value, 0, param_value_size);
  if (has_fault("no-gpu") && param_name == CL_DEVICE_TYPE && param_value)
    *(cl_device_type *)param_value = CL_DEVICE_TYPE_CPU;
  if (has_fault("one-gpu") && param_name == CL_DEVICE_TYPE && param_value)
    *(cl_device_type *)param_value = CL_DEVICE_TYPE_GPU;
  return code;
}

// A program that has the text `within` gets `wrong` in place of `right`, which is as long.
typedef struct {
  bool has_way_around; // by an option of the plugin
  const char *within, *right, *wrong;
} mistake;

static const mistake mistakes[] = {
    {true, "STREAMING_LOADS 1", "GROUP] = times(widen(values", "GROUP] =-times(widen(values"},
    {true, "", "STREAMING_LOADS 1", "STREAMING_LOADS 0"}, // which only NVIDIA could compile
    {true, "#define GRID", "sum += times", "sum -= times"},
    {true, " PRODUCT(0, ", "times(x, conjugate(y))", "times(x,?conjugate(y))"},
    {false, "apply_blocks", "sum += times(a[transposes", "sum -= times(a[transposes"},
    {false, "apply_route", "*entry = value;", "*entry =-value;"},
    {false, "", "times(a, x) + y)", "times(a, x) - y)"}};

static bool makes_mistakes(void) {
  return has_fault("wrong-kernels") || has_fault("avoidable-wrong-kernels");
}

static void make_mistakes(char *source) {
  for (const mistake *m = mistakes; m < mistakes + sizeof mistakes / sizeof *mistakes; m++) {
    char *place = strstr(source, m->right);
    if (place && strstr(source, m->within) && (m->has_way_around || has_fault("wrong-kernels")))
      memcpy(place, m->wrong, strlen(m->right)); // NOLINT(bugprone-not-null-terminated-result)
  }
}

static cl_program create_with_mistakes(cl_context context, cl_uint count, const char **strings,
                                       cl_int *code) {
  char *source = NULL;
  size_t size = 0;
  FILE *text = open_memstream(&source, &size);
  if (!text) abort();
  for (cl_uint i = 0; i < count; i++) (void)fputs(strings[i], text);
  if (fclose(text) != 0) abort();
  make_mistakes(source);
  cl_program program =
      REAL(clCreateProgramWithSource)(context, 1, (const char **)&source, NULL, code);
  free(source);
  return program;
}

// Under that name, the plugin takes a vendor's path that can be made wrong.
cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret) {
  const char name[] = "NVIDIA CUDA";
  const reply to = {param_value_size, param_value_size_ret, param_value};
  if (makes_mistakes() && param_name == CL_PLATFORM_NAME && answer(to, name, sizeof name))
    return CL_SUCCESS;
  return REAL(clGetPlatformInfo)(platform, param_name, param_value_size, param_value,
                                 param_value_size_ret);
}

static bool mentions(cl_uint count, const char **strings, const char *text) {
  for (cl_uint i = 0; i < count; i++)
    if (strstr(strings[i], text)) return true;
  return false;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
  const char *broken = "#error this compiler is broken";
  if (makes_mistakes()) return create_with_mistakes(context, count, strings, errcode_ret);
  if (has_fault("build") ||
      (has_fault("build-axpy") && mentions(count, strings, "times(a, x) + y)")) ||
      (has_fault("build-sort") && mentions(count, strings, "void move_keys(")))
    return REAL(clCreateProgramWithSource)(context, 1, &broken, NULL, errcode_ret);
  return REAL(clCreateProgramWithSource)(context, count, strings, lengths, errcode_ret);
}

// Under "idle-group-limit" a group beyond the limit runs, and under the other two it is refused.
static size_t group_limit(void) {
  if (has_fault("low-group-limit")) return 100;
  return has_fault("enforced-group-limit") || has_fault("idle-group-limit") ? 2 : SIZE_MAX;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret) {
  const reply to = {param_value_size, param_value_size_ret, param_value};
  const size_t limit = group_limit();
  if (limit != SIZE_MAX && param_name == CL_KERNEL_WORK_GROUP_SIZE &&
      answer(to, &limit, sizeof limit))
    return CL_SUCCESS;
  return REAL(clGetKernelWorkGroupInfo)(kernel, device, param_name, param_value_size, param_value,
                                        param_value_size_ret);
}

static bool is_device_lost;

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
  if (has_fault("crashing-kernels")) (void)raise(SIGSEGV);
  if (has_fault("aborting-kernels")) abort();
  is_device_lost = has_fault("lost-device");
  if (is_device_lost) return CL_OUT_OF_RESOURCES;
  if (!has_fault("idle-group-limit") && local_work_size && *local_work_size > group_limit())
    return CL_INVALID_WORK_GROUP_SIZE;
  return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset,
                                      global_work_size, local_work_size, num_events_in_wait_list,
                                      event_wait_list, event);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret) {
  if (!is_device_lost) return REAL(clCreateCommandQueue)(context, device, properties, errcode_ret);
  *errcode_ret = CL_DEVICE_NOT_AVAILABLE;
  return NULL;
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
  if (has_fault("abort")) abort();
  return REAL(clGetPlatformIDs)(num_entries, platforms, num_platforms);
}

// No fault of a driver's, but that of a host whose limits on shared memory are low.
int shmget(key_t key, size_t size, int shmflg) {
  if (!has_fault("no-shared-memory")) return (int)syscall(SYS_shmget, key, size, shmflg);
  errno = ENOSPC;
  return -1;
}

// A node with ROCm has the file of its kernel driver, and no other does.
int access(const char *name, int type) {
  if (!strcmp(name, "/dev/kfd")) return has_fault("rocm") ? 0 : -1;
  return faccessat(AT_FDCWD, name, type, 0);
}
