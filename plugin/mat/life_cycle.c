// Registering, creating and destroying the Mat types.
#include "plugin/mat/plan.h"
#include "plugin/options.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petscopencl.h"

#include <string.h>

static const char state_key[] = "petsc-opencl Mat";

static MatFamily families[2][2] = {
    {{.stock_name = MATSEQAIJ, .name = MATSEQAIJOPENCL},
     {.stock_name = MATMPIAIJ, .name = MATMPIAIJOPENCL, .is_mpi = true}},
    {{.stock_name = MATSEQBAIJ, .name = MATSEQBAIJ, .is_blocked = true},
     {.stock_name = MATMPIBAIJ, .name = MATMPIBAIJ, .is_mpi = true, .is_blocked = true}}};

// Only a named matrix needs the last two, as PETSc finds its way by the stock name otherwise.
#define TAKEOVER_OPERATIONS(f)                                                                     \
  f(destroy) f(mult) f(multadd) f(multtranspose) f(multtransposeadd) f(multhermitiantranspose)     \
      f(multhermitiantransposeadd) f(getdiagonal) f(transpose) f(sor) f(lufactor) f(duplicate)     \
          f(setoption) f(assemblyend) f(getdiagonalblock) f(axpy) f(productsetfromoptions)
#define NAMED_OPERATIONS(f) f(view) f(convertfrom)

// An operation that the program has set for itself stays.
#define SWITCH(operation)                                                                          \
  if (A->ops->operation == from->operation) A->ops->operation = to->operation;

static void SwitchOperations(Mat A, const struct _MatOps *from, const struct _MatOps *to,
                             bool all) {
  TAKEOVER_OPERATIONS(SWITCH)
  if (!all) return;
  NAMED_OPERATIONS(SWITCH)
}

static bool IsNamed(Mat A, MatType name) {
  return ((PetscObject)A)->type_name && !strcmp(((PetscObject)A)->type_name, name);
}

MatFamily *MatFamilyLike(Mat A, bool is_mpi) {
  return &families[strstr(((PetscObject)A)->type_name, MATBAIJ) != NULL][is_mpi];
}

MatFamily *MatFamilyOf(Mat A) {
  return MatFamilyLike(A, !strncmp(((PetscObject)A)->type_name, "mpi", strlen("mpi")));
}

bool MatHasOurName(Mat A) {
  return IsNamed(A, MATSEQAIJOPENCL) || IsNamed(A, MATMPIAIJOPENCL);
}

bool MatIsOpenCL(Mat A) {
  if (!((PetscObject)A)->type_name) return false;
  const MatFamily *family = MatFamilyOf(A);
  return family->ours.multadd && A->ops->multadd == family->ours.multadd &&
         (IsNamed(A, family->name) || IsNamed(A, family->stock_name));
}

