// Adds the chosen kernel to what -mat_view ::ascii_info prints.
#include "plugin/mat/mat.h"
#include "plugin/mat/operations.h"

static PetscErrorCode MatView_AIJOpenCL(Mat A, PetscViewer viewer) {
  const MatFamily *family = MatFamilyOf(A);
  PetscViewerFormat format;
  PetscBool is_ascii;
  ocl_matrix *block;
  PetscFunctionBegin;
  PetscCall(family->stock.view(A, viewer));
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  PetscCall(PetscViewerGetFormat(viewer, &format));
  if (!is_ascii || !A->assembled || A->factortype || !MatIsOpenCL(A) || A->structure_only ||
      (format != PETSC_VIEWER_ASCII_INFO && format != PETSC_VIEWER_ASCII_INFO_DETAIL))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatStoreGetDeviceBlock(A, &block, NULL));
  PetscCallOpenCL(ocl_matrix_analyse(block));
  PetscCall(PetscViewerASCIIPrintf(viewer, "OpenCL SpMV kernel%s: %s (%s)\n",
                                   family->is_mpi ? " (on process 0)" : "",
                                   ocl_spmv_names[block->kind], block->layout.detail));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatInstallView(MatFamily *family) {
  family->ours.view = MatView_AIJOpenCL;
}
