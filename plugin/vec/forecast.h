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

// Notes that the Vec's array has been taken on the host, or that it has become a kernel's operand.
void ForecastNoteUse(VecHistory *history, bool is_by_host);

// Begins an update. The uses until its end are its own, wherever it runs, and are not noted.
void ForecastBeginUpdate(void);

// Ends the update, whose result then awaits its next use. `of_result` may be NULL.
void ForecastEndUpdate(VecHistory *of_result);

// Returns whether the host is likely to use the result of the next update. It is if the host was
// the last to use any Vec, and the device did not use this one's last result. After a long run of
// updates the answer is no, since the device does those faster. `of_result` may be NULL.
bool ForecastIsHost(const VecHistory *of_result);

#endif
