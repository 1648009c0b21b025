#include "plugin/residency/device.h"

#include "kernels/factor/atomic_waits.h"
#include "kernels/runtime/background.h"
#include "kernels/runtime/early_start.h"
#include "plugin/options.h"
#include "plugin/report/activities.h"
#include "plugin/report/gathered_work.h"
#include "plugin/report/warn.h"

enum { MAX_RANKS_ON_A_GPU = 8 }; // docs/performance.md has the crossover

// Each takes a context on the GPU while it works, with memory that the program may need.
enum { BUILDERS_ON_A_NODE = 8 };
static const cl_ulong memory_for_a_builder = (cl_ulong)8 << 30;

// A build that starts just within it still ends within a second.
static const double build_allowance = 0.5;

static const bool needs_fp64 = sizeof(PetscReal) == sizeof(double);

static NodePlace place;
static int ranks_per_device;

// The thread of the early start has its own copy, since the other may change while it runs.
static ProgramRequests *waiting_requests, *early_requests;

PetscErrorCode PluginDeviceRegister(void) {
  PetscClassId class_id;
  PetscFunctionBegin;
  PetscCall(NodePlaceFind(PETSC_COMM_WORLD, &place));
  PetscCall(PetscClassIdRegister("OpenCL", &class_id));
  PetscCall(ActivitiesRegister(class_id));
  PetscCall(GatherEventsRegister(class_id));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_status Choose(const char request[], ocl_device_list *list, ocl_choice *choice) {
  ActivityObserveStart(true);
  ocl_await_early_start();
  const ocl_status status = ocl_list_devices(list);
  ActivityObserveStart(false);
  OCL_TRY(status);
  return ocl_choose_device(list, request, needs_fp64, place.rank, choice);
}

ocl_status PluginDeviceChoose(ocl_device_list *list, ocl_choice *choice) {
  return Choose(PluginOptionsGet()->device, list, choice);
}

NodePlace PluginNodePlace(void) {
  return place;
}

static const char *RequestOfTakeover(void) {
  return *PluginOptionsGet()->device ? PluginOptionsGet()->device : "gpu";
}

// A device that the user names must work, so its absence is an error when it starts.
int PluginCountDevices(void) {
  ocl_device_list list;
  ocl_choice choice;
  if (Choose(RequestOfTakeover(), &list, &choice) == OCL_OK) return PetscMax(choice.peers, 1);
  return *PluginOptionsGet()->device ? 1 : 0;
}

int PluginRanksOnOneOf(int devices) {
  return place.size / devices + (place.rank % devices < place.size % devices);
}

int PluginRanksPerDevice(void) {
  return ranks_per_device;
}

// The first of the ranks that see the same devices speaks for them: one node of a job may be the
// only one whose driver is broken, and one rank the only one whose mask is empty.
static PetscErrorCode Advise(ocl_choice choice) {
  const ocl_device *device = &ocl.device;
  char message[OCL_MESSAGE_SIZE];
  PetscFunctionBegin;
  if (!ocl_is_gpu(device) && !*PluginOptionsGet()->device) {
    PetscCall(PetscSNPrintf(message, sizeof message,
                            "no usable GPU was found, so the work runs on the %s device %s.%s "
                            "-opencl_device %d silences this.",
                            ocl_device_kind(device), device->name, ocl_missing_device_hint(),
                            choice.index));
    PetscCall(PluginWarnOnce(WARNING_CPU_DEVICE, place.rank == 0, message));
  }
  if (ocl_is_gpu(device) && ranks_per_device > MAX_RANKS_ON_A_GPU) {
    PetscCall(PetscSNPrintf(
        message, sizeof message,
        "%d ranks share a GPU and take turns, which is slower than their "
        "cores. Run one rank for each GPU, or use stock types under 'petsc-opencl run'.",
        ranks_per_device));
    PetscCall(PluginWarnOnce(WARNING_SHARED_GPU, PetscGlobalRank == 0, message));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// On a CPU device the compilers would take their cores from the kernels. The ranks of a node that
// open a device share its cores, and the work too, as each program is compiled once for all of
// them.
static int CountBuilders(const ocl_device *device, ocl_choice choice, int sharers) {
  const PetscInt asked = PluginOptionsGet()->builders;
  if (asked != PETSC_DECIDE) return (int)PetscMin(asked, OCL_MOST_BUILDERS);
  if (!ocl_is_gpu(device)) return 0;
  const int openers = PetscMax(PetscMin(place.size, sharers * choice.peers), 1);
  const cpu_set_t cores = ocl_builders_cores();
  const int by_cores = PetscMin(CPU_COUNT(&cores) - 1, BUILDERS_ON_A_NODE) / openers;
  const int by_memory = (int)(device->memory / memory_for_a_builder) / sharers;
  return PetscMax(PetscMin(by_cores, by_memory), 1);
}

// `sharers` is the number of ranks that open the device.
static ocl_settings SettingsFor(const ocl_device *device, ocl_choice choice, int sharers) {
  const PluginOptions *options = PluginOptionsGet();
  return (ocl_settings){
      .precision = {.is_double = needs_fp64, .is_complex = sizeof(PetscScalar) > sizeof(PetscReal)},
      .shape = options->shape,
      .portable = options->portable,
      .check = options->check,
      .synchronous = options->synchronizes,
      .separates_waits = options->view,
      .fusion = options->fusion,
      .builders = CountBuilders(device, choice, sharers),
      .build_allowance = build_allowance,
      .cache_directory = *options->cache_directory ? options->cache_directory : NULL,
      .observer = ActivityObserve};
}

// This runs beside the program, so it must not call PETSc. A failure is left for the real start to
// meet. A rank whose device a lower one takes too will not lead a group.
static void StartOnThread(void) {
  ocl_device_list list;
  ocl_choice choice;
  if (ocl_list_devices(&list) != OCL_OK ||
      ocl_choose_device(&list, RequestOfTakeover(), needs_fp64, place.rank, &choice) != OCL_OK ||
      place.rank >= choice.peers)
    return;
  const ocl_device *device = &list.devices[choice.index];
  const ocl_settings settings = SettingsFor(device, choice, 1);
  if (ocl_open_context(device, &settings) == OCL_OK && early_requests) (void)early_requests();
}

void PluginDeviceStartEarly(void) {
  static bool has_started;
  if (has_started || ocl_is_open() || place.rank >= PetscMax(place.device_files, 1)) return;
  has_started = true;
  early_requests = waiting_requests;
  if (ocl_background_watch_for_exit()) ocl_start_early(StartOnThread);
}

static PetscErrorCode Start(bool takes_turns) {
  ocl_device_list list;
  ocl_choice choice = {0};
  PetscFunctionBegin;
  PetscCallOpenCL(PluginDeviceChoose(&list, &choice));
  ranks_per_device = takes_turns ? PluginRanksOnOneOf(PetscMax(choice.peers, 1)) : 1;
  const ocl_device *device = &list.devices[choice.index];
  const ocl_settings settings = SettingsFor(device, choice, ranks_per_device);
  ActivityObserveStart(true);
  const ocl_status status = ocl_open(device, &settings);
  ActivityObserveStart(false);
  PetscCallOpenCL(status);
  PetscCall(Advise(choice));
  ocl_atomic_waits_allow();
  if (waiting_requests) PetscCallOpenCL(waiting_requests());
  waiting_requests = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PluginDeviceRequestPrograms(ProgramRequests *requests) {
  PetscFunctionBegin;
  if (ocl_is_open())
    PetscCallOpenCL(requests());
  else
    waiting_requests = requests;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PluginDeviceStart(void) {
  return ocl_is_open() ? PETSC_SUCCESS : Start(true);
}

PetscErrorCode PluginDeviceStartForGroup(void) {
  return ocl_is_open() ? PETSC_SUCCESS : Start(false);
}
