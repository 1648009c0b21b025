#include "plugin/report/summary.h"

#include "plugin/report/activities.h"
#include "plugin/report/advice.h"
#include "plugin/report/gathered_work.h"
#include "plugin/report/placements.h"
#include "plugin/report/timeline.h"

#include <unistd.h>

// The figures that are left out are zero.
typedef double Figures[ROW_FIGURES];

static void Add(Tally *tally, RowKind kind, const char name[], const char note[],
                const Figures figures) {
  Row model = {.kind = kind};
  (void)PetscStrncpy(model.name, name, sizeof model.name);
  (void)PetscStrncpy(model.note, note, sizeof model.note);
  Row *row = TallyFind(tally, &model);
  for (int i = 0; row && i < ROW_FIGURES; i++) row->figures[i].total += figures[i];
}

static void Advise(Row *item, const char change[]) {
  (void)snprintf(item->change, sizeof item->change, "%s", change);
}

// These depend on how the whole run went.
static void AdviseOnCommonItems(ReportFacts facts) {
  const CommonItems *items = TimelineCommonItems();
  if (*facts.cache_directory && access(facts.cache_directory, W_OK) == 0)
    Advise(items->compiling, "run it again: the kernels are in the cache now");
  else
    Advise(
        items->compiling,
        "-opencl_cache_dir with a folder that you can write: keeps the kernels for the next run");
  if (!facts.is_under_takeover && facts.has_host_vectors)
    Advise(items->stock_vectors,
           "-vec_type opencl, or with a DM -dm_vec_type opencl: keeps the vectors on the device");
}

// The wall time and the parts come first, so that they always find room, and in this order.
static void AddTimes(Tally *tally) {
  static const char *const keys[TIME_PARTS] = {"device", "transfers", "builds",
                                               "host",   "program",   "rest"};
  Add(tally, ROW_WALL, "wall", "", (Figures){TimelineWallSeconds()});
  for (int part = 0; part < TIME_PARTS; part++) Add(tally, ROW_PART, keys[part], "", (Figures){0});
  FOR_EACH_ROW(item, TimelineItems(), ROW_ITEM) {
    if (item->figures[0].total <= 0) continue;
    tally->rows[1 + item->part].figures[0].total += item->figures[0].total;
    tally->rows[tally->count++] = *item;
  }
}

static void AddCounters(Tally *tally) {
  static const char *const cargoes[OCL_CARGO_KINDS] = {"vectors", "matrix patterns",
                                                       "matrix values", "halos", "other"};
  const ocl_counters *counters = &ocl.counters;
  const struct {
    const char *key;
    uint64_t count;
  } counts[] = {{"launches", counters->launches},
                {"reductions", counters->reductions},
                {"fused_operations", counters->fused_steps},
                {"fused_kernels", counters->fused_launches},
                {"waits", counters->waits},
                {"programs_compiled", counters->programs_compiled},
                {"programs_from_cache", counters->programs_cached},
                {"peak_device_bytes", counters->peak_bytes_held},
                {"gathered_solves", GatheredWorkGet()->solves}};
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(counts); i++)
    Add(tally, ROW_COUNTER, counts[i].key, "", (Figures){(double)counts[i].count});
  for (int cargo = 0; cargo < OCL_CARGO_KINDS; cargo++) {
    const ocl_traffic up = counters->uploads[cargo], down = counters->downloads[cargo];
    Add(tally, ROW_TRAFFIC, cargoes[cargo], "",
        (Figures){(double)up.count, (double)up.bytes, (double)down.count, (double)down.bytes});
  }
}

static void AddHostWork(Tally *tally, ReportFacts facts) {
  const GatheredWork *gathered = GatheredWorkGet();
  size_t count;
  const HostWork *works = HostWorkList(&count);
  for (const HostStep *step = gathered->steps; step < gathered->steps + gathered->step_kinds;
       step++)
    Add(tally, ROW_HOST_STEP, step->name, "ran on the ranks' cores, so its vectors crossed the bus",
        (Figures){(double)step->count});
  for (const HostWork *work = works; work < works + count; work++)
    Add(tally, ROW_HOST_WORK, work->operation, HostWorkAdvice(work, facts.is_under_takeover),
        (Figures){work->seconds, (double)work->count, (double)work->bytes});
}

