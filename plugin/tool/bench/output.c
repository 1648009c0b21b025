// The benchmark's results as a table and as JSON.
#include "plugin/tool/bench/bench.h"

#include <string.h>

enum { CELL_SIZE = 128 };

#define APPEND(cell, ...)                                                                          \
  (void)snprintf((cell) + strlen(cell), CELL_SIZE - strlen(cell), __VA_ARGS__)

static const char *DeviceName(void) {
  return ocl_is_open() ? ocl.device.name : "none";
}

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
  if (result->kernel) APPEND(cell, ", %s, %.2f CSR", result->kernel, result->memory_over_csr);
  if (result->device_bytes > 0) APPEND(cell, ", %.0f MB a rank", result->device_bytes / 1e6);
  if (result->bytes_an_entry > 0) APPEND(cell, ", %.1f B an entry", result->bytes_an_entry);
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

PetscErrorCode BenchPrintTable(const Bench *bench, const Result results[], size_t count) {
  PetscFunctionBegin;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "OpenCL device: %s; ranks: %d; PETSc %d.%d.%d\n"
                        "Medians. x: speed over the first column's; %%: of the triad's bandwidth; "
                        "CSR: device memory over the CSR's.\n%-42s",
                        DeviceName(), PetscGlobalSize, PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR,
                        PETSC_VERSION_SUBMINOR, ""));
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

static void WriteMember(FILE *file, const char name[], const char text[]) {
  (void)fprintf(file, "\"%s\": \"", name);
  for (const unsigned char *c = (const unsigned char *)text; *c; c++)
    (void)fprintf(file, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
  (void)fputs("\", ", file);
}

static void WriteResult(const Bench *bench, const Result *result, FILE *file) {
  WriteMember(file, "measure", result->measure);
  WriteMember(file, "subject", result->subject);
  WriteMember(file, "type", bench->contenders[result->contender].name);
  if (result->kernel) WriteMember(file, "kernel", result->kernel);
  if (result->kernel) (void)fprintf(file, "\"memory_over_csr\": %.4g, ", result->memory_over_csr);
  if (result->device_bytes > 0)
    (void)fprintf(file, "\"device_bytes\": %.0f, ", result->device_bytes);
  if (result->bytes_an_entry > 0)
    (void)fprintf(file, "\"bytes_an_entry\": %.4g, ", result->bytes_an_entry);
  if (result->bytes_moved > 0) (void)fprintf(file, "\"bytes_moved\": %.0f, ", result->bytes_moved);
  (void)fprintf(file, "\"seconds\": %.6g, \"correct\": %s", result->seconds,
                result->is_correct ? "true" : "false");
}

PetscErrorCode BenchWriteJson(const Bench *bench, const Result results[], size_t count,
                              FILE *file) {
  PetscFunctionBegin;
  (void)fputs("{", file);
  WriteMember(file, "device", DeviceName());
  (void)fprintf(file, "\"petsc\": \"%d.%d.%d\", \"ranks\": %d, \"results\": [", PETSC_VERSION_MAJOR,
                PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR, PetscGlobalSize);
  for (size_t i = 0; i < count; i++) {
    (void)fputs(i ? ",\n  {" : "\n  {", file);
    WriteResult(bench, &results[i], file);
    (void)fputs("}", file);
  }
  (void)fputs("\n]}\n", file);
  PetscCheck(fflush(file) == 0 && !ferror(file), PETSC_COMM_SELF, PETSC_ERR_FILE_WRITE,
             "cannot write the JSON file");
  PetscFunctionReturn(PETSC_SUCCESS);
}
