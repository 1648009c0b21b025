#include "plugin/vec/retype.h"

#include "plugin/report/warn.h"

#include <string.h>

// What a Vec held waits here between its old type and its new one. Older PETSc drops the values,
// and even destroys a seqopencl Vec that is set to type opencl, only to create it again.
static struct {
  PetscObjectId id;
  PetscObjectState state;
  PetscScalar *values;
  bool had_our_name;
  struct _VecOps ops;
} parked;

static bool IsParked(Vec v) {
  return parked.id == ((PetscObject)v)->id && parked.state == ((PetscObject)v)->state;
}

PetscErrorCode VecRetypePark(Vec v) {
  const PetscObject object = (PetscObject)v;
  const PetscScalar *values;
  PetscFunctionBegin;
  if (object->refct == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscFree(parked.values));
  parked.id = object->id;
  parked.state = object->state;
  parked.had_our_name = strstr(object->type_name, "opencl");
  parked.ops = *v->ops;
  if (COMPAT_SET_TYPE_KEEPS_VALUES || object->state == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGetArrayRead(v, &values));
  if (values) {
    PetscCall(PetscMalloc1(v->map->n, &parked.values));
    PetscCall(PetscArraycpy(parked.values, values, v->map->n));
  }
  PetscCall(VecRestoreArrayRead(v, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecRetypeUnpark(Vec v) {
  PetscFunctionBegin;
  if (!IsParked(v)) PetscFunctionReturn(PETSC_SUCCESS);
  if (parked.had_our_name) *v->ops = parked.ops;
  // Not by VecReplaceArray(), which would raise the state on the ranks that have values only.
  if (parked.values) PetscCall(v->ops->replacearray(v, parked.values));
  parked.values = NULL;
  parked.id = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// All that is left of the ghosts is the Vec's local numbering: its own entries, then the ghosts.
// Newer PETSc makes that numbering only when it is asked for.
static PetscErrorCode WasGhosted(Vec v, bool *was_ghosted) {
  const PetscInt *indices;
  PetscInt count = 0;
  PetscObject dm;
  int fits, lacks_ghosts;
  PetscFunctionBegin;
  *was_ghosted = false;
  PetscCall(ObjectGetDM((PetscObject)v, &dm));
  if (dm || !v->map->mapping) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ISLocalToGlobalMappingGetSize(v->map->mapping, &count));
  PetscCall(ISLocalToGlobalMappingGetIndices(v->map->mapping, &indices));
  fits = count >= v->map->n;
  for (PetscInt i = 0; fits && i < count; i++)
    fits = i < v->map->n ? indices[i] == v->map->rstart + i : indices[i] >= 0;
  PetscCall(ISLocalToGlobalMappingRestoreIndices(v->map->mapping, &indices));
  lacks_ghosts = count == v->map->n;
  int all[] = {fits, lacks_ghosts};
  PetscCallMPI(
      MPI_Allreduce(MPI_IN_PLACE, all, 2, MPI_INT, MPI_LAND, PetscObjectComm((PetscObject)v)));
  *was_ghosted = all[0] && !all[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Newer PETSc hands the old values over as a new array, which would have no room for the ghosts.
static PetscErrorCode TakeOldValues(Vec v, const PetscScalar old_values[]) {
  PetscFunctionBegin;
  v->ops->replacearray = VecFamilyGet(false)->stock.replacearray;
  if (old_values) PetscCall(PetscArraycpy(VecStockArray(v), old_values, v->map->n));
  PetscCall(PetscFree(old_values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RebuildGhosts(Vec v) {
  ISLocalToGlobalMapping numbering = v->map->mapping;
  const PetscInt *indices, own = v->map->n;
  PetscInt count;
  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)numbering));
  PetscCall(ISLocalToGlobalMappingGetSize(numbering, &count));
  PetscCall(ISLocalToGlobalMappingGetIndices(numbering, &indices));
  PetscCall(VecFamilyGet(false)->create_stock(v));
  VecFamilyLearn(v);
  PetscCall(VecMPISetGhost(v, count - own, indices + own));
  PetscCall(ISLocalToGlobalMappingRestoreIndices(numbering, &indices));
  PetscCall(VecSetLocalToGlobalMapping(v, numbering)); // which may be by blocks
  PetscCall(ISLocalToGlobalMappingDestroy(&numbering));
  if (COMPAT_SET_TYPE_KEEPS_VALUES && own > 0) v->ops->replacearray = TakeOldValues;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Warn(Vec v, const char message[]) {
  char whole[512];
  PetscFunctionBegin;
  PetscCall(PetscSNPrintf(whole, sizeof whole, "%s%s 'petsc-opencl run' needs no -vec_type.",
                          message, COMPAT_SET_TYPE_KEEPS_VALUES ? "" : " Its values are lost."));
  PetscCall(PluginWarnAbout((PetscObject)v, WARNING_RETYPED_VECTOR, whole));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecRetypeFromStock(Vec v, bool *stays_stock) {
  bool loses_something = false;
  PetscFunctionBegin;
  *stays_stock = false;
  PetscCall(VecWasOnAnotherArray(v, &loses_something));
  if (!loses_something) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(WasGhosted(v, stays_stock));
  if (*stays_stock) PetscCall(RebuildGhosts(v));
  PetscCall(Warn(v, *stays_stock
                        ? "a ghosted vector cannot be of type opencl. It is made again as a stock "
                          "one, with an array of its own and ghost entries of zero."
                        : "a vector that is given type opencl loses its ghosts, and any array "
                          "that the program gave it."));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecRetypeFinalize(void) {
  parked.id = 0;
  return PetscFree(parked.values);
}
