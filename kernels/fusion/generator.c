#include "kernels/fusion/generator.h"

#include "kernels/runtime/mailbox.h"
#include "kernels/runtime/scratch.h"
#include "kernels/vector/elementwise_table.h"
#include "kernels/vector/reduction_table.h"
#include "kernels/vector/tiles.h"

#include <stdio.h>

extern const char fused_cl[];

#define EMIT(...) (void)fprintf(text, __VA_ARGS__)

// For the update r = a w + r and then the norm of r, the source is fused.cl after:
//
//   #define PARAMETERS , VECTOR(v0), VECTOR(v1), scalar a0
//   #define STEPS LOAD(0) LOAD(1) UPDATE(0, 1, 0, a0, ZERO, ZERO, 0, w = times(a, x) + y) STORE(0)
//     REDUCE(0, 0, NONE, times(x, conjugate(x)))

static void write_parameters(FILE *text, const ocl_signature *signature) {
  EMIT("#define PARAMETERS ");
  for (uint32_t i = 0; i < signature->vector_count; i++) EMIT(", VECTOR(v%u)", i);
  for (uint32_t i = 0; i < signature->count; i++) {
    const ocl_step_form *step = &signature->steps[i];
    for (int j = 0; j < step->scalar_count; j++) EMIT(", scalar %c%u", "abc"[j], i);
    if (step->kind == OCL_STEP_PRODUCT) EMIT(" PRODUCT_PARAMETERS");
    if (step->kind == OCL_STEP_MULTI_AXPY) EMIT(" MANY_PARAMETERS");
  }
  EMIT("\n");
}

static void write_operands(FILE *text, const ocl_step_form *step, int first, int last) {
  for (int i = first; i <= last; i++) {
    if (i > first) EMIT(", ");
    if (step->vectors[i] == OCL_NO_VECTOR)
      EMIT("NONE");
    else
      EMIT("%d", step->vectors[i]);
  }
}

static void write_update(FILE *text, const ocl_step_form *step, uint32_t place) {
  const ocl_elementwise_row *row = &ocl_elementwise_rows[step->row];
  EMIT(" UPDATE(");
  write_operands(text, step, OCL_W, OCL_Y);
  for (int j = 0; j < step->scalar_count; j++) EMIT(", %c%u", "abc"[j], place);
  for (int j = step->scalar_count; j < OCL_OPERANDS; j++) EMIT(", ZERO");
  EMIT(", %d, %s)", (row->access[OCL_X] & OCL_WRITE) != 0, row->statement);
}

static void write_change(FILE *text, const ocl_step_form *step, uint32_t place) {
  if (step->kind == OCL_STEP_UPDATE) write_update(text, step, place);
  if (step->kind == OCL_STEP_MULTI_AXPY) EMIT(" MULTI_AXPY(%d)", step->vectors[OCL_W]);
  if (step->kind != OCL_STEP_PRODUCT) return;
  EMIT(" PRODUCT(");
  write_operands(text, step, OCL_W, OCL_X);
  EMIT(")");
}

static void write_transfers(FILE *text, const char *word, uint64_t vectors) {
  for (int i = 0; vectors >> i; i++)
    if (vectors >> i & 1) EMIT(" %s(%d)", word, i);
}

static void write_reductions(FILE *text, const ocl_signature *signature) {
  unsigned result = 0;
  for (const ocl_step_form *step = signature->steps; step < signature->steps + signature->count;
       step++) {
    if (step->kind != OCL_STEP_REDUCTION) continue;
    const ocl_reduction_row *row = &ocl_reduction_rows[step->row];
    for (int j = 0; j < row->results; j++) {
      EMIT(" REDUCE(%u, ", result++);
      write_operands(text, step, OCL_X, OCL_Y);
      EMIT(", %s)", row->terms[j]);
    }
  }
}

static void write_source(FILE *text, const ocl_plan *plan) {
  const ocl_signature *signature = &plan->signature;
  if (signature->product_source) EMIT("%s", signature->product_source);
  EMIT("#define VECTORS %u\n", signature->vector_count);
  write_parameters(text, signature);
  EMIT("#define STEPS");
  write_transfers(text, "LOAD", signature->loaded);
  for (uint32_t i = 0; i < signature->count; i++) write_change(text, &signature->steps[i], i);
  write_transfers(text, "STORE", signature->stored);
  write_reductions(text, signature);
  EMIT("\n#define RESULTS %zu\n#define MAXIMA %uu\n", plan->results, plan->maxima);
}

// The caller must free() `defines`, which the kernel borrows.
static ocl_status generate(const ocl_plan *plan, char **defines, ocl_kernel *kernel) {
  size_t size = 0;
  FILE *text = open_memstream(defines, &size);
  if (!text) return OCL_OUT_OF_HOST_MEMORY();
  write_source(text, plan);
  if (fclose(text) != 0) return OCL_OUT_OF_HOST_MEMORY();
  *kernel = ocl_tiled_kernel(fused_cl, "fused", *defines);
  return OCL_OK;
}

