#include "plugin/petsc/attachment.h"

static PetscErrorCode Free(void *data) {
  return PetscFree(data);
}
COMPAT_DESTRUCTOR(FreeContents, Free)

PetscErrorCode AttachmentCreate(PetscObject object, const char name[], size_t bytes,
                                CompatDestructor *destroy, void *data) {
  PetscContainer container;
  PetscFunctionBegin;
  PetscCall(PetscCalloc(bytes, data));
  PetscCall(PetscContainerCreate(PETSC_COMM_SELF, &container));
  PetscCall(PetscContainerSetPointer(container, *(void **)data));
  PetscCall(PetscContainerSetCtxDestroy(container, destroy ? destroy : FreeContents));
  PetscCall(PetscObjectCompose(object, name, (PetscObject)container));
  PetscCall(PetscContainerDestroy(&container));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AttachmentGet(PetscObject object, const char name[], void *data) {
  PetscContainer container;
  PetscFunctionBegin;
  *(void **)data = NULL;
  PetscCall(PetscObjectQuery(object, name, (PetscObject *)&container));
  if (container) PetscCall(PetscContainerGetPointer(container, (void **)data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AttachmentGetOrCreate(PetscObject object, const char name[], size_t bytes,
                                     CompatDestructor *destroy, void *data) {
  PetscFunctionBegin;
  PetscCall(AttachmentGet(object, name, data));
  if (!*(void **)data) PetscCall(AttachmentCreate(object, name, bytes, destroy, data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void *AttachmentOf(void *object, const char name[]) {
  void *data = NULL;
  (void)AttachmentGet(object, name, (void *)&data);
  return data;
}

PetscErrorCode AttachmentDrop(PetscObject object, const char name[]) {
  return PetscObjectCompose(object, name, NULL);
}

PetscErrorCode AttachmentSetFlag(PetscObject object, const char name[], bool is_set) {
  void *unused;
  return is_set ? AttachmentCreate(object, name, 1, NULL, &unused) : AttachmentDrop(object, name);
}

PetscErrorCode AttachmentGetFlag(PetscObject object, const char name[], bool *is_set) {
  PetscObject container;
  PetscFunctionBegin;
  PetscCall(PetscObjectQuery(object, name, &container));
  *is_set = container != NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}
