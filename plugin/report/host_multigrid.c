#include "plugin/report/host_multigrid.h"

static double total;

void HostMultigridAddSeconds(double seconds) {
  total += seconds;
}

double HostMultigridTakeSeconds(void) {
  const double seconds = total;
  total = 0;
  return seconds;
}
