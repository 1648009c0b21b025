#include "plugin/report/report.h"

#include "kernels/runtime/runtime.h"
#include "plugin/report/advice.h"
#include "plugin/report/gathered_work.h"
#include "plugin/report/host_multigrid.h"
#include "plugin/report/placements.h"

#include <inttypes.h>

enum { REPORT_SIZE = 8192, MAX_HOST_LINES = 20 };

#define APPEND(text, ...)                                                                          \
  (void)snprintf((text) + strlen(text), REPORT_SIZE - strlen(text), __VA_ARGS__)

static double Megabytes(uint64_t bytes) {
  return (double)bytes / 1e6;
}

static void DescribeTransfers(char *text) {
  static const char *const names[OCL_CARGO_KINDS] = {"vectors", "matrix patterns", "matrix values",
                                                     "halos", "other"};
  for (int cargo = 0; cargo < OCL_CARGO_KINDS; cargo++) {
    const ocl_traffic up = ocl.counters.uploads[cargo], down = ocl.counters.downloads[cargo];
    APPEND(text, "    %s: %" PRIu64 " uploads (%.3f MB), %" PRIu64 " downloads (%.3f MB)\n",
           names[cargo], up.count, Megabytes(up.bytes), down.count, Megabytes(down.bytes));
  }
}

static void DescribePlacements(char *text) {
  size_t count;
  const PlacementCount *placed = PlacementCountList(&count);
  if (count) APPEND(text, "    placed:\n");
  for (size_t i = 0; i < count; i++)
    APPEND(text, "      %zu Mat and %zu Vec %s\n", placed[i].matrices, placed[i].vectors,
           placed[i].text);
}

static void DescribeGatheredWork(char *text) {
  const GatheredWork *work = GatheredWorkGet();
  if (work->solves) APPEND(text, "    gathered solves: %zu\n", work->solves);
  for (const HostStep *step = work->steps; step < work->steps + work->step_kinds; step++)
    APPEND(text, "      %s (%zu times): ran on the ranks' cores, so its vectors crossed the bus\n",
           step->name, step->count);
}

static void DescribeHostWork(char *text, ReportFacts facts) {
  size_t count;
  const HostWork *works = HostWorkList(&count);
  APPEND(text, count ? "    on the host, costliest first:\n" : "    on the host: nothing\n");
  for (size_t i = 0; i < count && i < MAX_HOST_LINES; i++)
    if (works[i].reason == HOST_MATRIX)
      APPEND(text, "      %s (%zu times): %s\n", works[i].operation, works[i].count,
             HostWorkAdvice(&works[i], facts.is_under_takeover));
    else
      APPEND(text, "      %s (%.3f s, %zu %s, %.3f MB): %s\n", works[i].operation, works[i].seconds,
             works[i].count, works[i].reason == HOST_OPEN_MATRIX ? "matrices" : "vectors",
             Megabytes(works[i].bytes), HostWorkAdvice(&works[i], facts.is_under_takeover));
}

static void AdviseOnMultigrid(char *text) {
  const double seconds = HostMultigridTakeSeconds();
  if (seconds > 0)
    APPEND(text,
           "    algebraic multigrid took %.3f s on the host; -opencl_replace_amg moves it to the "
           "device, with other iteration counts\n",
           seconds);
}

static void DescribeRank(char *text, int rank, ReportFacts facts) {
  const ocl_counters *counters = &ocl.counters;
  *text = '\0';
  if (!ocl_is_open()) {
    APPEND(text, "  rank %d: %s\n", rank,
           GatheredWorkGet()->solves ? "another rank used the device for it"
                                     : "no object used the device");
    DescribePlacements(text);
    AdviseOnMultigrid(text);
    return;
  }
  APPEND(text, "  rank %d: %s (%s, %s)\n", rank, ocl.device.name, ocl_device_kind(&ocl.device),
         ocl.device.platform_name);
  if (ocl_is_gpu(&ocl.device) && facts.ranks_per_device > 1)
    APPEND(text, "    %d ranks take turns on a GPU, which is slow\n", facts.ranks_per_device);
  APPEND(text, "    launches: %" PRIu64 ", of which reductions: %" PRIu64 "\n", counters->launches,
         counters->reductions);
  APPEND(text, "    fused: %" PRIu64 " operations in %" PRIu64 " kernels; waits: %" PRIu64 "\n",
         counters->fused_steps, counters->fused_launches, counters->waits);
  APPEND(text, "    programs: %" PRIu64 " compiled, %" PRIu64 " from the cache\n",
         counters->programs_compiled, counters->programs_cached);
  APPEND(text, "    peak device memory: %.3f MB\n", Megabytes(counters->peak_bytes_held));
  DescribeTransfers(text);
  DescribePlacements(text);
  DescribeGatheredWork(text);
  DescribeHostWork(text, facts);
  AdviseOnMultigrid(text);
}

// Plain MPI, because PETSc has taken down its viewers and communicators by now.
PetscErrorCode PluginReport(ReportFacts facts) {
  char text[REPORT_SIZE];
  MPI_Comm comm;
  int rank, size;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_dup(PETSC_COMM_WORLD, &comm));
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  DescribeRank(text, rank, facts);
  if (rank > 0) PetscCallMPI(MPI_Ssend(text, (int)strlen(text) + 1, MPI_CHAR, 0, 0, comm));
  for (int source = 0; rank == 0 && source < size; source++) {
    if (source > 0)
      PetscCallMPI(MPI_Recv(text, REPORT_SIZE, MPI_CHAR, source, 0, comm, MPI_STATUS_IGNORE));
    (void)fprintf(PETSC_STDOUT, "%s%s", source ? "" : "petsc-opencl report\n", text);
  }
  (void)fflush(PETSC_STDOUT);
  PetscCallMPI(MPI_Comm_free(&comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Other formats and files are read by programs.
PetscErrorCode PluginExplainLog(void) {
  char viewer[2] = "";
  PetscBool logs;
  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-log_view", viewer, sizeof viewer, &logs));
  if (logs && !*viewer && ocl_is_open() && !ocl.settings.synchronous && PetscGlobalRank == 0)
    (void)fputs("petsc-opencl: Vec operations and MatMult are deferred. Their launches count under "
                "OpenCLDeferred and their running under OpenCLWait, both within the event that "
                "needs a result. -opencl_synchronize times each event on its own.\n",
                PETSC_STDOUT);
  PetscFunctionReturn(PETSC_SUCCESS);
}
