// Our Vec is a stock one, of the sequential or the MPI type, with other operations. This is where
// it gets them, and where stock's are kept.
#ifndef PETSCOPENCL_VEC_FAMILY_H
#define PETSCOPENCL_VEC_FAMILY_H

#include "plugin/petsc/vec_internals.h"

typedef struct {
  PetscErrorCode (*create_stock)(Vec);
  struct _VecOps stock;
} VecFamily;

// Finds stock's creators, before takeover wraps them. `install` puts our operations in a table.
PetscErrorCode VecFamiliesRegister(void (*install)(VecOps ops));

// The family of the sequential type, or else that of the MPI type.
const VecFamily *VecFamilyGet(bool is_sequential);

// The family of a Vec that is standard or ours.
const VecFamily *VecFamilyOf(Vec v);

// Follows stock's creator. The Vec then tells of arrays that are placed in it, and the first Vec of
// a family shows us stock's operations.
void VecFamilyLearn(Vec v);

// Makes a stock Vec ours, under the name that it has. Its array must be all zeros, or absent.
PetscErrorCode VecOpenCLAttach(Vec v);

// Whether a Vec of any type has our operations.
bool VecIsOpenCL(Vec v);

static inline bool VecIsStandardOrOurs(Vec v) {
  return VecIsStandard(v) || VecIsOpenCL(v);
}

#endif
