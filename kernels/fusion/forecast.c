#include "kernels/fusion/forecast.h"

#include "kernels/vector/reduction_table.h"

static bool same_reduction(const ocl_step *a, const ocl_step *b) {
  return a->row == b->row && a->length == b->length &&
         ocl_same_span(a->operands[OCL_X], b->operands[OCL_X]) &&
         ocl_same_span(a->operands[OCL_Y], b->operands[OCL_Y]);
}

static bool same_followers(const ocl_followers *a, const ocl_followers *b) {
  for (int i = 0; i < a->count && i < b->count; i++)
    if (!same_reduction(&a->steps[i], &b->steps[i])) return false;
  return a->count == b->count;
}

int ocl_forecast_open(ocl_forecast *forecast, ocl_sequences *sequences, ocl_step steps[],
                      int count) {
  ocl_plan plan;
  ocl_make_plan(steps, count, &plan);
  forecast->leader = plan.signature;
  forecast->length = steps[0].length;
  forecast->first_guess = (int)plan.results;
  forecast->seen.count = forecast->guessed.count = 0;

  const ocl_sequence *sequence = ocl_sequence_find(sequences, &plan.signature);
  const ocl_followers *known = &sequence->followers;
  if (!sequence->followers_repeat || known->buffers_freed != ocl.counters.buffers_freed)
    return count;
  for (int i = 0; i < known->count; i++, count++) {
    steps[count] = known->steps[i];
    if (!ocl_last_step_joins(steps, count + 1)) break;
    forecast->guessed.steps[forecast->guessed.count++] = known->steps[i];
  }
  return count;
}

bool ocl_forecast_admits(ocl_forecast *forecast, const ocl_step *reduction) {
  if (forecast->length != reduction->length || forecast->seen.count == OCL_MAX_FOLLOWERS)
    return false;
  forecast->seen.steps[forecast->seen.count++] = *reduction;
  return true;
}

const ocl_scalar *ocl_forecast_results(const ocl_forecast *forecast, const ocl_step *reduction) {
  const ocl_scalar *results = forecast->results + forecast->first_guess;
  for (int i = 0; i < forecast->guessed.count; i++) {
    if (same_reduction(&forecast->guessed.steps[i], reduction)) return results;
    results += ocl_reduction_rows[forecast->guessed.steps[i].row].results;
  }
  return NULL;
}

void ocl_forecast_close(ocl_forecast *forecast, ocl_sequences *sequences) {
  if (!forecast->length) return;
  ocl_sequence *sequence = ocl_sequence_find(sequences, &forecast->leader);
  sequence->followers_repeat = same_followers(&sequence->followers, &forecast->seen);
  sequence->followers = forecast->seen;
  sequence->followers.buffers_freed = ocl.counters.buffers_freed;
  forecast->length = 0;
}
