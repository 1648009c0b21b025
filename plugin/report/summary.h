// Brings the records of all ranks together, as tallies on the first.
#ifndef PETSCOPENCL_REPORT_SUMMARY_H
#define PETSCOPENCL_REPORT_SUMMARY_H

#include "plugin/petsc/compat.h"
#include "plugin/report/tally.h"

// What the report needs to know beyond its own records.
typedef struct {
  bool is_under_takeover;
  bool has_events;       // whether PETSc's events could be followed
  bool has_host_vectors; // whether a matrix of our name has kept meeting them
  int ranks_per_device;
  const char *cache_directory; // empty for no cache
} ReportFacts;

// In a job of up to this many ranks, each has its own counters shown.
enum { MOST_RANKS_SHOWN_APART = 4 };

typedef struct {
  int ranks;
  Tally all;
  Tally of_rank[MOST_RANKS_SHOWN_APART]; // empty in a larger job
} RunSummary;

// Collective. It is called once, after the timeline has stopped. The first rank gets a summary,
// which it frees with PetscFree(), and the others get NULL.
PetscErrorCode SummaryCreate(MPI_Comm comm, ReportFacts facts, RunSummary **summary);

// A time over all the ranks, of which those that lack the row have spent none.
typedef struct {
  double mean, least, most;
  double share; // of the wall time
} Seconds;

// The time in a row of the summary whose first figure is seconds.
Seconds SummarySeconds(const RunSummary *summary, const Row *row);

// The row of the wall time, and that of one part.
const Row *SummaryWall(const RunSummary *summary);
const Row *SummaryPart(const RunSummary *summary, TimePart part);

#endif
