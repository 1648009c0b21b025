#include "plugin/mat/mirror.h"

#include "plugin/device.h"
#include "plugin/options.h"

#include <petsc/private/matimpl.h>

static PatternKey KeyOf(Mat block) {
  return (PatternKey){((PetscObject)block)->id, block->nonzerostate};
}

bool MatMirrorHasPattern(const MatMirror *mirror, Mat block, size_t entries) {
  const ocl_csr *csr = &mirror->device.csr;
  return PatternKeysMatch(mirror->pattern, KeyOf(block)) && csr->rows == (size_t)block->rmap->n &&
         csr->columns == (size_t)block->cmap->n && csr->entries == entries;
}

void MatMirrorTakePattern(MatMirror *mirror, Mat block, ocl_csr *csr) {
  ocl_matrix_take_pattern(&mirror->device, csr, plugin_options.spmv);
  mirror->pattern = KeyOf(block);
  mirror->has_values = false;
}

void MatMirrorNoteValues(MatMirror *mirror, Mat block, const PetscScalar values[]) {
  ocl_matrix_note_new_values(&mirror->device);
  mirror->state = ((PetscObject)block)->state;
  mirror->has_values = true;
  mirror->checksum = ocl_checksum(values, mirror->device.csr.entries * sizeof *values);
}

PetscErrorCode MatMirrorUpdate(MatMirror *mirror, Mat block) {
  const PetscInt *row_start, *column, rows = block->rmap->n;
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(PluginDeviceStart());
  PetscCall(MatSeqAIJGetCSRAndMemType(block, &row_start, &column, &values, NULL));
  const PetscInt no_rows = 0;
  const ocl_host_pattern pattern = {.rows = (size_t)rows,
                                    .columns = (size_t)block->cmap->n,
                                    .entries = rows ? (size_t)row_start[rows] : 0,
                                    .index_bytes = sizeof(PetscInt),
                                    .row_start = rows ? row_start : &no_rows,
                                    .column = column};
  PetscCheck(values || !pattern.entries, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The matrix has a structure only, and no values");
  if (!MatMirrorHasPattern(mirror, block, pattern.entries)) {
    mirror->pattern = (PatternKey){0};
    mirror->has_values = false;
    PetscCallOpenCL(ocl_matrix_set_pattern(&mirror->device, &pattern, plugin_options.spmv));
    mirror->pattern = KeyOf(block);
  }
  if (!mirror->has_values || mirror->state != ((PetscObject)block)->state) {
    PetscCallOpenCL(ocl_matrix_set_values(&mirror->device, values));
    MatMirrorNoteValues(mirror, block, values);
  }
  PetscCheck(ocl_checksum(values, pattern.entries * sizeof *values) == mirror->checksum,
             PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "petsc-opencl: a matrix's values were written through a pointer that had been "
             "restored. Call MatSeqAIJGetArray() again, or PetscObjectStateIncrease() afterwards");
  PetscFunctionReturn(PETSC_SUCCESS);
}
