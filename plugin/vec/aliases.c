#include "plugin/vec/aliases.h"

#include "plugin/petsc/side_table.h"

enum { WATCHED_ACCESSES = 4, REMEMBERED_ARRAYS = 8 };

typedef struct {
  ocl_vector data;
  ocl_access access;
  uintptr_t address;
} Loan;

static Loan open_arrays[REMEMBERED_ARRAYS]; // the latest ones
static int next_slot;
static SideTable loans; // by the Vec that has borrowed

// PETSc numbers its objects in order, and shows the count in no other way.
static PetscErrorCode NextObjectId(PetscObjectId *id) {
  PetscContainer probe;
  PetscFunctionBegin;
  PetscCall(PetscContainerCreate(PETSC_COMM_SELF, &probe));
  PetscCall(PetscObjectGetId((PetscObject)probe, id));
  PetscCall(PetscContainerDestroy(&probe));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The count of objects that are not probes.
static PetscErrorCode CountObjects(PetscObjectId *count) {
  static PetscObjectId probes;
  PetscFunctionBegin;
  PetscCall(NextObjectId(count));
  *count -= probes++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecAliasesWatch(Vec v, ocl_access access, const void *array) {
  Loan *slot = &open_arrays[next_slot];
  VecState *state;
  PetscFunctionBegin;
  PetscCall(VecStateGet(v, &state));
  next_slot = (next_slot + 1) % REMEMBERED_ARRAYS;
  ocl_vector_release(&slot->data);
  *slot = (Loan){ocl_vector_share(state->data, 0, state->data.length), access, (uintptr_t)array};
  // A local vector or a subvector is short-lived, and so would always be watched.
  if (state->watched_accesses == WATCHED_ACCESSES || state->is_view || state->hidden.array)
    PetscFunctionReturn(PETSC_SUCCESS);
  state->watched_accesses++;
  if (!state->objects_at_access) PetscCall(CountObjects(&state->objects_at_access));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecAliasesSettle(Vec v) {
  PetscObjectId objects = 0;
  VecState *state;
  PetscFunctionBegin;
  PetscCall(VecStateGet(v, &state));
  for (int i = 0; i < REMEMBERED_ARRAYS; i++) {
    ocl_vector *data = &open_arrays[i].data;
    if (data->array != state->data.array || data->offset != state->data.offset) continue;
    ocl_vector_release(data);
    break;
  }
  if (!state->objects_at_access) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CountObjects(&objects));
  if (objects != state->objects_at_access) PetscCallOpenCL(ocl_host_open_for_good(state->data));
  state->objects_at_access = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const Loan *OpenArrayAt(uintptr_t address) {
  for (const Loan *open = open_arrays; open < open_arrays + REMEMBERED_ARRAYS; open++)
    if (open->data.array && address - open->address < open->data.length * sizeof(PetscScalar))
      return open;
  return NULL;
}

PetscErrorCode VecAliasBegin(Vec borrower, const PetscScalar array[]) {
  const Loan *open = OpenArrayAt((uintptr_t)array);
  Loan *loan;
  void *host;
  PetscFunctionBegin;
  PetscCall(VecAliasEnd(borrower));
  if (!open) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscNew(&loan));
  *loan = (Loan){ocl_vector_share(open->data, 0, open->data.length), open->access, open->address};
  PetscCall(SideTableAdd(&loans, borrower, loan));
  PetscCallOpenCL(ocl_host_open(loan->data, loan->access, &host));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecAliasEnd(Vec borrower) {
  Loan *loan = SideTableFind(&loans, borrower);
  PetscFunctionBegin;
  if (!loan) PetscFunctionReturn(PETSC_SUCCESS);
  SideTableRemove(&loans, borrower);
  ocl_host_close(loan->data, loan->access);
  ocl_vector_release(&loan->data);
  PetscCall(PetscFree(loan));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecPlaceArray_Watched(Vec v, const PetscScalar array[]) {
  PetscFunctionBegin;
  PetscCall(VecFamilyOf(v)->stock.placearray(v, array));
  PetscCall(VecAliasBegin(v, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecResetArray_Watched(Vec v) {
  PetscFunctionBegin;
  PetscCall(VecFamilyOf(v)->stock.resetarray(v));
  PetscCall(VecAliasEnd(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecInstallAliasWatch(VecOps ops) {
  ops->placearray = VecPlaceArray_Watched;
  ops->resetarray = VecResetArray_Watched;
}

void VecAliasesFinalize(void) {
  for (int i = 0; i < REMEMBERED_ARRAYS; i++) ocl_vector_release(&open_arrays[i].data);
}
