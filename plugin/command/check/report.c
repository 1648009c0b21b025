#include "plugin/command/check/report.h"

#include <string.h>
#include <sys/utsname.h>

enum { TEXT_SIZE = 2048, NAME_WIDTH = 36 };

PetscErrorCode ReportVersions(void) {
  PetscInt major, minor, patch;
  char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
  struct utsname system = {0};
  int length;
  PetscFunctionBegin;
  PetscCall(PetscGetVersionNumber(&major, &minor, &patch, NULL));
  PetscCallMPI(MPI_Get_library_version(mpi, &length));
  (void)uname(&system);
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "petsc-opencl %s on %s %s %s\n"
                        "PETSc %" PetscInt_FMT ".%" PetscInt_FMT ".%" PetscInt_FMT
                        ", with %s %s scalars and %zu-bit indices\n"
                        "%.*s; %d rank%s\n",
                        PETSCOPENCL_VERSION, system.sysname, system.release, system.machine, major,
                        minor, patch, PetscDefined(USE_COMPLEX) ? "complex" : "real",
                        sizeof(PetscReal) == sizeof(double) ? "double" : "single",
                        CHAR_BIT * sizeof(PetscInt), (int)strcspn(mpi, ",\n"), mpi, PetscGlobalSize,
                        PetscGlobalSize > 1 ? "s" : ""));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char *VendorPathNames(unsigned paths) {
  static const struct {
    VendorPath path;
    const char *name;
  } names[] = {{POLLED_RESULTS, "polled results"},      {STREAMING_LOADS, "streaming loads"},
               {WAITING_GROUPS, "waiting work-groups"}, {TENSOR_CORES, "tensor cores"},
               {ATOMIC_WAITS, "atomic waits"},          {SUB_GROUPS, "sub-groups"}};
  static char list[TEXT_SIZE / 8];
  size_t used = 0;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(names); i++)
    if (paths & names[i].path)
      used += (size_t)snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "",
                               names[i].name);
  return used ? list : "none";
}

static void DescribeDevice(char text[TEXT_SIZE]) {
  const ocl_device *device = &ocl.device;
  (void)snprintf(text, TEXT_SIZE,
                 "  platform: %s\n  device: %s (%s)\n  driver: %s\n"
                 "  limits: %u compute units, %.1f GB, buffers of %.1f GB, %.0f KiB of local "
                 "memory, work-groups of %zu, %s\n"
                 "  kernels: shaped for a %s, in work-groups of %d\n  vendor paths: %s%s\n",
                 device->platform_name, device->name, ocl_device_kind(device), device->driver,
                 device->compute_units, (double)device->memory / 1e9,
                 (double)device->largest_buffer / 1e9, (double)device->local_memory / 1024,
                 device->largest_group, device->has_fp64 ? "fp64" : "no fp64",
                 ocl.can.gpu_shaped ? "GPU" : "CPU", ocl.can.group,
                 VendorPathNames(ActiveVendorPaths()),
                 ocl.settings.portable ? ", under -opencl_portable" : "");
}

PetscErrorCode ReportDevices(void) {
  char own[TEXT_SIZE] = "", first[TEXT_SIZE];
  PetscFunctionBegin;
  DescribeDevice(own);
  memcpy(first, own, sizeof first);
  PetscCallMPI(MPI_Bcast(first, sizeof first, MPI_CHAR, 0, PETSC_COMM_WORLD));
  if (PetscGlobalRank == 0 || strcmp(own, first) != 0)
    PetscCall(PetscSynchronizedPrintf(
        PETSC_COMM_WORLD, "rank %d%s\n%s", PetscGlobalRank,
        PetscGlobalRank == 0 && PetscGlobalSize > 1 ? ", and each that is not listed" : "", own));
  PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, PETSC_STDOUT));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReportName(const Check *check, bool spans_ranks) {
  PetscFunctionBegin;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s%-*s", check->name,
                        NAME_WIDTH - (int)strlen(check->name), spans_ranks ? " across ranks" : ""));
  (void)fflush(PETSC_STDOUT);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A compiler's log has several lines.
static PetscErrorCode PrintIndented(const char text[]) {
  PetscFunctionBegin;
  while (*(text += strspn(text, "\n"))) {
    const int length = (int)strcspn(text, "\n");
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "    %.*s\n", length, text));
    text += length;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReportVerdict(const Check *check, const Verdict *verdict, double seconds) {
  const unsigned paths = (check->vendor_paths | check->tries) & ActiveVendorPaths();
  const bool is_unproven = paths & check->tries;
  PetscFunctionBegin;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%-6s %5.1f s%s%s%s\n",
                        verdict->failed_ranks ? "FAILED" : "ok", seconds, paths ? "  with " : "",
                        paths ? VendorPathNames(paths) : "",
                        is_unproven ? " (never run on this vendor's GPUs by the authors)" : ""));
  if (!verdict->failed_ranks) PetscFunctionReturn(PETSC_SUCCESS);
  if (PetscGlobalSize > 1)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "    on %d of %d ranks, first on rank %d:\n",
                          verdict->failed_ranks, PetscGlobalSize, verdict->first_failed_rank));
  PetscCall(PrintIndented(verdict->fault));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "    remedy: %s\n", verdict->remedy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReportSkip(const char reason[]) {
  return PetscPrintf(PETSC_COMM_WORLD, "skipped: %s\n", reason);
}

PetscErrorCode ReportGroupLimits(void) {
  PetscFunctionBegin;
  if (ocl.counters.kernels_over_limit)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                          "\nthe driver limits some of rank 0's kernels to smaller work-groups\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}