// Some versions of PETSc raise no state when they put stored values back.
static PetscErrorCode MatRetrieveValues_OpenCL(Mat A) {
  PetscFunctionBegin;
  PetscCall(MatFamilyOf(A)->stock_retrieve_values(A));
  PetscCall(PetscObjectStateIncrease((PetscObject)A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StateDestroy(void *data) {
  MatOpenCLState *state = data;
  PetscFunctionBegin;
  ocl_matrix_release(&state->mirror.device);
  ocl_sor_release(&state->relaxation.sor);
  for (int i = 0; i < 2; i++) PetscCall(VecDestroy(&state->relaxation.work[i]));
  PetscCall(HaloDestroy(&state->halo));
  PetscCall(PetscFree(state));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLStateFind(Mat A, MatOpenCLState **state) {
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)A, state_key, state));
  if (*state && (*state)->owner != ((PetscObject)A)->id) *state = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLStateGet(Mat A, MatOpenCLState **state) {
  PetscObject object = (PetscObject)A;
  PetscFunctionBegin;
  PetscCall(MatOpenCLStateFind(A, state));
  if (*state) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscNew(state));
  (*state)->owner = object->id;
  PetscCall(AttachmentSet(object, state_key, *state, StateDestroy));
  // Here, because MatHeaderMerge() keeps our operations but takes another's composed functions.
  PetscCall(PetscObjectComposeFunction(object, "MatRetrieveValues_C", MatRetrieveValues_OpenCL));
  if (MatHasOurName(A)) PetscCall(MatComposeConversions(A, MatFamilyOf(A), true));
  if (MatIsOpenCL(A)) PetscCall(MatComposeSparseProducts(A, MatFamilyOf(A), true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLStateDrop(Mat A) {
  return AttachmentDrop((PetscObject)A, state_key);
}

static PetscErrorCode RemoveOwnParts(Mat A, const MatFamily *family) {
  PetscFunctionBegin;
  PetscCall(MatOpenCLStateDrop(A));
  if (!family->is_blocked && A->ops->view == family->ours.view)
    PetscCall(MatComposeConversions(A, family, false));
  PetscCall(MatComposeSparseProducts(A, family, false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The matrix may have no type name at this point.
static PetscErrorCode Destroy(Mat A, const MatFamily *family) {
  PetscFunctionBegin;
  PetscCall(RemoveOwnParts(A, family));
  PetscCall(MatPlansDrop(A));
  PetscCall(family->stock.destroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define DESTRUCTOR(name, is_blocked, is_mpi)                                                       \
  static PetscErrorCode name(Mat A) {                                                              \
    return Destroy(A, &families[is_blocked][is_mpi]);                                              \
  }
DESTRUCTOR(MatDestroy_SeqAIJOpenCL, false, false)
DESTRUCTOR(MatDestroy_MPIAIJOpenCL, false, true)
DESTRUCTOR(MatDestroyBlocked_SeqAIJOpenCL, true, false)
DESTRUCTOR(MatDestroyBlocked_MPIAIJOpenCL, true, true)

// Stock factors in place by way of a factor that then replaces the matrix's insides.
static PetscErrorCode MatLUFactor_OpenCL(Mat A, IS rows, IS columns, const MatFactorInfo *info) {
  const MatFamily *family = MatFamilyLike(A, false);
  PetscFunctionBegin;
  if (!MatHasOurName(A)) PetscCall(MatReturnToHost(A));
  PetscCall(family->stock.lufactor(A, rows, columns, info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void InstallOperations(MatFamily *family) {
  const bool is_mpi = family->is_mpi;
  MatOps ops = &family->ours;
  ops->destroy = family->is_blocked ? OF_FAMILY(MatDestroyBlocked) : OF_FAMILY(MatDestroy);
  if (ops->lufactor) ops->lufactor = MatLUFactor_OpenCL;
  MatInstallMultiply(ops, is_mpi);
  if (is_mpi) MatInstallBlockCare(ops);
  if (family->is_blocked) return;
  MatInstallTranspose(ops, is_mpi);
  MatInstallAXPY(ops, is_mpi);
  MatInstallProducts(ops);
  MatInstallSOR(ops, is_mpi);
  MatInstallCOO(ops, is_mpi);
  MatInstallView(ops);
  MatInstallConversions(ops);
}

// From a new matrix, whose operations are stock for certain. Its prefix keeps options away.
static PetscErrorCode LearnOperations(MatFamily *family) {
  Mat sample;
  PetscFunctionBegin;
  if (family->stock.destroy) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreate(PETSC_COMM_SELF, &sample));
  PetscCall(MatSetOptionsPrefix(sample, "petsc_opencl_sample_"));
  PetscCall(family->create_stock(sample));
  family->ours = family->stock = *sample->ops;
  PetscCall(PetscObjectQueryFunction((PetscObject)sample, "MatRetrieveValues_C",
                                     &family->stock_retrieve_values));
  PetscCall(PetscObjectQueryFunction((PetscObject)sample, "MatSetPreallocationCOO_C",
                                     &family->stock_preallocate_coo));
  PetscCall(PetscObjectQueryFunction((PetscObject)sample, "MatSetValuesCOO_C",
                                     &family->stock_set_values_coo));
  PetscCall(MatDestroy(&sample));
  InstallOperations(family);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLAttach(Mat A, bool takes_our_name) {
  MatFamily *family = MatFamilyOf(A);
  PetscFunctionBegin;
  // -mat_seqaij_type turns a new matrix into another subclass, which we leave alone.
  if (!IsNamed(A, family->stock_name)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(LearnOperations(family));
  SwitchOperations(A, &family->stock, &family->ours, takes_our_name);
  if (family->is_blocked && !family->is_mpi) PetscCall(MatWatchBlockedProducts(A));
  if (!family->is_blocked && (!A->assembled || takes_our_name)) PetscCall(MatComposeCOO(A));
  PetscCall(MatComposeSparseProducts(A, family, true));
  if (!takes_our_name) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatComposeConversions(A, family, true));
  PetscCall(MatSetVecType(A, VECOPENCL));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, family->name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLDetach(Mat A) {
  const MatFamily *family = MatFamilyOf(A);
  PetscFunctionBegin;
  if (!MatIsOpenCL(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(RemoveOwnParts(A, family));
  struct _MatOps stock = family->stock;
  if (family->is_blocked) PetscCall(MatGetBlockedProducts(A, &stock));
  SwitchOperations(A, &family->ours, &stock, true);
  if (!MatHasOurName(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSetVecType(A, VECSTANDARD));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, family->stock_name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Its sizes may not be known yet, so a matrix that proves small is given back later.
PetscErrorCode MatTakeOver(PetscObject object) {
  return PluginOptionsGet()->takeover ? MatOpenCLAttach((Mat)object, false) : PETSC_SUCCESS;
}

static PetscErrorCode Create(Mat A, const MatFamily *family) {
  PetscFunctionBegin;
  PetscCall(family->create_stock(A));
  PetscCall(MatOpenCLAttach(A, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_SeqAIJOpenCL(Mat A) {
  return Create(A, &families[false][false]);
}

static PetscErrorCode MatCreate_MPIAIJOpenCL(Mat A) {
  return Create(A, &families[false][true]);
}

PetscErrorCode MatOpenCLRegister(void) {
  PetscFunctionBegin;
  PetscCall(MatRegister(MATSEQAIJOPENCL, MatCreate_SeqAIJOpenCL));
  PetscCall(MatRegister(MATMPIAIJOPENCL, MatCreate_MPIAIJOpenCL));
  PetscCall(MatRegisterRootName(MATAIJOPENCL, MATSEQAIJOPENCL, MATMPIAIJOPENCL));
  for (int i = 0; i < 4; i++) {
    MatFamily *family = &families[i / 2][i % 2];
    PetscCall(PetscFunctionListFind(MatList, family->stock_name, &family->create_stock));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
