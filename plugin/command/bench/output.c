// The benchmark's results as a table and as JSON.
#include "plugin/command/bench/bench.h"
#include "plugin/command/common/json.h"

#include <string.h>

enum { CELL_SIZE = 128 };

#define APPEND(cell, ...)                                                                          \
  (void)snprintf((cell) + strlen(cell), CELL_SIZE - strlen(cell), __VA_ARGS__)

static bool SameRow(const Result *a, const Result *b) {
  return !strcmp(a->measure, b->measure) && !strcmp(a->subject, b->subject);
}

// `baseline` is the first contender's result, or NULL.
static void FormatCell(const Bench *bench, const Result *result, const Result *baseline,
                       char cell[CELL_SIZE]) {
  const double bandwidth = result->bytes_moved / result->seconds;
  if (result->seconds < 0.01)
    APPEND(cell, "%.1f us", result->seconds * 1e6);
  else
    APPEND(cell, "%.1f ms", result->seconds * 1e3);
  if (baseline && result != baseline) APPEND(cell, ", %.2fx", baseline->seconds / result->seconds);
  if (bandwidth > 0) APPEND(cell, ", %.0f GB/s", bandwidth / 1e9);
  if (bandwidth > 0 && bench->triad_bytes_per_second > 0)
    APPEND(cell, " (%.0f%%)", 100 * bandwidth / bench->triad_bytes_per_second);
  if (result->iterations) APPEND(cell, ", %" PetscInt_FMT " iterations", result->iterations);
  if (result->kernel) APPEND(cell, ", %s", result->kernel);
  if (result->memory_over_csr > 0) APPEND(cell, ", %.2f CSR", result->memory_over_csr);
  if (result->device_bytes > 0) APPEND(cell, ", %.0f MB a rank", result->device_bytes / 1e6);
  if (result->bytes_an_entry > 0) APPEND(cell, ", %.1f B an entry", result->bytes_an_entry);
  if (result->launches > 0)
    APPEND(cell, ", %.1f launches, %.1f waits, %.1f passes", result->launches, result->waits,
           result->passes);
  if (!result->is_correct) APPEND(cell, " WRONG");
}

static PetscErrorCode PrintRow(const Bench *bench, const Result *first, const Result *end) {
  const Result *cells[MAX_CONTENDERS] = {NULL};
  PetscFunctionBegin;
  for (const Result *result = first; result < end; result++)
    if (SameRow(result, first)) cells[result->contender] = result;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%-24s %-17s", first->measure, first->subject));
  for (int i = 0; i < bench->contender_count; i++) {
    char cell[CELL_SIZE] = "";
    if (cells[i]) FormatCell(bench, cells[i], cells[0], cell);
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, " | %-36s", cell));
  }
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "\n"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BenchPrintTable(const Bench *bench) {
  const Result *results = bench->results;
  const size_t count = bench->result_count;
  PetscFunctionBegin;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "OpenCL device: %s; ranks: %d; PETSc %d.%d.%d\n"
                        "Medians; for solvers, of an iteration unless their number is given. x: "
                        "speed over the first column's; "
                        "%%: of the triad's bandwidth; "
                        "CSR: device memory over the CSR's.\n%-42s",
                        ocl_device_name(), PetscGlobalSize, PETSC_VERSION_MAJOR,
                        PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR, ""));
  for (int i = 0; i < bench->contender_count; i++)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, " | %-36s", bench->contenders[i].name));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "\n"));
  for (const Result *row = results; row < results + count; row++) {
    const Result *earliest = results;
    while (!SameRow(earliest, row)) earliest++;
    if (earliest == row) PetscCall(PrintRow(bench, row, results + count));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void WriteResult(const Bench *bench, const Result *result, FILE *file) {
  JsonText(file, "measure", result->measure);
  JsonText(file, "subject", result->subject);
  JsonText(file, "type", bench->contenders[result->contender].name);
  if (result->kernel) JsonText(file, "kernel", result->kernel);
  if (result->memory_over_csr > 0) JsonNumber(file, "memory_over_csr", result->memory_over_csr);
  if (result->iterations) JsonNumber(file, "iterations", (double)result->iterations);
  if (result->device_bytes > 0) JsonNumber(file, "device_bytes", result->device_bytes);
  if (result->bytes_an_entry > 0) JsonNumber(file, "bytes_an_entry", result->bytes_an_entry);
  if (result->bytes_moved > 0) JsonNumber(file, "bytes_moved", result->bytes_moved);
  if (result->launches > 0) {
    JsonNumber(file, "launches", result->launches);
    JsonNumber(file, "waits", result->waits);
    JsonNumber(file, "passes", result->passes);
  }
  JsonNumber(file, "seconds", result->seconds);
  (void)fprintf(file, "\"correct\": %s}", result->is_correct ? "true" : "false");
}

PetscErrorCode BenchWriteJson(FILE *file, const void *context) {
  const Bench *bench = context;
  if (!file) return PETSC_SUCCESS;
  (void)fputs("{", file);
  JsonText(file, "device", ocl_device_name());
  (void)fprintf(file, "\"petsc\": \"%d.%d.%d\", \"ranks\": %d, \"results\": [", PETSC_VERSION_MAJOR,
                PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR, PetscGlobalSize);
  for (size_t i = 0; i < bench->result_count; i++) {
    (void)fputs(i ? ",\n  {" : "\n  {", file);
    WriteResult(bench, &bench->results[i], file);
  }
  (void)fputs("\n]}\n", file);
  return PETSC_SUCCESS;
}
