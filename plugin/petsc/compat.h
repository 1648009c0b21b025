// Every test of PETSc's version. The comment on a condition says what holds where it is true.
#ifndef PETSCOPENCL_COMPAT_H
#define PETSCOPENCL_COMPAT_H

#include "mpi/error.h"

#if PETSC_VERSION_LT(3, 18, 0)
#error "petsc-opencl needs PETSc 3.18 or later"
#endif
#if !defined(PETSC_USE_REAL_DOUBLE) && !defined(PETSC_USE_REAL_SINGLE)
#error "petsc-opencl needs a PETSc in single or double precision"
#endif

// VecSetType() carries the values over to the new type.
#define COMPAT_SET_TYPE_KEEPS_VALUES PETSC_VERSION_GE(3, 20, 0)

// Time steppers ask the Vec for their error norms.
#define COMPAT_HAS_ERROR_NORM_OP PETSC_VERSION_GE(3, 20, 0)

// Logging goes through a table of handlers, where older versions have a pointer for each hook.
#define COMPAT_HAS_LOG_HANDLERS PETSC_VERSION_GE(3, 20, 0)

// The KSP itself holds the orthogonalization routine, which older versions keep inside GMRES.
#define COMPAT_KSP_HOLDS_ORTHOGONALIZATION PETSC_VERSION_GE(3, 26, 0)

// A PC calls the program back after its set-up, where older versions do so before a solve.
#define COMPAT_PC_HAS_POST_SET_UP PETSC_VERSION_GE(3, 24, 0)

// A Mat has an operation for the 1-norms of its rows, which Jacobi may use.
#define COMPAT_HAS_ROW_SUM_ABS PETSC_VERSION_GE(3, 21, 0)

// KSPCHEBYSHEV has polynomials of several kinds, and tells which it uses. Version 3.19 does not
// tell.
#define COMPAT_HAS_CHEBYSHEV_KINDS PETSC_VERSION_GE(3, 19, 0)
#define COMPAT_TELLS_CHEBYSHEV_KIND PETSC_VERSION_GE(3, 20, 0)

// The versions whose functions for bounds were compared with those of plugin/vec/bounds/.
#define COMPAT_KNOWS_BOUNDS PETSC_VERSION_LT(3, 27, 0)

// TAO exports the functions that find its active sets.
#define COMPAT_EXPORTS_TAO_BOUNDS PETSC_VERSION_GE(3, 20, 0)

// The line search of a variational inequality has a dot product over the inactive set.
#define COMPAT_HAS_INACTIVE_DOT PETSC_VERSION_GE(3, 23, 0)

// MatCreateDenseFromVecType() exists, and later the limited-memory methods use it for their
// history.
#define COMPAT_HAS_DENSE_FOR_VEC_TYPE PETSC_VERSION_GE(3, 20, 0)
#define COMPAT_LMVM_HAS_DENSE_HISTORY PETSC_VERSION_GE(3, 24, 0)

// The object state that a PC's matrix had at its latest set-up.
#if PETSC_VERSION_GE(3, 26, 0)
#define COMPAT_STATE_AT_SET_UP(pc) ((pc)->matstate.state)
#else
#define COMPAT_STATE_AT_SET_UP(pc) ((pc)->matstate)
#endif

// Whether KSPSetDiagonalScale() is in force. Version 3.26 does not have it.
#if PETSC_VERSION_GE(3, 26, 0)
#define COMPAT_KSP_SCALES(ksp) false
#else
#define COMPAT_KSP_SCALES(ksp) ((ksp)->dscale)
#endif

// By how much PCFIELDSPLIT indents the first field's solver while it solves with the complement.
#define COMPAT_SCHUR_INDENT (PETSC_VERSION_GE(3, 22, 0) ? 1 : 0)

// What VecPointwiseDivide() makes of 0 / 0.
#define COMPAT_ZERO_OVER_ZERO (PETSC_VERSION_GE(3, 26, 0) ? 1 : 0)

// Declares `name` as the destructor of a PetscContainer, which calls `destroy` on its pointer.
#if PETSC_VERSION_GE(3, 25, 0)
typedef PetscErrorCode CompatDestructor(void *);
#define COMPAT_DESTRUCTOR(name, destroy)                                                           \
  static PetscErrorCode name(void *address) {                                                      \
    return destroy(*(void **)address);                                                             \
  }
#elif PETSC_VERSION_GE(3, 23, 0)
typedef PetscErrorCode CompatDestructor(void **);
#define COMPAT_DESTRUCTOR(name, destroy)                                                           \
  static PetscErrorCode name(void **address) {                                                     \
    return destroy(*address);                                                                      \
  }
#else
typedef PetscErrorCode CompatDestructor(void *);
#define COMPAT_DESTRUCTOR(name, destroy)                                                           \
  static PetscErrorCode name(void *pointer) {                                                      \
    return destroy(pointer);                                                                       \
  }
#define PetscContainerSetCtxDestroy PetscContainerSetUserDestroy
#endif

// The same for the data of a MatProduct.
#if PETSC_VERSION_GE(3, 25, 0)
#define COMPAT_PRODUCT_DESTRUCTOR COMPAT_DESTRUCTOR
#else
#define COMPAT_PRODUCT_DESTRUCTOR(name, destroy)                                                   \
  static PetscErrorCode name(void *pointer) {                                                      \
    return destroy(pointer);                                                                       \
  }
#endif

// What MatShellSetOperation() takes.
#if PETSC_VERSION_GE(3, 24, 0)
#define COMPAT_SHELL_OPERATION(function) ((PetscErrorCodeFn *)(void (*)(void))(function))
#else
#define COMPAT_SHELL_OPERATION(function) ((void (*)(void))(function))
#endif

// What an operation that reads options is given.
#if PETSC_VERSION_GE(3, 23, 0)
typedef PetscOptionItems CompatOptionItems;
#else
typedef PetscOptionItems *CompatOptionItems;
#endif

#endif