ocl_status ocl_build_plan(const ocl_plan *plan, const ocl_built_kernel **kernel) {
  OCL_SCRATCH_ARRAY(char, defines);
  ocl_kernel source;
  OCL_TRY(generate(plan, &defines, &source));
  return ocl_kernel_within_limit(&source, kernel);
}

ocl_status ocl_prepare_plan(const ocl_plan *plan, size_t group, ocl_demand demand, uint64_t *key) {
  OCL_SCRATCH_ARRAY(char, defines);
  ocl_kernel source;
  OCL_TRY(generate(plan, &defines, &source));
  return ocl_kernel_prepare(&source, group, demand, key);
}

ocl_status ocl_build_prepared_plan(const ocl_plan *plan, size_t group,
                                   const ocl_built_kernel **kernel) {
  OCL_SCRATCH_ARRAY(char, defines);
  ocl_kernel source;
  OCL_TRY(generate(plan, &defines, &source));
  return ocl_kernel_build(&source, group, kernel);
}

// In the order of write_parameters().
typedef struct {
  size_t count;
  ocl_arg list[3 + 2 * OCL_MAX_VECTORS + OCL_MAX_STEPS * OCL_OPERANDS + OCL_PRODUCT_ARRAYS + 2 + 3 +
               OCL_MULTI_VECTORS];
  cl_double2 factors[OCL_MULTI_VECTORS];
  cl_uint offsets[OCL_MULTI_VECTORS];
} arguments;

static void add(arguments *args, ocl_arg arg) {
  args->list[args->count++] = arg;
}

static void add_span(arguments *args, ocl_span span) {
  add(args, ocl_mem(span.buffer));
  add(args, ocl_int(span.offset));
}

static void add_many(arguments *args, const ocl_many *many) {
  const size_t start = OCL_MULTI_VECTORS - many->count;
  add(args, ocl_int(start));
  add(args, ocl_bytes(args->factors, OCL_MULTI_VECTORS * ocl.scalar_bytes));
  add(args, ocl_bytes(args->offsets, sizeof args->offsets));
  for (size_t j = 0; j < OCL_MULTI_VECTORS; j++) {
    const ocl_span span = j < start ? (ocl_span){0} : many->spans[j - start];
    const ocl_scalar factor = j < start ? (ocl_scalar){0, 0} : many->factors[j - start];
    ocl_scalar_store(ocl.settings.precision, args->factors, j, factor);
    args->offsets[j] = (cl_uint)span.offset;
    add(args, ocl_mem(span.buffer));
  }
}

static void add_step(arguments *args, const ocl_step *step) {
  for (int j = 0; j < step->scalar_count; j++) add(args, ocl_value(step->scalars[j]));
  if (step->many) add_many(args, step->many);
  if (!step->product) return;
  for (int j = 0; j < OCL_PRODUCT_ARRAYS; j++) add(args, ocl_mem(step->product->arrays[j]));
  add_span(args, step->product->gathered);
}

static size_t passes_over_vectors(const ocl_plan *plan) {
  const ocl_signature *signature = &plan->signature;
  size_t passes = (size_t)__builtin_popcountll(signature->loaded) +
                  (size_t)__builtin_popcountll(signature->stored);
  if (signature->product_source) passes--; // a product has counted its own two vectors
  for (uint32_t i = 0; i < signature->count; i++)
    if (plan->steps[i].many) passes += plan->steps[i].many->count;
  return passes;
}

ocl_status ocl_run_plan(const ocl_plan *plan, const ocl_built_kernel *kernel,
                        ocl_scalar results[]) {
  const size_t length = plan->steps[0].length;
  const ocl_tiling tiling = (plan->results ? ocl_tile_for_reduction : ocl_tile_for_update)(length);
  ocl_buffer slots = {0};
  arguments args;
  if (plan->results) OCL_TRY(ocl_mailbox_expect(tiling.groups * plan->results, &slots));
  args.count = 0;
  add(&args, ocl_int(length));
  add(&args, ocl_int(tiling.run));
  add(&args, ocl_mem(slots));
  for (uint32_t i = 0; i < plan->signature.vector_count; i++) add_span(&args, plan->vectors[i]);
  for (uint32_t i = 0; i < plan->signature.count; i++) add_step(&args, &plan->steps[i]);
  OCL_TRY(ocl_launch_built(kernel, "a vector kernel", tiling.groups, args.list, args.count));
  ocl.counters.entries_streamed += length * passes_over_vectors(plan);
  return plan->results ? ocl_finish_reduction(tiling, plan->results, plan->maxima, results)
                       : OCL_OK;
}
