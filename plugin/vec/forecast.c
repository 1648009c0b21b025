#include "plugin/vec/forecast.h"

// A Runge-Kutta step has about half as many between two calls of its function.
enum { MOST_UPDATES_ON_HOST = 12 };

static int updates_under_way, updates_left_to_host;

void ForecastNoteUse(VecHistory *history, bool is_by_host) {
  if (updates_under_way) return;
  updates_left_to_host = is_by_host ? MOST_UPDATES_ON_HOST : 0;
  if (history->awaits_use) *history = (VecHistory){.went_to_device = !is_by_host};
}

void ForecastBeginUpdate(void) {
  updates_under_way++;
}

void ForecastEndUpdate(VecHistory *of_result) {
  if (--updates_under_way == 0 && updates_left_to_host > 0) updates_left_to_host--;
  if (of_result) of_result->awaits_use = true;
}

bool ForecastIsHost(const VecHistory *of_result) {
  return updates_left_to_host > 0 && !(of_result && of_result->went_to_device);
}
