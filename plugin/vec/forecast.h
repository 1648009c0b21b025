// Whether the host or the device will use the result of an update. The forecast rests on the uses
// so far, other than by updates, and depends on no clock.
#ifndef PETSCOPENCL_VEC_FORECAST_H
#define PETSCOPENCL_VEC_FORECAST_H

#include <stdbool.h>

// What is known of one Vec. All zeros is nothing.
typedef struct {
  bool awaits_use;     // it has been updated, and not used since
  bool went_to_device; // the last result that was used
} VecHistory;

// The Vec's array has been taken on the host, or it has become a kernel's operand.
void ForecastNoteUse(VecHistory *history, bool is_by_host);

// The uses between the two are an update's, wherever it runs. `of_result` may be NULL.
void ForecastBeginUpdate(void);
void ForecastEndUpdate(VecHistory *of_result);

// It is the host if that was the last to use any Vec, and the device did not use this one's last
// result. After a long run of updates it is the device, which does those faster.
bool ForecastIsHost(const VecHistory *of_result);

#endif
