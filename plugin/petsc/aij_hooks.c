#include "plugin/petsc/aij_hooks.h"

#include "plugin/petsc/symbols.h"

#include <petsc/private/matimpl.h>

// A pointer-sized field of Mat_SeqAIJ.
typedef union {
  void *address;
  AIJArrayHook *array_hook;
  AIJRowsHook *rows_hook;
} Word;

// PETSc also clears flags in the dummy, so it is several times as long as the real structure.
enum { DUMMY_WORDS = 512 };

typedef enum { GET, RESTORE, GET_TO_WRITE, RESTORE_WRITTEN, GET_TO_READ, GET_ROWS, HOOKS } Hook;

// The numbers of the words in Mat_SeqAIJ.
static struct {
  bool is_known;
  int hooks[HOOKS], row_start, column, values;
} fields;

static bool probe_was_called;

static PetscErrorCode ArrayProbe(PETSC_UNUSED Mat A, PETSC_UNUSED PetscScalar *values[]) {
  probe_was_called = true;
  return PETSC_SUCCESS;
}

static PetscErrorCode RowsProbe(Mat A, PETSC_UNUSED const PetscInt *row_start[],
                                PETSC_UNUSED const PetscInt *column[], PetscScalar *values[],
                                PETSC_UNUSED PetscMemType *memory) {
  return ArrayProbe(A, values);
}

static PetscErrorCode CallPublicFunction(Mat A, Hook hook, AIJArrays *given) {
  switch (hook) {
  case GET:
    return MatSeqAIJGetArray(A, &given->values);
  case RESTORE:
    return MatSeqAIJRestoreArray(A, &given->values);
  case GET_TO_WRITE:
    return MatSeqAIJGetArrayWrite(A, &given->values);
  case RESTORE_WRITTEN:
    return MatSeqAIJRestoreArrayWrite(A, &given->values);
  case GET_TO_READ:
    return MatSeqAIJGetArrayRead(A, (const PetscScalar **)&given->values);
  default:
    return MatSeqAIJGetCSRAndMemType(A, &given->row_start, &given->column, &given->values, NULL);
  }
}

// A probe that is called sits in the hook's field. One that is handed out sits in an array's.
static PetscErrorCode Probe(Mat dummy, Hook hook) {
  Word *words = dummy->data;
  PetscFunctionBegin;
  fields.hooks[hook] = -1;
  for (int i = 0; i < DUMMY_WORDS; i++) {
    AIJArrays given = {0};
    words[i] = hook == GET_ROWS ? (Word){.rows_hook = RowsProbe} : (Word){.array_hook = ArrayProbe};
    probe_was_called = false;
    PetscCall(CallPublicFunction(dummy, hook, &given));
    words[i] = (Word){0};
    if (probe_was_called) fields.hooks[hook] = i;
    if (given.row_start) fields.row_start = i;
    if (given.column) fields.column = i;
    if (given.values) fields.values = i;
  }
  PetscCheck(fields.hooks[hook] >= 0, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "petsc-opencl: this PETSc has no hook behind MatSeqAIJGetArray() or one of its kin, "
             "so changes of a matrix could be missed. Use a release that the plugin supports");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LearnFields(Mat model) {
  Word words[DUMMY_WORDS] = {0};
  struct _p_Mat dummy = *model;
  PetscFunctionBegin;
  dummy.data = words;
  dummy.preallocated = PETSC_TRUE;
  for (Hook hook = 0; hook < HOOKS; hook++) PetscCall(Probe(&dummy, hook));
  fields.is_known = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatSeqAIJSetHooks(Mat A, const AIJHooks *hooks) {
  Word *words = A->data;
  PetscFunctionBegin;
  if (!fields.is_known) PetscCall(LearnFields(A));
  if (words[fields.hooks[GET]].array_hook) PetscFunctionReturn(PETSC_SUCCESS);
  words[fields.hooks[GET]].array_hook = hooks->get;
  words[fields.hooks[RESTORE]].array_hook = hooks->restore;
  words[fields.hooks[GET_TO_WRITE]].array_hook = hooks->get_to_write;
  words[fields.hooks[RESTORE_WRITTEN]].array_hook = hooks->restore_written;
  words[fields.hooks[GET_TO_READ]].array_hook = hooks->get_to_read;
  words[fields.hooks[GET_ROWS]].rows_hook = hooks->get_rows;
  PetscFunctionReturn(PETSC_SUCCESS);
}

AIJArrays MatSeqAIJPeek(Mat A) {
  const Word *words = A->data;
  return (AIJArrays){.row_start = words[fields.row_start].address,
                     .column = words[fields.column].address,
                     .values = words[fields.values].address};
}

bool MatRowsAreOnlyRead(void) {
  return IsCalledFrom("MatConvert");
}
