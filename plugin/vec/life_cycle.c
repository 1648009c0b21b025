// Registering, creating, duplicating and destroying the Vec types.
#include "plugin/options.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/placement.h"
#include "plugin/vec/aliases.h"
#include "plugin/vec/retype.h"

static PetscErrorCode Create(Vec v, const VecFamily *family, VecType type) {
  bool stays_stock = false;
  PetscFunctionBegin;
  PetscCall(VecRetypeFromStock(v, &stays_stock));
  if (!stays_stock) {
    PetscCall(family->create_stock(v));
    PetscCall(VecOpenCLAttach(v));
    PetscCall(PetscObjectChangeTypeName((PetscObject)v, type));
    PetscCall(VecRetypeUnpark(v));
  }
  // A norm may be cached from the Vec's former type.
  PetscCall(PetscObjectStateIncrease((PetscObject)v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecCreate_SeqOpenCL(Vec v) {
  return Create(v, &vec_seq_family, VECSEQOPENCL);
}

static PetscErrorCode VecCreate_MPIOpenCL(Vec v) {
  return Create(v, &vec_mpi_family, VECMPIOPENCL);
}

static PetscErrorCode VecCreate_OpenCL(Vec v) {
  PetscMPIInt size;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)v), &size));
  PetscCall(size == 1 ? VecCreate_SeqOpenCL(v) : VecCreate_MPIOpenCL(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Serves a stock Vec that we only watch, too.
static PetscErrorCode VecDestroy_OpenCL(Vec v) {
  PetscFunctionBegin;
  PetscCall(VecRetypePark(v));
  PetscCall(VecAliasEnd(v));
  PetscCall(VecStateDestroy(v));
  PetscCall(VecFamilyOf(v)->stock.destroy(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecTakeOver(PetscObject object) {
  Vec v = (Vec)object;
  bool wanted = false;
  PetscFunctionBegin;
  VecFamilyLearn(v);
  VecInstallAliasWatch(v->ops);
  v->ops->destroy = VecDestroy_OpenCL;
  if (PluginOptionsGet()->takeover) PetscCall(TakeoverWants(object->comm, v->map->N, &wanted));
  if (wanted) PetscCall(VecOpenCLAttach(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecSetTypeLike(Vec v, Vec model) {
  PetscFunctionBegin;
  PetscCall(VecSetType(v, ((PetscObject)model)->type_name));
  if (!VecIsOpenCL(v)) PetscCall(VecOpenCLAttach(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Zeroing a host array costs more than several iterations on the device, and a work vector's is
// seldom used. So the stock creator is shown an empty layout, and the array is left untouched.
static PetscErrorCode SetTypeLikeLazily(Vec v, Vec model) {
  PetscLayout layout = v->map;
  struct _n_PetscLayout empty = *layout;
  PetscScalar *array = NULL;
  VecState *state;
  PetscFunctionBegin;
  empty.n = empty.N = empty.oldn = empty.oldN = 0;
  v->map = &empty;
  const PetscErrorCode outcome = VecSetTypeLike(v, model);
  v->map = layout;
  PetscCall(outcome);
  PetscCall(PetscMalloc1(layout->n, &array));
  PetscCall(VecFamilyOf(v)->stock.replacearray(v, array));
  PetscCall(VecStateGet(v, &state));
  PetscCall(VecStateWrapStockArray(v, state, OCL_HOLDS_NOTHING));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetStockTypeLike(Vec v, Vec model) {
  return VecFamilyOf(model)->create_stock(v);
}

typedef PetscErrorCode (*TypeSetter)(Vec v, Vec model);

// With the layout, and with what is composed with the model, such as its DM.
static PetscErrorCode CreateAlike(Vec model, TypeSetter set_type, Vec *v) {
  PetscObject from = (PetscObject)model;
  PetscFunctionBegin;
  PetscCall(VecCreate(from->comm, v));
  PetscCall(PetscLayoutReference(model->map, &(*v)->map));
  PetscCall(set_type(*v, model));
  (*v)->ops->view = model->ops->view;
  (*v)->ops->load = model->ops->load;
  (*v)->stash.donotstash = model->stash.donotstash;
  (*v)->stash.ignorenegidx = model->stash.ignorenegidx;
  (*v)->bstash.bs = model->bstash.bs;
  PetscCall(PetscObjectListDuplicate(from->olist, &((PetscObject)*v)->olist));
  PetscCall(PetscFunctionListDuplicate(from->qlist, &((PetscObject)*v)->qlist));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecCreateTwin(Vec model, bool on_device, Vec *twin) {
  const char *name = ((PetscObject)model)->name;
  PetscFunctionBegin;
  PetscCall(CreateAlike(model, on_device ? VecSetTypeLike : SetStockTypeLike, twin));
  if (name) PetscCall(PetscObjectSetName((PetscObject)*twin, name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecCreateOnDevice(PetscLayout layout, Vec *v) {
  PetscFunctionBegin;
  PetscCall(VecCreate(layout->comm, v));
  PetscCall(PetscLayoutReference(layout, &(*v)->map));
  PetscCall(VecSetType(*v, VECSTANDARD));
  if (!VecIsOpenCL(*v)) PetscCall(VecOpenCLAttach(*v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Duplicate(Vec v, TypeSetter set_type, Vec *copy) {
  PetscFunctionBegin;
  PetscCall(CreateAlike(v, set_type, copy));
  *(*copy)->ops = *v->ops; // a program may have set its own
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDuplicate_OpenCL(Vec v, Vec *copy) {
  return Duplicate(v, VecSetTypeLike, copy);
}

// The stock one may allocate a single block for them all, to use in host products.
static PetscErrorCode VecDuplicateVecs_OpenCL(Vec v, PetscInt count, Vec *copies[]) {
  const bool is_plain = v->ops->duplicate == VecDuplicate_OpenCL;
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(count, copies));
  for (Vec *copy = *copies; copy < *copies + count; copy++)
    PetscCall(is_plain ? Duplicate(v, SetTypeLikeLazily, copy) : VecDuplicate(v, copy));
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
  PetscCall(PetscFunctionListFind(VecList, VECSEQ, &vec_seq_family.create_stock));
  PetscCall(PetscFunctionListFind(VecList, VECMPI, &vec_mpi_family.create_stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecOpenCLFinalize(void) {
  VecAliasesFinalize();
  return VecRetypeFinalize();
}
