// Registering, creating and destroying the Mat types.
#include "plugin/attachment.h"
#include "plugin/mat/plan.h"
#include "plugin/options.h"
#include "plugin/petscopencl.h"

#include <string.h>

static const char state_key[] = "petsc-opencl Mat";

MatFamily mat_seq_family = {.stock_name = MATSEQAIJ, .name = MATSEQAIJOPENCL};
MatFamily mat_mpi_family = {.stock_name = MATMPIAIJ, .name = MATMPIAIJOPENCL};

// Only a named matrix needs the last two, as PETSc finds its way by the stock name otherwise.
#define TAKEOVER_OPERATIONS(f)                                                                     \
  f(destroy) f(mult) f(multadd) f(multtranspose) f(multtransposeadd) f(multhermitiantranspose)     \
      f(multhermitiantransposeadd) f(getdiagonal) f(transpose) f(duplicate) f(setoption)           \
          f(assemblyend) f(getdiagonalblock)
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

MatFamily *MatFamilyOf(Mat A) {
  const bool is_mpi = !strncmp(((PetscObject)A)->type_name, "mpi", strlen("mpi"));
  return is_mpi ? &mat_mpi_family : &mat_seq_family;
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

static PetscErrorCode ComposeForOurName(Mat A, const MatFamily *family, bool present) {
  PetscFunctionBegin;
  PetscCall(MatComposeConversions(A, family, present));
  PetscCall(MatComposeProducts(A, present));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StateDestroy(void *data) {
  MatOpenCLState *state = data;
  PetscFunctionBegin;
  ocl_matrix_release(&state->mirror.device);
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
  if (MatHasOurName(A)) PetscCall(ComposeForOurName(A, MatFamilyOf(A), true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLStateDrop(Mat A) {
  return PetscObjectCompose((PetscObject)A, state_key, NULL);
}

static PetscErrorCode RemoveOwnParts(Mat A, const MatFamily *family) {
  PetscFunctionBegin;
  PetscCall(MatOpenCLStateDrop(A));
  if (A->ops->view == family->ours.view) PetscCall(ComposeForOurName(A, family, false));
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

static PetscErrorCode MatDestroy_SeqAIJOpenCL(Mat A) {
  return Destroy(A, &mat_seq_family);
}

static PetscErrorCode MatDestroy_MPIAIJOpenCL(Mat A) {
  return Destroy(A, &mat_mpi_family);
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
  const bool is_mpi = family == &mat_mpi_family;
  family->ours.destroy = OF_FAMILY(MatDestroy);
  MatInstallMultiply(&family->ours, is_mpi);
  MatInstallTranspose(&family->ours, is_mpi);
  MatInstallCOO(&family->ours, is_mpi);
  MatInstallView(&family->ours);
  MatInstallConversions(&family->ours);
  if (is_mpi) MatInstallBlockCare(&family->ours);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLAttach(Mat A, bool takes_our_name) {
  MatFamily *family = MatFamilyOf(A);
  PetscFunctionBegin;
  // -mat_seqaij_type turns a new matrix into another subclass, which we leave alone.
  if (!IsNamed(A, family->stock_name)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(LearnOperations(family));
  SwitchOperations(A, &family->stock, &family->ours, takes_our_name);
  if (!A->assembled || takes_our_name) PetscCall(MatComposeCOO(A));
  if (!takes_our_name) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ComposeForOurName(A, family, true));
  PetscCall(MatSetVecType(A, VECOPENCL));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, family->name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatOpenCLDetach(Mat A) {
  const MatFamily *family = MatFamilyOf(A);
  PetscFunctionBegin;
  if (!MatIsOpenCL(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(RemoveOwnParts(A, family));
  SwitchOperations(A, &family->ours, &family->stock, true);
  if (!MatHasOurName(A)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSetVecType(A, VECSTANDARD));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, family->stock_name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Its sizes may not be known yet, so a matrix that proves small is given back later.
PetscErrorCode MatTakeOver(PetscObject object) {
  return plugin_options.takeover ? MatOpenCLAttach((Mat)object, false) : PETSC_SUCCESS;
}

static PetscErrorCode Create(Mat A, const MatFamily *family) {
  PetscFunctionBegin;
  PetscCall(family->create_stock(A));
  PetscCall(MatOpenCLAttach(A, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_SeqAIJOpenCL(Mat A) {
  return Create(A, &mat_seq_family);
}

static PetscErrorCode MatCreate_MPIAIJOpenCL(Mat A) {
  return Create(A, &mat_mpi_family);
}

PetscErrorCode MatOpenCLRegister(void) {
  PetscFunctionBegin;
  PetscCall(MatRegister(MATSEQAIJOPENCL, MatCreate_SeqAIJOpenCL));
  PetscCall(MatRegister(MATMPIAIJOPENCL, MatCreate_MPIAIJOpenCL));
  PetscCall(MatRegisterRootName(MATAIJOPENCL, MATSEQAIJOPENCL, MATMPIAIJOPENCL));
  PetscCall(PetscFunctionListFind(MatList, MATSEQAIJ, &mat_seq_family.create_stock));
  PetscCall(PetscFunctionListFind(MatList, MATMPIAIJ, &mat_mpi_family.create_stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}
