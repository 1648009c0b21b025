#include "plugin/dense/for_vec_type.h"

#include "plugin/petsc/compat.h"
#include "plugin/petsc/names.h"
#include "plugin/petsc/redirect.h"
#include "plugin/petscopencl.h"

#if COMPAT_HAS_DENSE_FOR_VEC_TYPE
// The matrix is not a denseopencl one, because those methods read ranges of its columns by
// functions that we do not guard.
static PetscErrorCode MatCreateDenseFromVecType_OpenCL(MPI_Comm comm, VecType type, PetscInt rows,
                                                       PetscInt columns, PetscInt all_rows,
                                                       PetscInt all_columns, PetscInt leading,
                                                       PetscScalar *array, Mat *A) {
  const bool is_ours = IsAmong(type, VECOPENCL " " VECSEQOPENCL " " VECMPIOPENCL);
  return MatCreateDenseFromVecType(comm, is_ours ? VECSTANDARD : type, rows, columns, all_rows,
                                   all_columns, leading, array, A);
}
#endif

void DenseAcceptOurVecTypes(void) {
#if COMPAT_HAS_DENSE_FOR_VEC_TYPE
  static const Redirection redirection = REDIRECTION(MatCreateDenseFromVecType);
  (void)RedirectPetscsCalls(1, &redirection);
#endif
}
