// The few facts with which the report opens.
#ifndef PETSCOPENCL_REPORT_FINDINGS_H
#define PETSCOPENCL_REPORT_FINDINGS_H

#include "plugin/report/summary.h"

enum { MOST_FINDINGS = 3 };

// The seconds are the ranks' mean.
typedef struct {
  const Row *item; // the largest of those that it is about
  int items;
  double seconds, share;
} Finding;

// It points into the summary.
typedef struct {
  // The solvers' time on the host, the transfers and the builds, which is all that any option of
  // the plugin's could save.
  double seconds_to_gain, share_to_gain;
  int change_count, no_remedy_count;
  Finding changes[MOST_FINDINGS];   // with the most at stake first
  Finding no_remedy[MOST_FINDINGS]; // large items for which we know no change, the largest first
} Findings;

// Picks the findings. Not collective.
Findings FindingsOf(const RunSummary *summary);

#endif