static void AddDevice(Tally *tally, ReportFacts facts) {
  char text[ROW_TEXT_SIZE];
  if (!ocl_is_open()) {
    Add(tally, ROW_DEVICE,
        GatheredWorkGet()->solves ? "another rank used the device for it"
                                  : "no object used the device",
        "", (Figures){0});
    return;
  }
  (void)snprintf(text, sizeof text, "%.140s (%.12s, %.90s)", ocl.device.name,
                 ocl_device_kind(&ocl.device), ocl.device.platform_name);
  Add(tally, ROW_DEVICE, text, "", (Figures){0});
  (void)snprintf(text, sizeof text, "%d ranks take turns on a GPU, which is slow",
                 facts.ranks_per_device);
  if (ocl_is_gpu(&ocl.device) && facts.ranks_per_device > 1)
    Add(tally, ROW_REMARK, text, "", (Figures){0});
  AddCounters(tally);
  AddHostWork(tally, facts);
}

static void DescribeRank(Tally *tally, ReportFacts facts) {
  size_t count;
  const PlacementCount *placed = PlacementCountList(&count);
  AdviseOnCommonItems(facts);
  AddTimes(tally);
  if (!facts.has_events)
    Add(tally, ROW_REMARK,
        "PETSc's log events could not be followed, so the solvers' time on the host counts as the "
        "program's",
        "", (Figures){0});
  AddDevice(tally, facts);
  for (size_t i = 0; i < count; i++)
    Add(tally, ROW_PLACEMENT, placed[i].text, "",
        (Figures){(double)placed[i].matrices, (double)placed[i].vectors});
}

// The first rank holds one other's tally at a time, however many there are.
static PetscErrorCode Collect(MPI_Comm comm, Tally *tally, RunSummary *summary) {
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &summary->ranks));
  for (int rank = 0; rank < summary->ranks; rank++) {
    if (rank > 0)
      PetscCallMPI(MPI_Recv(tally, sizeof *tally, MPI_BYTE, rank, 0, comm, MPI_STATUS_IGNORE));
    TallyMerge(&summary->all, tally);
    if (summary->ranks > MOST_RANKS_SHOWN_APART) continue;
    TallyMerge(&summary->of_rank[rank], tally);
    TallySort(&summary->of_rank[rank]);
  }
  TallySort(&summary->all);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SummaryCreate(MPI_Comm comm, ReportFacts facts, RunSummary **summary) {
  SCRATCH_ARRAY(Tally, own);
  SCRATCH_ARRAY(RunSummary, made);
  int rank;
  PetscFunctionBegin;
  PetscCall(ActivitiesExplainWaits(comm));
  PetscCall(PetscNew(&own));
  DescribeRank(own, facts);
  const int bytes = (int)(offsetof(Tally, rows) + own->count * sizeof(Row));
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  if (rank > 0) PetscCallMPI(MPI_Ssend(own, bytes, MPI_BYTE, 0, 0, comm));
  if (rank == 0) PetscCall(PetscNew(&made));
  if (rank == 0) PetscCall(Collect(comm, own, made));
  *summary = made;
  made = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Row *SummaryWall(const RunSummary *summary) {
  return summary->all.rows;
}

const Row *SummaryPart(const RunSummary *summary, TimePart part) {
  return &summary->all.rows[1 + part];
}

Seconds SummarySeconds(const RunSummary *summary, const Row *row) {
  const Figure figure = row->figures[0];
  const double wall = SummaryWall(summary)->figures[0].total;
  return (Seconds){.mean = figure.total / summary->ranks,
                   .least = row->ranks < summary->ranks ? 0 : figure.least,
                   .most = figure.most,
                   .share = wall > 0 ? figure.total / wall : 0};
}
