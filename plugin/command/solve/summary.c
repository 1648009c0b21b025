// What a solve did, as text and as JSON.
#include "kernels/runtime/runtime.h"
#include "plugin/command/common/json.h"
#include "plugin/command/solve/solve.h"

static double Seconds(const Outcome *outcome) {
  return outcome->set_up_seconds + outcome->solve_seconds;
}

// A solve that broke down says nothing of speed. Two that ran out of iterations do.
static bool IsComparable(const Summary *summary) {
  const KSPConvergedReason ours = summary->again.reason, stock = summary->stock.reason;
  return (ours > 0 && stock > 0) || (ours == KSP_DIVERGED_ITS && stock == KSP_DIVERGED_ITS);
}

static double SpeedUp(const Summary *summary) {
  return Seconds(&summary->stock) / Seconds(&summary->again);
}

static PetscErrorCode PrintComparison(const Summary *summary) {
  const Outcome *stock = &summary->stock, *again = &summary->again;
  PetscFunctionBegin;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "stock aij:      %s after %" PetscInt_FMT " with %s, true residual %.3e\n",
                        KSPConvergedReasons[stock->reason], stock->iterations,
                        stock->settings.pc_type, (double)stock->true_residual));
  if (IsComparable(summary))
    PetscCall(
        PetscPrintf(PETSC_COMM_WORLD,
                    "speed-up:       %.2fx (set-up and solve: %.3g s on stock aij, %.3g s with "
                    "the kernels built)\n"
                    "difference:     %.3e (|x - stock's x| / |stock's x|)\n",
                    SpeedUp(summary), Seconds(stock), Seconds(again), (double)summary->difference));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SummaryPrint(const Summary *summary) {
  const Outcome *outcome = &summary->outcome;
  char blocks[64] = "";
  PetscFunctionBegin;
  if (summary->block_size > 1)
    PetscCall(
        PetscSNPrintf(blocks, sizeof blocks, " in blocks of %" PetscInt_FMT, summary->block_size));
  PetscCall(PetscPrintf(
      PETSC_COMM_WORLD,
      "device:         %s\n"
      "matrix:         %" PetscInt_FMT " rows%s, %" PetscInt64_FMT " entries, %s, %d rank%s\n"
      "right side:     %s\n"
      "solver:         %s with %s\n"
      "reason:         %s\n"
      "iterations:     %" PetscInt_FMT "\n"
      "true residual:  %.3e (|b - Ax| / |b|)\n"
      "seconds:        %.3f to read, %.3f to set up, %.3f to solve\n",
      ocl_device_name(), summary->rows, blocks, summary->entries, outcome->settings.mat_type,
      PetscGlobalSize, PetscGlobalSize > 1 ? "s" : "",
      summary->right_side ? summary->right_side : "all ones", outcome->settings.ksp_type,
      outcome->settings.pc_type, KSPConvergedReasons[outcome->reason], outcome->iterations,
      (double)outcome->true_residual, summary->read_seconds, outcome->set_up_seconds,
      outcome->solve_seconds));
  if (summary->compares) PetscCall(PrintComparison(summary));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Ends the object.
static void WriteOutcome(FILE *file, const Outcome *outcome) {
  JsonText(file, "mat_type", outcome->settings.mat_type);
  JsonText(file, "ksp_type", outcome->settings.ksp_type);
  JsonText(file, "pc_type", outcome->settings.pc_type);
  JsonText(file, "reason", KSPConvergedReasons[outcome->reason]);
  JsonNumber(file, "iterations", (double)outcome->iterations);
  JsonNumber(file, "true_residual", outcome->true_residual);
  JsonNumber(file, "set_up_seconds", outcome->set_up_seconds);
  JsonNumber(file, "solve_seconds", outcome->solve_seconds);
  (void)fprintf(file, "\"converged\": %s}", outcome->reason > 0 ? "true" : "false");
}

PetscErrorCode SummaryWriteJson(FILE *file, const void *context) {
  const Summary *summary = context;
  if (!file) return PETSC_SUCCESS;
  (void)fputs("{", file);
  JsonText(file, "device", ocl_device_name());
  JsonNumber(file, "ranks", PetscGlobalSize);
  JsonNumber(file, "rows", (double)summary->rows);
  JsonNumber(file, "block_size", (double)summary->block_size);
  JsonNumber(file, "entries", (double)summary->entries);
  JsonNumber(file, "read_seconds", summary->read_seconds);
  if (summary->compares) {
    JsonNumber(file, "speed_up", IsComparable(summary) ? SpeedUp(summary) : NAN);
    JsonNumber(file, "difference", IsComparable(summary) ? summary->difference : NAN);
    (void)fputs("\"stock\": {", file);
    WriteOutcome(file, &summary->stock);
    (void)fputs(", ", file);
  }
  WriteOutcome(file, &summary->outcome);
  (void)fputs("\n", file);
  return PETSC_SUCCESS;
}
