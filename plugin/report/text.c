#include "plugin/report/findings.h"
#include "plugin/report/formats.h"

enum { MOST_HOST_LINES = 20 };

static const double least_share_of_item = 0.005;

#define PRINT(...) (void)fprintf(file, __VA_ARGS__)

static void WriteFindings(const RunSummary *summary, FILE *file) {
  const Findings findings = FindingsOf(summary);
  const Seconds device = SummarySeconds(summary, SummaryPart(summary, PART_DEVICE));
  PRINT("  Accelerated: %.0f%% of the run's %.3f s was the device's work.\n", 100 * device.share,
        SummarySeconds(summary, SummaryWall(summary)).mean);
  PRINT("  Still to gain: at most %.3f s (%.0f%%), in solvers on the host, transfers and builds.\n",
        findings.seconds_to_gain, 100 * findings.share_to_gain);
  for (const Finding *f = findings.changes; f < findings.changes + findings.change_count; f++) {
    PRINT("  At stake, %.3f s (%.0f%%): %s%s\n", f->seconds, 100 * f->share, f->item->name,
          f->items > 1 ? ", and what goes with it" : "");
    PRINT("    Try: %s.\n", f->item->change);
  }
  for (const Finding *f = findings.no_remedy; f < findings.no_remedy + findings.no_remedy_count;
       f++)
    PRINT("  No remedy, %.3f s (%.0f%%): %s\n", f->seconds, 100 * f->share, f->item->name);
}

static void WriteTime(const RunSummary *summary, const Row *row, const char name[], FILE *file) {
  const Seconds seconds = SummarySeconds(summary, row);
  PRINT("  %10.3f %5.1f%%", seconds.mean, 100 * seconds.share);
  if (summary->ranks > 1) PRINT(" %9.3f %9.3f", seconds.least, seconds.most);
  PRINT("  %s%s%s%s\n", row->kind == ROW_ITEM ? "  " : "", name, *row->note ? ": " : "", row->note);
}

static void WriteTimes(const RunSummary *summary, FILE *file) {
  static const char *const names[TIME_PARTS] = {"device work",
                                                "transfers",
                                                "kernel builds and start-up",
                                                "solvers on the host",
                                                "the program, its callbacks and assembly",
                                                "the rest of PETSc"};
  PRINT("  %10s %6s", "seconds", "share");
  if (summary->ranks > 1) PRINT(" %9s %9s  over %d ranks", "least", "most", summary->ranks);
  PRINT("\n");
  for (TimePart part = 0; part < TIME_PARTS; part++) {
    WriteTime(summary, SummaryPart(summary, part), names[part], file);
    FOR_EACH_ROW(item, &summary->all, ROW_ITEM) {
      if (item->part == part && SummarySeconds(summary, item).share >= least_share_of_item)
        WriteTime(summary, item, item->name, file);
    }
  }
  WriteTime(summary, SummaryWall(summary), "wall time", file);
}

static double Megabytes(double bytes) {
  return bytes / 1e6;
}

static Figure Counter(const Tally *tally, const char key[]) {
  const Row *row = TallyLookUp(tally, ROW_COUNTER, key);
  return row ? row->figures[0] : (Figure){0};
}

static void WriteCounters(const Tally *tally, bool is_sum, FILE *file) {
  const Figure launches = Counter(tally, "launches"), memory = Counter(tally, "peak_device_bytes");
  PRINT("    launches: %.0f", launches.total);
  if (is_sum) PRINT(" (%.0f to %.0f a rank)", launches.least, launches.most);
  PRINT(", of which reductions: %.0f\n", Counter(tally, "reductions").total);
  PRINT("    fused: %.0f operations in %.0f kernels; waits: %.0f\n",
        Counter(tally, "fused_operations").total, Counter(tally, "fused_kernels").total,
        Counter(tally, "waits").total);
  PRINT("    programs: %.0f compiled, %.0f from the cache\n",
        Counter(tally, "programs_compiled").total, Counter(tally, "programs_from_cache").total);
  PRINT("    peak device memory: %.3f MB", Megabytes(memory.total));
  if (is_sum) PRINT(" (%.3f to %.3f a rank)", Megabytes(memory.least), Megabytes(memory.most));
  PRINT("\n");
  FOR_EACH_ROW(row, tally, ROW_TRAFFIC) {
    PRINT("    %s: %.0f uploads (%.3f MB), %.0f downloads (%.3f MB)\n", row->name,
          row->figures[0].total, Megabytes(row->figures[1].total), row->figures[2].total,
          Megabytes(row->figures[3].total));
  }
}

// All of its ranks count a parallel object or a step, so the largest count says more than the sum.
static void WriteObjects(const Tally *tally, FILE *file) {
  const double gathered_solves = Counter(tally, "gathered_solves").most;
  int placements = 0, works = 0;
  FOR_EACH_ROW(row, tally, ROW_PLACEMENT) {
    if (placements++ == 0) PRINT("    placed:\n");
    PRINT("      %.0f Mat and %.0f Vec %s\n", row->figures[0].most, row->figures[1].most,
          row->name);
  }
  if (gathered_solves > 0) PRINT("    gathered solves: %.0f\n", gathered_solves);
  FOR_EACH_ROW(row, tally, ROW_HOST_STEP) {
    PRINT("      %s (%.0f times): %s\n", row->name, row->figures[0].most, row->note);
  }
  FOR_EACH_ROW(row, tally, ROW_HOST_WORK) {
    if (works++ == 0) PRINT("    what took the device's data to the host, costliest first:\n");
    if (works > MOST_HOST_LINES) break;
    PRINT("      %s (%.3f s, %.0f times", row->name, row->figures[0].most, row->figures[1].most);
    if (row->figures[2].total > 0) PRINT(", %.3f MB", Megabytes(row->figures[2].total));
    PRINT("): %s\n", row->note);
  }
}

// The tally is that of `count` ranks, from `first` on.
static void WriteRanks(const Tally *tally, int first, int count, FILE *file) {
  if (count > 1) PRINT("  all %d ranks:\n", count);
  FOR_EACH_ROW(row, tally, ROW_DEVICE) {
    if (count > 1)
      PRINT("    %d of them: %s\n", row->ranks, row->name);
    else
      PRINT("  rank %d: %s\n", first, row->name);
  }
  FOR_EACH_ROW(row, tally, ROW_REMARK) {
    if (count > 1)
      PRINT("    %d of them: %s\n", row->ranks, row->name);
    else
      PRINT("    %s\n", row->name);
  }
  if (TallyLookUp(tally, ROW_COUNTER, "launches")) WriteCounters(tally, count > 1, file);
  WriteObjects(tally, file);
}

void SummaryWriteText(const RunSummary *summary, FILE *file) {
  PRINT("petsc-opencl report\n");
  WriteFindings(summary, file);
  WriteTimes(summary, file);
  if (summary->ranks > MOST_RANKS_SHOWN_APART)
    WriteRanks(&summary->all, 0, summary->ranks, file);
  else
    for (int rank = 0; rank < summary->ranks; rank++)
      WriteRanks(&summary->of_rank[rank], rank, 1, file);
}
