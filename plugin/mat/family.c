#include "plugin/mat/family.h"

#include "plugin/petsc/baij_products.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/mat_store.h"
#include "plugin/residency/mat_watch.h"

#include <string.h>

static MatFamily families[][2] = {
    [MAT_FORMAT_AIJ] = {{.stock_name = MATSEQAIJ, .name = MATSEQAIJOPENCL},
                        {.stock_name = MATMPIAIJ, .name = MATMPIAIJOPENCL, .is_mpi = true}},
    [MAT_FORMAT_BAIJ] = {
        {.stock_name = MATSEQBAIJ, .name = MATSEQBAIJ, .is_blocked = true},
        {.stock_name = MATMPIBAIJ, .name = MATMPIBAIJ, .is_mpi = true, .is_blocked = true}}};

static MatAdditions additions;

PetscErrorCode MatFamiliesRegister(MatAdditions given) {
  PetscFunctionBegin;
  additions = given;
  for (size_t format = 0; format < PETSC_STATIC_ARRAY_LENGTH(families); format++)
    for (MatFamily *family = families[format]; family < families[format] + 2; family++)
      PetscCall(PetscFunctionListFind(MatList, family->stock_name, &family->create_stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const MatFamily *MatFamilyGet(MatFormat format, bool is_mpi) {
  return &families[format][is_mpi];
}

static MatFamily *FamilyOf(Mat A) {
  return &families[MatFormatOf(A) == MAT_FORMAT_BAIJ ? MAT_FORMAT_BAIJ : MAT_FORMAT_AIJ]
                  [MatIsMPI(A)];
}

const MatFamily *MatFamilyOf(Mat A) {
  return FamilyOf(A);
}

static bool IsNamed(Mat A, MatType name) {
  return ((PetscObject)A)->type_name && !strcmp(((PetscObject)A)->type_name, name);
}

bool MatHasOurName(Mat A) {
  return IsNamed(A, MATSEQAIJOPENCL) || IsNamed(A, MATMPIAIJOPENCL);
}

bool MatIsOpenCL(Mat A) {
  if (!A->ops->multadd) return false;
  const MatFamily *family = FamilyOf(A);
  return A->ops->multadd == family->ours.multadd &&
         (IsNamed(A, family->name) || IsNamed(A, family->stock_name));
}

// An operation that the program has set for itself stays.
#define SWITCH(operation)                                                                          \
  if (ops->operation == from->operation) ops->operation = to->operation

// Under a stock name PETSc finds its own way to view and convert, so takeover leaves those two.
static void SwitchOperations(MatOps ops, const struct _MatOps *from, const struct _MatOps *to,
                             bool is_named) {
  SWITCH(destroy);
  SWITCH(mult);
  SWITCH(multadd);
  SWITCH(multtranspose);
  SWITCH(multtransposeadd);
  SWITCH(multhermitiantranspose);
  SWITCH(multhermitiantransposeadd);
  SWITCH(getdiagonal);
  SWITCH(transpose);
  SWITCH(sor);
  SWITCH(lufactor);
  SWITCH(duplicate);
  SWITCH(setoption);
  SWITCH(assemblyend);
  SWITCH(getdiagonalblock);
  SWITCH(axpy);
  SWITCH(productsetfromoptions);
  if (!is_named) return;
  SWITCH(view);
  SWITCH(convertfrom);
}

// Reads stock's operations from a new matrix, which nobody has changed. Its prefix keeps the user's
// options away.
static PetscErrorCode LearnOperations(MatFamily *family) {
  SCRATCH_MAT(sample);
  PetscFunctionBegin;
  if (family->stock.destroy) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreate(PETSC_COMM_SELF, &sample));
  PetscCall(MatSetOptionsPrefix(sample, "petsc_opencl_sample_"));
  PetscCall(family->create_stock(sample));
  PetscCall(MatWatch(sample));
  PetscCall(PetscObjectQueryFunction((PetscObject)sample, "MatSetPreallocationCOO_C",
                                     &family->stock_preallocate_coo));
  PetscCall(PetscObjectQueryFunction((PetscObject)sample, "MatSetValuesCOO_C",
                                     &family->stock_set_values_coo));
  family->ours = family->stock = *sample->ops;
  additions.install(family);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLAttach(Mat A, bool takes_our_name) {
  MatFamily *family = FamilyOf(A);
  PetscFunctionBegin;
  // -mat_seqaij_type turns a new matrix into another subclass.
  if (!IsNamed(A, family->stock_name)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatWatch(A));
  PetscCall(LearnOperations(family));
  SwitchOperations(A->ops, &family->stock, &family->ours, takes_our_name);
  if (family->is_blocked && !family->is_mpi) PetscCall(MatSeqBAIJKeepProducts(A, &family->ours));
  if (takes_our_name) {
    PetscCall(MatSetVecType(A, VECOPENCL));
    PetscCall(PetscObjectChangeTypeName((PetscObject)A, family->name));
  }
  PetscCall(additions.attach(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLRecompose(Mat A) {
  return additions.compose(A);
}

PetscErrorCode MatGetStockOperations(Mat A, MatOps ops) {
  const MatFamily *family = FamilyOf(A);
  *ops = family->stock;
  return family->is_blocked ? MatSeqBAIJGetChosenProducts(A, ops) : PETSC_SUCCESS;
}

PetscErrorCode MatOpenCLDetach(Mat A) {
  const MatFamily *family = FamilyOf(A);
  struct _MatOps stock;
  PetscFunctionBegin;
  if (!MatIsOpenCL(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(additions.detach(A));
  PetscCall(MatStoreDropDevice(A));
  PetscCall(MatGetStockOperations(A, &stock));
  SwitchOperations(A->ops, &family->ours, &stock, true);
  if (!MatHasOurName(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSetVecType(A, VECSTANDARD));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, family->stock_name));
  PetscFunctionReturn(PETSC_SUCCESS);
}
