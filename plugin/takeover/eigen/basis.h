// A basis of SLEPc's type `vecs`, whose columns are separate Vecs. It orthogonalizes by VecMDot()
// and VecMAXPY(), so its work runs wherever those Vecs are. SLEPc's other types keep one array on
// the host.
//
// Checked against src/sys/classes/bv/impls/vecs/vecs.c of SLEPc 3.18 and 3.25, and run with 3.26.
#ifndef PETSCOPENCL_EIGEN_BASIS_H
#define PETSCOPENCL_EIGEN_BASIS_H

#include "plugin/takeover/eigen/library.h"

// Collective. Gives that type to a basis that has no sizes yet, with columns like the model, and
// replaces the operations that would fetch the columns' arrays. Its duplicates inherit all this.
PetscErrorCode BasisUseVecs(BV basis, Vec model);

// Whether the basis has been given to BasisUseVecs().
bool BasisUsesVecs(BV basis);

// Calls `action` on each column of such a basis, the constraints included.
PetscErrorCode BasisForEachColumn(BV basis, PetscErrorCode (*action)(Vec));

// Makes BVGetMat() hand out a matrix of column_mat.h, and no copy on the host. That holds for the
// duplicates that are made from now on, too.
void BasisLendColumns(BV basis);

#endif
