// MatConvert() to and from our types. PETSc looks converters up by exact type names.
#include "plugin/mat/mat.h"
#include "plugin/mat/operations.h"
#include "plugin/petsc/mat_arrays.h"
#include "plugin/petsc/names.h"
#include "plugin/petsc/ranks.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/placement.h"

#include <string.h>

typedef PetscErrorCode Converter(Mat, MatType, MatReuse, Mat *);

enum { NAME_SIZE = 128 };

static bool AreEqual(const PetscInt a[], const PetscInt b[], size_t count) {
  return count == 0 || memcmp(a, b, count * sizeof *a) == 0;
}

static PetscErrorCode BlocksHaveOnePattern(Mat one, Mat other, bool *have) {
  MatArrays a, b;
  PetscFunctionBegin;
  PetscCall(MatPeekArrays(one, &a));
  PetscCall(MatPeekArrays(other, &b));
  *have = a.rows == b.rows && a.columns == b.columns && a.entries == b.entries &&
          AreEqual(a.row_start, b.row_start, a.rows) && AreEqual(a.column, b.column, a.entries);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool IsAssembledAIJ(Mat A) {
  return A->assembled && (MatHasOurName(A) || IsOfType(A, MATSEQAIJ " " MATMPIAIJ));
}

// Compares this rank's rows. Matrices whose arrays we cannot read count as different.
static PetscErrorCode HaveOnePattern(Mat A, Mat B, bool *have) {
  SCRATCH_ARRAY(PetscInt, ghosts_of_a);
  SCRATCH_ARRAY(PetscInt, ghosts_of_b);
  MatBlocks a, b;
  PetscFunctionBegin;
  *have = IsAssembledAIJ(A) && IsAssembledAIJ(B) && MatIsMPI(A) == MatIsMPI(B);
  if (!*have) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetBlocks(A, &a));
  PetscCall(MatGetBlocks(B, &b));
  PetscCall(BlocksHaveOnePattern(a.diagonal, b.diagonal, have));
  if (!*have || !a.off_diagonal) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(BlocksHaveOnePattern(a.off_diagonal, b.off_diagonal, have));
  PetscCall(MatCreateGhostList(A, &ghosts_of_a));
  PetscCall(MatCreateGhostList(B, &ghosts_of_b));
  *have = *have && AreEqual(ghosts_of_a, ghosts_of_b, (size_t)a.off_diagonal->cmap->n);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A conversion from a dense matrix leaves the zeros out, so new values may come in other places,
// even if there are as many as before.
static PetscErrorCode CopyInto(Mat from, Mat to) {
  bool is_same = false;
  PetscFunctionBegin;
  PetscCall(HaveOnePattern(from, to, &is_same));
  bool differs = !is_same;
  PetscCall(HoldsOnAnyRank((PetscObject)from, &differs));
  PetscCall(MatCopy(from, to, differs ? DIFFERENT_NONZERO_PATTERN : SAME_NONZERO_PATTERN));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatConvert_AIJOpenCL_AIJ(Mat A, PETSC_UNUSED MatType type, MatReuse reuse,
                                               Mat *result) {
  PetscFunctionBegin;
  if (reuse == MAT_INITIAL_MATRIX) PetscCall(MatDuplicate(A, MAT_COPY_VALUES, result));
  if (reuse == MAT_REUSE_MATRIX) {
    PetscCall(CopyInto(A, *result));
  } else {
    PetscCall(MatReturnToHost(*result));
    PetscCall(PlacementNoteConversion(*result));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// By way of the stock type, so that whatever converts to that converts to ours.
static PetscErrorCode MatConvertFrom_AIJOpenCL(Mat A, MatType type, MatReuse reuse, Mat *result) {
  MatType stock = MATAIJ;
  SCRATCH_MAT(converted);
  PetscFunctionBegin;
  if (!strcmp(type, MATSEQAIJOPENCL)) stock = MATSEQAIJ;
  if (!strcmp(type, MATMPIAIJOPENCL)) stock = MATMPIAIJ;
  if (reuse == MAT_REUSE_MATRIX) {
    PetscCall(MatConvert(A, stock, MAT_INITIAL_MATRIX, &converted));
    PetscCall(CopyInto(converted, *result));
  } else {
    PetscCall(MatConvert(A, stock, reuse, result));
    PetscCall(MatOpenCLAttach(*result, true));
    PetscCall(reuse == MAT_INPLACE_MATRIX ? PlacementNoteConversion(*result)
                                          : PlacementForget(*result));
    if (MatIsOpenCL(*result)) PetscCall(PlacementDecide(*result));
    PetscCall(MatSettleBlocks(*result));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MatInstallConversions(MatFamily *family) {
  family->ours.convertfrom = MatConvertFrom_AIJOpenCL;
}

static PetscErrorCode NameConverter(char name[NAME_SIZE], MatType from, MatType to) {
  return PetscSNPrintf(name, NAME_SIZE, "MatConvert_%s_%s_C", from, to);
}

PetscErrorCode MatComposeConversions(Mat A, bool is_present) {
  // Not the other subclasses of AIJ, whose converters would build on top of ours.
  static const MatType targets[] = {MATSEQDENSE, MATMPIDENSE, MATSEQBAIJ,   MATMPIBAIJ,
                                    MATSEQSBAIJ, MATMPISBAIJ, MATSEQSELL,   MATMPISELL,
                                    MATIS,       MATHYPRE,    MATELEMENTAL, MATSCALAPACK};
  const MatFamily *family = MatFamilyOf(A);
  char name[NAME_SIZE];
  Converter *converter = is_present ? MatConvert_AIJOpenCL_AIJ : NULL;
  PetscFunctionBegin;
  PetscCall(NameConverter(name, family->name, family->stock_name));
  PetscCall(PetscObjectComposeFunction((PetscObject)A, name, converter));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(targets); i++) {
    PetscCall(NameConverter(name, family->stock_name, targets[i]));
    PetscCall(PetscObjectQueryFunction((PetscObject)A, name, &converter));
    if (!converter) continue;
    if (!is_present) converter = NULL;
    PetscCall(NameConverter(name, family->name, targets[i]));
    PetscCall(PetscObjectComposeFunction((PetscObject)A, name, converter));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
