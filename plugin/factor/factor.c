#include "plugin/factor/factor.h"

#include "plugin/factor/dense.h"
#include "plugin/factor/sparse.h"
#include "plugin/mat/mat.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/placement.h"

#include <petsc/private/matimpl.h>

typedef PetscErrorCode FactorCreator(Mat, MatFactorType, Mat *);

static FactorCreator *create_aij, *create_baij, *create_dense;

static PetscErrorCode GetSolverType(PETSC_UNUSED Mat F, MatSolverType *type) {
  *type = MATSOLVEROPENCL;
  return PETSC_SUCCESS;
}

static PetscErrorCode TakeOurName(Mat F) {
  PetscFunctionBegin;
  PetscCall(PetscFree(F->solvertype));
  PetscCall(PetscStrallocpy(MATSOLVEROPENCL, (char **)&F->solvertype));
  PetscCall(PetscObjectComposeFunction((PetscObject)F, "MatFactorGetSolverType_C", GetSolverType));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetFactor_SeqAIJOpenCL(Mat A, MatFactorType type, Mat *F) {
  PetscFunctionBegin;
  PetscCall(create_aij(A, type, F));
  PetscCall(TakeOurName(*F));
  PetscCall(SparseFactorAttach(*F));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetFactor_SeqDenseOpenCL(Mat A, MatFactorType type, Mat *F) {
  PetscFunctionBegin;
  PetscCall(create_dense(A, type, F));
  PetscCall(TakeOurName(*F));
  PetscCall(DenseFactorAttach(*F));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetFactor_MPIDenseOpenCL(Mat A, PETSC_UNUSED MatFactorType type,
                                                  PETSC_UNUSED Mat *F) {
  SETERRQ(PetscObjectComm((PetscObject)A), PETSC_ERR_SUP,
          "petsc-opencl: dense LU is for one rank. Run on one, or use -pc_type redundant");
}

// Under takeover, PETSc's own package keeps its name and works on the device. For a named type it
// is the way to stay on the host.
static PetscErrorCode TakeOver(FactorCreator *create, Mat A, MatFactorType type, Mat *F) {
  bool belongs = false;
  PetscFunctionBegin;
  PetscCall(create(A, type, F));
  if (PlacementTakesOver() && !MatHasOurName(A)) PetscCall(MatBelongsOnDevice(A, &belongs));
  if (belongs) PetscCall(SparseFactorAttach(*F));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetFactor_SeqAIJ_TakenOver(Mat A, MatFactorType type, Mat *F) {
  return TakeOver(create_aij, A, type, F);
}

static PetscErrorCode MatGetFactor_SeqBAIJ_TakenOver(Mat A, MatFactorType type, Mat *F) {
  return TakeOver(create_baij, A, type, F);
}

static PetscErrorCode FindStock(MatType type, FactorCreator **create) {
  return MatSolverTypeGet(MATSOLVERPETSC, type, MAT_FACTOR_LU, NULL, NULL, create);
}

// The package that has a matrix's exact type name is its default.
PetscErrorCode FactorsRegister(void) {
  static const MatFactorType types[] = {MAT_FACTOR_LU, MAT_FACTOR_ILU, MAT_FACTOR_CHOLESKY,
                                        MAT_FACTOR_ICC};
  PetscFunctionBegin;
  PetscCall(MatInitializePackage());
  PetscCall(FindStock(MATSEQAIJ, &create_aij));
  PetscCall(FindStock(MATSEQBAIJ, &create_baij));
  PetscCall(FindStock(MATSEQDENSE, &create_dense));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(types); i++) {
    PetscCall(
        MatSolverTypeRegister(MATSOLVERPETSC, MATSEQAIJ, types[i], MatGetFactor_SeqAIJ_TakenOver));
    PetscCall(MatSolverTypeRegister(MATSOLVEROPENCL, MATSEQAIJOPENCL, types[i],
                                    MatGetFactor_SeqAIJOpenCL));
    PetscCall(
        MatSolverTypeRegister(MATSOLVEROPENCL, MATSEQAIJ, types[i], MatGetFactor_SeqAIJOpenCL));
  }
  PetscCall(MatSolverTypeRegister(MATSOLVERPETSC, MATSEQBAIJ, MAT_FACTOR_ILU,
                                  MatGetFactor_SeqBAIJ_TakenOver));
  PetscCall(MatSolverTypeRegister(MATSOLVEROPENCL, MATSEQDENSEOPENCL, MAT_FACTOR_LU,
                                  MatGetFactor_SeqDenseOpenCL));
  PetscCall(MatSolverTypeRegister(MATSOLVEROPENCL, MATSEQDENSEOPENCL, MAT_FACTOR_ILU,
                                  MatGetFactor_SeqDenseOpenCL));
  PetscCall(MatSolverTypeRegister(MATSOLVEROPENCL, MATMPIDENSEOPENCL, MAT_FACTOR_LU,
                                  MatGetFactor_MPIDenseOpenCL));
  PetscFunctionReturn(PETSC_SUCCESS);
}
