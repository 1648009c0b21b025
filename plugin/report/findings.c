#include "plugin/report/findings.h"

// These are shares of the wall time. Less is not worth a user's attention.
static const double least_share_of_change = 0.02, least_share_without_remedy = 0.1;

// Keeps the list in the order of its seconds, and drops what falls off its end.
static void Insert(Finding list[MOST_FINDINGS], int *count, Finding finding) {
  int place = *count;
  for (; place > 0 && list[place - 1].seconds < finding.seconds; place--)
    if (place < MOST_FINDINGS) list[place] = list[place - 1];
  if (place < MOST_FINDINGS) list[place] = finding;
  if (*count < MOST_FINDINGS) ++*count;
}

static void Include(const RunSummary *summary, const Row *item, Finding *finding) {
  const Seconds seconds = SummarySeconds(summary, item);
  if (!finding->item) finding->item = item;
  finding->items++;
  finding->seconds += seconds.mean;
  finding->share += seconds.share;
}

// Adds up all the items that one change would move.
static Finding StakeOf(const RunSummary *summary, const char change[]) {
  Finding stake = {0};
  FOR_EACH_ROW(item, &summary->all, ROW_ITEM) {
    if (!strcmp(item->change, change)) Include(summary, item, &stake);
  }
  return stake;
}

Findings FindingsOf(const RunSummary *summary) {
  static const TimePart parts_to_gain[] = {PART_HOST, PART_TRANSFERS, PART_BUILDS};
  Findings findings = {0};
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(parts_to_gain); i++) {
    const Seconds seconds = SummarySeconds(summary, SummaryPart(summary, parts_to_gain[i]));
    findings.seconds_to_gain += seconds.mean;
    findings.share_to_gain += seconds.share;
  }
  FOR_EACH_ROW(item, &summary->all, ROW_ITEM) {
    Finding finding = {0};
    if (*item->change) {
      finding = StakeOf(summary, item->change);
      if (finding.item == item && finding.share >= least_share_of_change)
        Insert(findings.changes, &findings.change_count, finding);
    } else if (item->part != PART_DEVICE) {
      Include(summary, item, &finding);
      if (finding.share >= least_share_without_remedy)
        Insert(findings.no_remedy, &findings.no_remedy_count, finding);
    }
  }
  return findings;
}
