#include "kernels/fusion/recorder.h"

#include "kernels/fusion/forecast.h"
#include "kernels/fusion/generator.h"
#include "kernels/runtime/mailbox.h"
#include "kernels/vector/reduction_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct ocl_recorder {
  int count;
  ocl_step steps[OCL_MAX_STEPS + 1]; // the last is for one that may not fit
  ocl_many many;
  ocl_tiled_product product;
  ocl_sequences sequences;
  ocl_forecast forecast;
} recorder;

static ocl_status run_alone(recorder *self, const ocl_step *step, ocl_scalar results[]) {
  ocl_plan plan;
  const ocl_built_kernel *kernel;
  if (step->product) return step->product->launch_alone(step);
  ocl_make_plan(step, 1, &plan);
  OCL_TRY(ocl_sequence_kernel(&self->sequences, &plan, &kernel));
  return ocl_run_plan(&plan, kernel, results);
}

// The steps past the record's own, up to `with_guesses`, run only if they can share its kernel.
static ocl_status run(recorder *self, int with_guesses, ocl_scalar results[]) {
  ocl_plan plan;
  const ocl_built_kernel *kernel = NULL;
  ocl_make_plan(self->steps, with_guesses, &plan);
  if (with_guesses > 1) OCL_TRY(ocl_sequence_kernel(&self->sequences, &plan, &kernel));
  if (kernel) {
    ocl.counters.fused_launches++;
    ocl.counters.fused_steps += (uint64_t)with_guesses;
    return ocl_run_plan(&plan, kernel, results);
  }
  self->forecast.guessed.count = 0;
  for (int i = 0; i < self->count; i++) OCL_TRY(run_alone(self, &self->steps[i], results));
  return OCL_OK;
}

// The callers were told that these steps had been done, so no later result can be trusted.
static ocl_status fail_for_good(const recorder *self, ocl_status status) {
  char callers[OCL_MESSAGE_SIZE / 4] = "", cause[OCL_MESSAGE_SIZE];
  for (int i = 0; i < self->count; i++)
    (void)snprintf(callers + strlen(callers), sizeof callers - strlen(callers), "%s%s",
                   i ? ", " : "", self->steps[i].caller);
  (void)snprintf(cause, sizeof cause, "%s", ocl_message());
  return ocl_fail_for_good(OCL_FAIL(status, "in the deferred %s: %s", callers, cause));
}

static ocl_status settle(void);

static ocl_status flush(recorder *self, int with_guesses, ocl_scalar results[]) {
  const bool was_deferred = self->steps[0].kind != OCL_STEP_REDUCTION && ocl.settings.fusion;
  ocl.settle = NULL;
  if (was_deferred) ocl_begin(OCL_ACTIVITY_DEFERRED);
  ocl_status status = run(self, with_guesses, results);
  if (was_deferred) status = ocl_end(OCL_ACTIVITY_DEFERRED, status);
  ocl.settle = settle;
  if (status != OCL_OK && was_deferred) status = fail_for_good(self, status);
  if (status != OCL_OK) self->forecast.guessed.count = 0;
  self->count = 0;
  return status;
}

static ocl_status settle(void) {
  recorder *self = ocl.recorder;
  ocl_forecast_close(&self->forecast, &self->sequences);
  return self->count ? flush(self, self->count, NULL) : OCL_OK;
}

// A flush must allocate nothing: the pool might make room by freeing a buffer that a step uses.
static ocl_status create(void) {
  OCL_TRY(ocl_mailbox_open());
  ocl.recorder = calloc(1, sizeof *ocl.recorder);
  return ocl.recorder ? OCL_OK : OCL_OUT_OF_HOST_MEMORY();
}

static ocl_status get_recorder(recorder **self) {
  if (!ocl.recorder) OCL_TRY(create());
  *self = ocl.recorder;
  if (ocl.failure != OCL_OK || ocl_is_forked_child()) return ocl_settle();
  ocl.settle = settle;
  return OCL_OK;
}

static ocl_status append(recorder *self, const ocl_step *step) {
  self->steps[self->count] = *step;
  if (!self->count || !ocl_last_step_joins(self->steps, self->count + 1)) OCL_TRY(settle());
  ocl_step *copy = &self->steps[self->count++];
  *copy = *step;
  if (step->many) copy->many = memcpy(&self->many, step->many, sizeof self->many);
  if (step->product) copy->product = memcpy(&self->product, step->product, sizeof self->product);
  return OCL_OK;
}

ocl_status ocl_record(const ocl_step *step) {
  recorder *self;
  if (step->length == 0) return OCL_OK;
  OCL_TRY(get_recorder(&self));
  OCL_TRY(append(self, step));
  return ocl.settings.fusion == OCL_FUSION_OFF ? settle() : OCL_OK;
}

// Runs the first of several consecutive reductions, together with the forecast of those that
// follow.
static ocl_status lead(recorder *self, const ocl_step *step, const ocl_scalar **results) {
  ocl_forecast *forecast = &self->forecast;
  OCL_TRY(append(self, step));
  const int with_guesses =
      ocl.settings.fusion == OCL_FUSION_OFF
          ? self->count
          : ocl_forecast_open(forecast, &self->sequences, self->steps, self->count);
  *results = forecast->results;
  return flush(self, with_guesses, forecast->results);
}

static ocl_status follow_unforeseen(recorder *self, const ocl_step *step, ocl_scalar results[]) {
  ocl.settle = NULL; // it writes no vector, so the forecast stays open
  const ocl_status status = run_alone(self, step, results);
  ocl.settle = settle;
  return status;
}

ocl_status ocl_record_reduction(const ocl_step *step, ocl_scalar results[]) {
  const size_t bytes = (size_t)ocl_reduction_rows[step->row].results * sizeof *results;
  const ocl_scalar *found = NULL;
  recorder *self;
  memset(results, 0, bytes);
  if (step->length == 0) return OCL_OK;
  OCL_TRY(get_recorder(&self));
  if (ocl_forecast_admits(&self->forecast, step))
    found = ocl_forecast_results(&self->forecast, step);
  else
    OCL_TRY(lead(self, step, &found));
  if (!found) return follow_unforeseen(self, step, results);
  memcpy(results, found, bytes);
  return OCL_OK;
}
