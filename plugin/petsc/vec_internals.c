#include "plugin/petsc/vec_internals.h"

#include "plugin/petsc/symbols.h"

#include <string.h>

bool VecIsSequential(Vec v) {
  return !strncmp(((PetscObject)v)->type_name, VECSEQ, strlen(VECSEQ));
}

bool VecIsStandard(Vec v) {
  const char *type = ((PetscObject)v)->type_name;
  return type && v->data && !v->ops->getarray && (!strcmp(type, VECSEQ) || !strcmp(type, VECMPI));
}

PetscErrorCode VecWasOnAnotherArray(Vec v, bool *was) {
  PetscMPIInt size;
  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)v), &size));
  const bool never_had_an_array =
      size == 1 && v->offloadmask != PETSC_OFFLOAD_CPU && ((PetscObject)v)->state == 0;
  *was = v->petscnative && !never_had_an_array;
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool VecReplacementIsPetscs(void) {
  return IsCalledFrom("VecSetType") || IsCalledFrom("VecLoad") || IsCalledFrom("VecPermute");
}

PetscErrorCode ObjectGetDM(PetscObject object, PetscObject *dm) {
  return PetscObjectQuery(object, "__PETSc_dm", dm);
}

PetscErrorCode VecCreateAlike(Vec model, VecTypeSetter *set_type, Vec *v) {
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

PetscErrorCode VecSetTypeWithoutArray(Vec v, Vec model, VecTypeSetter *set_type) {
  PetscLayout layout = v->map;
  struct _n_PetscLayout empty = *layout;
  empty.n = empty.N = empty.oldn = empty.oldN = 0;
  v->map = &empty;
  const PetscErrorCode outcome = set_type(v, model);
  v->map = layout;
  return outcome;
}
