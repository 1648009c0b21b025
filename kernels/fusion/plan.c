#include "kernels/fusion/plan.h"

#include "kernels/vector/reduction_table.h"

enum { ARGUMENT_BYTES = 1024 }; // what every device takes

// A step that is alone keeps its operands apart, so that one kernel serves however they coincide.
static uint8_t number_of(ocl_span span, bool is_alone, ocl_plan *plan) {
  for (uint32_t i = 0; i < plan->signature.vector_count && !is_alone; i++)
    if (ocl_same_span(plan->vectors[i], span)) return (uint8_t)i;
  plan->vectors[plan->signature.vector_count] = span;
  return (uint8_t)plan->signature.vector_count++;
}

// A vector is loaded only if a step reads it before any has written it.
static void add_operands(const ocl_step *step, bool is_alone, ocl_step_form *form, ocl_plan *plan) {
  ocl_signature *signature = &plan->signature;
  const uint64_t written_before = signature->stored;
  for (int i = 0; i < OCL_OPERANDS; i++) {
    form->vectors[i] = OCL_NO_VECTOR;
    if (step->access[i] == OCL_UNUSED) continue;
    form->vectors[i] = number_of(step->operands[i], is_alone, plan);
    const uint64_t bit = UINT64_C(1) << form->vectors[i];
    if (step->access[i] & OCL_READ) signature->loaded |= bit & ~written_before;
    if (step->access[i] & OCL_WRITE) signature->stored |= bit;
  }
}

void ocl_make_plan(const ocl_step steps[], int count, ocl_plan *plan) {
  plan->signature = (ocl_signature){.count = (uint32_t)count};
  plan->steps = steps;
  plan->results = plan->maxima = 0;
  for (int i = 0; i < count; i++) {
    const ocl_step *step = &steps[i];
    ocl_step_form *form = &plan->signature.steps[i];
    *form = (ocl_step_form){.kind = step->kind,
                            .row = (uint8_t)step->row,
                            .scalar_count = (uint8_t)step->scalar_count,
                            .vectors = {0}};
    add_operands(step, count == 1, form, plan);
    if (step->product) plan->signature.product_source = step->product->source;
    if (step->kind != OCL_STEP_REDUCTION) continue;
    plan->maxima |= (uint32_t)ocl_reduction_rows[step->row].is_maximum << plan->results;
    plan->results += (size_t)ocl_reduction_rows[step->row].results;
  }
}

static bool overlap(ocl_span a, ocl_span b, size_t length) {
  return a.buffer.mem == b.buffer.mem && a.offset < b.offset + length &&
         b.offset < a.offset + length;
}

// If two spans overlap at different offsets, one work-item's entry of the first is another
// work-item's entry of the second.
static bool overlap_shifted(ocl_span a, ocl_span b, size_t length) {
  return overlap(a, b, length) && a.offset != b.offset;
}

static bool product_reads(const ocl_tiled_product *product, ocl_buffer buffer) {
  for (int i = 0; i < OCL_PRODUCT_ARRAYS; i++)
    if (product->arrays[i].mem == buffer.mem) return true;
  return product->gathered.buffer.mem == buffer.mem;
}

// Whether `other` would see a write to `span` at the wrong moment. The vectors of its `many` are
// read from memory and not from registers, so they hold what they held before the kernel.
static bool write_disturbs(ocl_span span, const ocl_step *other, bool other_is_later) {
  for (int i = 0; i < OCL_OPERANDS; i++)
    if (other->access[i] && overlap_shifted(span, other->operands[i], other->length)) return true;
  for (size_t j = 0; other->many && j < other->many->count; j++)
    if ((other_is_later ? overlap : overlap_shifted)(span, other->many->spans[j], other->length))
      return true;
  return other->product && product_reads(other->product, span.buffer);
}

static bool conflict(const ocl_step *earlier, const ocl_step *later) {
  for (int i = 0; i < OCL_OPERANDS; i++) {
    if (earlier->access[i] & OCL_WRITE && write_disturbs(earlier->operands[i], later, true))
      return true;
    if (later->access[i] & OCL_WRITE && write_disturbs(later->operands[i], earlier, false))
      return true;
  }
  return earlier->length != later->length || later->product || (earlier->many && later->many);
}

// Returns an upper bound on the size of the kernel's arguments, with room for alignment.
static size_t argument_bytes(const ocl_plan *plan) {
  enum { SPAN = 16 };
  size_t bytes = SPAN * (2 + (size_t)plan->signature.vector_count);
  for (const ocl_step *step = plan->steps; step < plan->steps + plan->signature.count; step++) {
    bytes += (size_t)step->scalar_count * ocl.scalar_bytes;
    if (step->product) bytes += sizeof(cl_mem) * OCL_PRODUCT_ARRAYS + SPAN;
    if (step->many)
      bytes += SPAN + OCL_MULTI_VECTORS * (sizeof(cl_mem) + sizeof(cl_uint) + ocl.scalar_bytes);
  }
  return bytes;
}

bool ocl_last_step_joins(const ocl_step steps[], int count) {
  ocl_plan plan;
  if (count > OCL_MAX_STEPS) return false;
  for (int i = 0; i < count - 1; i++)
    if (conflict(&steps[i], &steps[count - 1])) return false;
  ocl_make_plan(steps, count, &plan);
  return plan.signature.vector_count <= OCL_MAX_VECTORS && plan.results <= OCL_MAX_RESULTS &&
         argument_bytes(&plan) <= ARGUMENT_BYTES;
}
