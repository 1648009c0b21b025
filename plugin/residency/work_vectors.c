#include "plugin/residency/work_vectors.h"

#include "plugin/petsc/object_watch.h"
#include "plugin/petsc/side_table.h"

static SideTable work_vectors;
static int depth;

void WorkVectorsPush(void) {
  depth++;
}

void WorkVectorsPop(void) {
  depth--;
}

PetscErrorCode WorkVectorsNoteCreation(PetscObject v) {
  return depth ? SideTableAdd(&work_vectors, v, v) : PETSC_SUCCESS;
}

PetscErrorCode WorkVectorsNoteDestruction(PetscObject v) {
  return SideTableRemove(&work_vectors, v);
}

// Once the program has taken the hooks, some of them may have been destroyed unseen.
PetscErrorCode WorkVectorsList(PetscInt *count, Vec *vectors[]) {
  const PetscErrorCode outcome = ObjectWatchIsActive() ? PETSC_SUCCESS : WorkVectorsFinalize();
  return outcome ? outcome : SideTableList(&work_vectors, count, (void ***)vectors);
}

PetscErrorCode WorkVectorsFinalize(void) {
  return SideTableClear(&work_vectors);
}
