#include "plugin/petsc/attachment.h"

typedef struct {
  void *data;
  AttachmentDestroy *destroy;
} Attachment;

static PetscErrorCode Destroy(Attachment *attachment) {
  PetscFunctionBegin;
  if (attachment->destroy) PetscCall(attachment->destroy(attachment->data));
  PetscCall(PetscFree(attachment));
  PetscFunctionReturn(PETSC_SUCCESS);
}

COMPAT_DESTRUCTOR(DestroyContents, Destroy)

PetscErrorCode AttachmentSet(PetscObject object, const char name[], void *data,
                             AttachmentDestroy *destroy) {
  PetscContainer container;
  Attachment *attachment;
  PetscFunctionBegin;
  PetscCall(PetscNew(&attachment));
  *attachment = (Attachment){data, destroy};
  PetscCall(PetscContainerCreate(PETSC_COMM_SELF, &container));
  PetscCall(PetscContainerSetPointer(container, attachment));
  PetscCall(PetscContainerSetCtxDestroy(container, DestroyContents));
  PetscCall(PetscObjectCompose(object, name, (PetscObject)container));
  PetscCall(PetscContainerDestroy(&container));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AttachmentGet(PetscObject object, const char name[], void *data) {
  PetscContainer container;
  Attachment *attachment = NULL;
  PetscFunctionBegin;
  PetscCall(PetscObjectQuery(object, name, (PetscObject *)&container));
  if (container) PetscCall(PetscContainerGetPointer(container, (void **)&attachment));
  *(void **)data = attachment ? attachment->data : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AttachmentDrop(PetscObject object, const char name[]) {
  return PetscObjectCompose(object, name, NULL);
}
