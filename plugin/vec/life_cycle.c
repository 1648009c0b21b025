// Registering, creating, duplicating and destroying the Vec types.
#include "plugin/petscopencl.h"
#include "plugin/vec/state.h"

static PetscErrorCode (*create_stock_seq)(Vec), (*create_stock_mpi)(Vec);

// Older PETSc does not see that a seqopencl Vec is already of type opencl, and destroys it only to
// create it again. What it held waits here in between.
static struct {
  PetscObjectId id;
  PetscScalar *values;
  struct _VecOps ops;
} parked;

static PetscErrorCode Park(Vec v, const VecState *state) {
  PetscScalar *values;
  PetscFunctionBegin;
  PetscCall(PetscFree(parked.values));
  parked.id = ((PetscObject)v)->id;
  parked.ops = *v->ops;
  PetscCallOpenCL(ocl_host_open(state->data, OCL_READ, (void **)&values));
  if (values) {
    PetscCall(PetscMalloc1(v->map->n, &parked.values));
    PetscCall(PetscArraycpy(parked.values, values, v->map->n));
  }
  ocl_host_close(state->data, OCL_READ);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Unpark(Vec v) {
  PetscFunctionBegin;
  *v->ops = parked.ops;
  if (parked.values) PetscCall(VecReplaceArray(v, parked.values));
  parked.values = NULL;
  parked.id = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(Vec v, PetscErrorCode (*create_stock)(Vec), VecType type) {
  PetscBool had_type;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)v, type, &had_type));
  PetscCall(create_stock(v));
  PetscCall(VecOpenCLAttach(v, OCL_HOLDS_ZEROS));
  PetscCall(PetscObjectChangeTypeName((PetscObject)v, type));
  if (had_type && parked.id == ((PetscObject)v)->id) PetscCall(Unpark(v));
  // A norm may be cached from the Vec's former type.
  PetscCall(PetscObjectStateIncrease((PetscObject)v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecCreate_SeqOpenCL(Vec v) {
  return Create(v, create_stock_seq, VECSEQOPENCL);
}

static PetscErrorCode VecCreate_MPIOpenCL(Vec v) {
  return Create(v, create_stock_mpi, VECMPIOPENCL);
}

static PetscErrorCode VecCreate_OpenCL(Vec v) {
  PetscMPIInt size;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)v), &size));
  PetscCall(size == 1 ? VecCreate_SeqOpenCL(v) : VecCreate_MPIOpenCL(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDestroy_OpenCL(Vec v) {
  const VecState *state = VecStateOf(v);
  PetscErrorCode (*stock_destroy)(Vec) = state->stock_destroy;
  PetscFunctionBegin;
  if (!COMPAT_SET_TYPE_KEEPS_VALUES && ((PetscObject)v)->refct > 0) PetscCall(Park(v, state));
  PetscCall(VecStateDestroy(v));
  PetscCall(stock_destroy(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDuplicate_OpenCL(Vec v, Vec *copy) {
  PetscObject from = (PetscObject)v;
  PetscFunctionBegin;
  PetscCall(VecCreate(PetscObjectComm(from), copy));
  PetscCall(PetscLayoutReference(v->map, &(*copy)->map));
  PetscCall(VecSetType(*copy, from->type_name));
  *(*copy)->ops = *v->ops; // a DM sets its own view and load
  (*copy)->stash.donotstash = v->stash.donotstash;
  (*copy)->stash.ignorenegidx = v->stash.ignorenegidx;
  (*copy)->bstash.bs = v->bstash.bs;
  PetscCall(PetscObjectListDuplicate(from->olist, &((PetscObject)*copy)->olist));
  PetscCall(PetscFunctionListDuplicate(from->qlist, &((PetscObject)*copy)->qlist));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The stock one may allocate a single block for them all, to use in host products.
static PetscErrorCode VecDuplicateVecs_OpenCL(Vec v, PetscInt count, Vec *copies[]) {
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(count, copies));
  for (PetscInt i = 0; i < count; i++) PetscCall(VecDuplicate(v, &(*copies)[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecInstallLifeCycle(VecOps ops) {
  ops->destroy = VecDestroy_OpenCL;
  ops->duplicate = VecDuplicate_OpenCL;
  ops->duplicatevecs = VecDuplicateVecs_OpenCL;
}

PetscErrorCode VecOpenCLRegister(void) {
  PetscFunctionBegin;
  PetscCall(VecRegister(VECOPENCL, VecCreate_OpenCL));
  PetscCall(VecRegister(VECSEQOPENCL, VecCreate_SeqOpenCL));
  PetscCall(VecRegister(VECMPIOPENCL, VecCreate_MPIOpenCL));
  // Not every version exports the stock creators.
  PetscCall(PetscFunctionListFind(VecList, VECSEQ, &create_stock_seq));
  PetscCall(PetscFunctionListFind(VecList, VECMPI, &create_stock_mpi));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecOpenCLFinalize(void) {
  PetscFunctionBegin;
  parked.id = 0;
  PetscCall(PetscFree(parked.values));
  PetscCall(VecStatesFinalize());
  PetscFunctionReturn(PETSC_SUCCESS);
}
