#include "plugin/mat/mirror.h"

#include "kernels/sparse/tiling.h"
#include "plugin/mat/state.h"
#include "plugin/options.h"
#include "plugin/residency/device.h"

static PatternKey KeyOf(Mat block) {
  return (PatternKey){((PetscObject)block)->id, block->nonzerostate};
}

bool MatMirrorHasPattern(const MatMirror *mirror, Mat block, size_t entries) {
  const ocl_csr *csr = &mirror->device.csr;
  return PatternKeysMatch(mirror->pattern, KeyOf(block)) && csr->rows == (size_t)block->rmap->n &&
         csr->columns == (size_t)block->cmap->n && csr->entries == entries;
}

void MatMirrorTakePattern(MatMirror *mirror, Mat block, ocl_csr *csr) {
  ocl_matrix_take_pattern(&mirror->device, csr, PluginOptionsGet()->spmv);
  mirror->pattern = KeyOf(block);
  mirror->has_values = false;
}

void MatMirrorNoteValues(MatMirror *mirror, Mat block, const PetscScalar values[]) {
  ocl_matrix_note_new_values(&mirror->device);
  mirror->state = ((PetscObject)block)->state;
  mirror->has_values = true;
  mirror->checksum = ocl_checksum(values, mirror->device.csr.entries * sizeof *values);
}

// A matrix's host arrays. With BAIJ the pattern is that of the blocks.
typedef struct {
  ocl_host_pattern pattern;
  size_t size, entries; // of a block, and of the whole
  PetscScalar *values;
} HostArrays;

static PetscErrorCode GetHostArrays(Mat block, HostArrays *host) {
  static const PetscInt no_rows = 0;
  const bool is_blocked = MatFamilyLike(block, false)->is_blocked;
  const PetscInt size = is_blocked ? block->rmap->bs : 1;
  const PetscInt *row_start, *column;
  PetscInt rows = block->rmap->n;
  PetscBool done;
  PetscFunctionBegin;
  // In this form BAIJ lends its own arrays, so there is nothing to restore.
  if (is_blocked) {
    PetscCall(
        block->ops->getrowij(block, 0, PETSC_FALSE, PETSC_TRUE, &rows, &row_start, &column, &done));
    PetscCall(MatSeqBAIJGetArray(block, &host->values));
  } else {
    PetscCall(MatSeqAIJGetCSRAndMemType(block, &row_start, &column, &host->values, NULL));
  }
  host->pattern = (ocl_host_pattern){.rows = (size_t)rows,
                                     .columns = (size_t)(block->cmap->n / size),
                                     .entries = rows ? (size_t)row_start[rows] : 0,
                                     .index_bytes = sizeof(PetscInt),
                                     .row_start = rows ? row_start : &no_rows,
                                     .column = column};
  host->size = (size_t)size;
  host->entries = host->pattern.entries * host->size * host->size;
  PetscCheck(host->values || !host->entries, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The matrix has a structure only, and no values");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UploadPattern(MatMirror *mirror, Mat block, const HostArrays *host) {
  OCL_SCRATCH_CSR(given);
  OCL_SCRATCH_CSR(expanded);
  PetscFunctionBegin;
  mirror->pattern = (PatternKey){0};
  ocl_matrix_release(&mirror->device);
  PetscCallOpenCL(ocl_csr_upload_pattern(&given, &host->pattern));
  if (host->size > 1)
    PetscCallOpenCL(ocl_expand_pattern(&given, (ocl_tile){host->size, host->size}, &expanded));
  MatMirrorTakePattern(mirror, block, host->size > 1 ? &expanded : &given);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatMirrorUpdate(MatMirror *mirror, Mat block) {
  ocl_csr *csr = &mirror->device.csr;
  HostArrays host = {0};
  PetscFunctionBegin;
  PetscCall(PluginDeviceStart());
  PetscCall(GetHostArrays(block, &host));
  if (!MatMirrorHasPattern(mirror, block, host.entries))
    PetscCall(UploadPattern(mirror, block, &host));
  if (!mirror->has_values || mirror->state != ((PetscObject)block)->state) {
    PetscCallOpenCL(host.size > 1 ? ocl_upload_block_values(host.values, host.size, csr)
                                  : ocl_csr_upload_values(csr, host.values));
    MatMirrorNoteValues(mirror, block, host.values);
  }
  PetscCheck(ocl_checksum(host.values, host.entries * sizeof *host.values) == mirror->checksum,
             PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "petsc-opencl: a matrix's values were written through a pointer that had been "
             "restored. Call MatSeqAIJGetArray() again, or PetscObjectStateIncrease() afterwards");
  PetscFunctionReturn(PETSC_SUCCESS);
}
