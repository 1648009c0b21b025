// The files that hold the operations of our Mat. Each MatInstall function puts its own in the
// family's table. Each MatCompose function composes its own with a matrix, or takes them away.
#ifndef PETSCOPENCL_MAT_OPERATIONS_H
#define PETSCOPENCL_MAT_OPERATIONS_H

#include "plugin/mat/family.h"

void MatInstallMultiply(MatFamily *family);
void MatInstallSOR(MatFamily *family);
void MatInstallTranspose(MatFamily *family);
void MatInstallAXPY(MatFamily *family);
void MatInstallCOO(MatFamily *family);
void MatInstallProducts(MatFamily *family);
void MatInstallView(MatFamily *family);
void MatInstallConversions(MatFamily *family);

PetscErrorCode MatComposeConversions(Mat A, bool is_present);
PetscErrorCode MatComposeSparseProducts(Mat A, bool is_present);

// These functions stay when the matrix returns to a stock type, as its coordinates do.
PetscErrorCode MatComposeCOO(Mat A);

// Frees what MatSOR() keeps with the matrix.
PetscErrorCode MatDropRelaxation(Mat A);

#endif
