// The two forms of the report.
#ifndef PETSCOPENCL_REPORT_FORMATS_H
#define PETSCOPENCL_REPORT_FORMATS_H

#include "plugin/report/summary.h"

// For people. Every line but the first is indented, and small items are left out.
void SummaryWriteText(const RunSummary *summary, FILE *file);

// One object, with all items. docs/report.md lists its keys.
void SummaryWriteJSON(const RunSummary *summary, FILE *file);

#endif
