// Vector operations are recorded here and not launched, so that several can share a kernel.
//
// The record stands at the end of the queue: whoever is about to queue anything else, or to wait,
// calls ocl_settle() first, which launches it. All other code may therefore take a recorded step as
// queued, and steps need know nothing of vectors but the memory that they occupy.
#ifndef OCL_RECORDER_H
#define OCL_RECORDER_H

#include "kernels/fusion/step.h"

// Appends a step to the record, after launching the record if the step cannot join it. The step is
// copied, with what it points to. With fusion off, the step is launched at once.
ocl_status ocl_record(const ocl_step *step);

// Launches the record with this reduction at its end, waits, and writes the reduction's `results`.
// A reduction that was forecast costs no launch and no wait; see forecast.h.
ocl_status ocl_record_reduction(const ocl_step *step, ocl_scalar results[]);

#endif
