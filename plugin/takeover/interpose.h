// The stock types that takeover wraps, beside those of plugin/pc/. Each function follows the stock
// creator, and changes nothing for objects that stay on the host.
#ifndef PETSCOPENCL_TAKEOVER_INTERPOSE_H
#define PETSCOPENCL_TAKEOVER_INTERPOSE_H

#include "plugin/petsc/compat.h"

// Wraps the set-up and the solve of a KSP of any type.
PetscErrorCode InterposeKSP(PetscObject object);

// Lets a basic PetscSF run its VecScatter on the device.
PetscErrorCode InterposeScatter(PetscObject object);

// Keeps takeover away from the AIJ matrix inside a MATHYPRE.
PetscErrorCode InterposeHypre(PetscObject object);

// Lets PCICC apply the factor of an SBAIJ matrix on the device.
PetscErrorCode InterposeICC(PetscObject object);

// Makes PCILU shift a seqaijopencl matrix as it does a seqaij one.
PetscErrorCode InterposeILU(PetscObject object);

// Makes PCJACOBI replace the zeros of its diagonal on the device.
PetscErrorCode InterposeJacobi(PetscObject object);

#endif
