// The twin of an eigensolver's basis. It has SLEPc's type `vecs`, whose columns are separate Vecs,
// and which orthogonalizes by VecMDot() and VecMAXPY(). So its work runs wherever those Vecs are.
// The program's basis keeps its type, as SLEPc cannot combine bases of different types.
//
// Checked against src/sys/classes/bv/impls/vecs/vecs.c of SLEPc 3.18 and 3.25, and run with 3.26.
#ifndef PETSCOPENCL_EIGEN_BASIS_H
#define PETSCOPENCL_EIGEN_BASIS_H

#include "plugin/takeover/eigen/library.h"

// Collective. Creates a twin whose columns are like the model. It has the basis's settings, its
// constraints, and its first `filled` columns. No operation of an iteration fetches the columns'
// arrays, and the twin's duplicates inherit that.
PetscErrorCode BasisCreateTwin(BV basis, Vec model, PetscInt filled, BV *twin);

// Collective. Gives the basis the twin's size and all its columns.
PetscErrorCode BasisTakeColumns(BV basis, BV twin);

// Calls `action` on each column of a twin, the constraints included.
PetscErrorCode BasisForEachColumn(BV basis, PetscErrorCode (*action)(Vec));

// Makes a twin's BVGetMat() hand out a matrix of column_mat.h, and no copy on the host. That holds
// for the duplicates that are made from now on, too.
void BasisLendColumns(BV basis);

#endif
