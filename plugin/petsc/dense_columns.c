#include "plugin/petsc/dense_columns.h"

#include "plugin/petsc/composed_hooks.h"

typedef PetscErrorCode ColumnGetter(Mat A, PetscInt column, Vec *v);

static struct {
  ColumnGetter *get, *get_to_read, *get_to_write;
} stock[2]; // of the sequential type, and of the MPI one

static PetscErrorCode GetAsStandard(ColumnGetter *get, Mat A, PetscInt column, Vec *v) {
  static char standard[] = VECSTANDARD;
  char *const own_type = (char *)A->defaultvectype;
  A->defaultvectype = standard;
  const PetscErrorCode outcome = get(A, column, v);
  A->defaultvectype = own_type;
  return outcome;
}

static PetscErrorCode MatDenseGetColumnVec_Standard(Mat A, PetscInt column, Vec *v) {
  return GetAsStandard(stock[MatIsMPI(A)].get, A, column, v);
}

static PetscErrorCode MatDenseGetColumnVecRead_Standard(Mat A, PetscInt column, Vec *v) {
  return GetAsStandard(stock[MatIsMPI(A)].get_to_read, A, column, v);
}

static PetscErrorCode MatDenseGetColumnVecWrite_Standard(Mat A, PetscInt column, Vec *v) {
  return GetAsStandard(stock[MatIsMPI(A)].get_to_write, A, column, v);
}

PetscErrorCode MatDenseUseStockColumns(Mat A) {
  const bool is_mpi = MatIsMPI(A);
  const ComposedHook hooks[] = {
      COMPOSED_HOOK("MatDenseGetColumnVec_C", MatDenseGetColumnVec_Standard, stock[is_mpi].get),
      COMPOSED_HOOK("MatDenseGetColumnVecRead_C", MatDenseGetColumnVecRead_Standard,
                    stock[is_mpi].get_to_read),
      COMPOSED_HOOK("MatDenseGetColumnVecWrite_C", MatDenseGetColumnVecWrite_Standard,
                    stock[is_mpi].get_to_write)};
  return ComposeHooks((PetscObject)A, PETSC_STATIC_ARRAY_LENGTH(hooks), hooks);
}
