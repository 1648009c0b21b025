#include "plugin/mat/mirror.h"

#include "plugin/device.h"
#include "plugin/options.h"

#include <petsc/private/matimpl.h>

static bool HasShape(const ocl_csr *csr, const ocl_host_pattern *pattern) {
  return csr->rows == pattern->rows && csr->columns == pattern->columns &&
         csr->entries == pattern->entries;
}

PetscErrorCode MatMirrorUpdate(MatMirror *mirror, Mat block) {
  const PatternKey key = {((PetscObject)block)->id, block->nonzerostate};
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
  if (!PatternKeysMatch(mirror->pattern, key) || !HasShape(&mirror->device.csr, &pattern)) {
    mirror->pattern = (PatternKey){0};
    mirror->has_values = false;
    PetscCallOpenCL(ocl_matrix_set_pattern(&mirror->device, &pattern, plugin_options.spmv));
    mirror->pattern = key;
  }
  const uint64_t checksum = ocl_checksum(values, pattern.entries * sizeof *values);
  if (!mirror->has_values || mirror->state != ((PetscObject)block)->state) {
    PetscCallOpenCL(ocl_matrix_set_values(&mirror->device, values));
    mirror->state = ((PetscObject)block)->state;
    mirror->has_values = true;
    mirror->checksum = checksum;
  }
  PetscCheck(checksum == mirror->checksum, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "petsc-opencl: a matrix's values were written through a pointer that had been "
             "restored. Call MatSeqAIJGetArray() again, or PetscObjectStateIncrease() afterwards");
  PetscFunctionReturn(PETSC_SUCCESS);
}
