#include "plugin/takeover/table.h"

#include "plugin/mat/type/type.h"
#include "plugin/pc/wrappers.h"
#include "plugin/petscopencl.h"
#include "plugin/residency/mat_watch.h"
#include "plugin/takeover/gather/amg.h"
#include "plugin/takeover/gather/deferred_lu.h"
#include "plugin/takeover/interpose.h"
#include "plugin/takeover/stand_in.h"
#include "plugin/vec/type.h"

#include <petscksp.h>
#include <petscsf.h>

typedef PetscErrorCode AfterCreation(PetscObject object);

// Takeover leaves dense matrices on the host, but one may be made on an array of ours.
static PetscErrorCode WatchDense(PetscObject object) {
  return MatWatch((Mat)object);
}

static const struct {
  PetscErrorCode (*initialize)(void);
  PetscFunctionList *list;
  const char *type; // NULL for every type in the list
  AfterCreation *after;
} table[] = {
    {VecInitializePackage, &VecList, VECSEQ, VecTakeOver},
    {VecInitializePackage, &VecList, VECMPI, VecTakeOver},
    {MatInitializePackage, &MatList, MATSEQAIJ, MatTakeOver},
    {MatInitializePackage, &MatList, MATMPIAIJ, MatTakeOver},
    {MatInitializePackage, &MatList, MATSEQBAIJ, MatTakeOver},
    {MatInitializePackage, &MatList, MATMPIBAIJ, MatTakeOver},
    {MatInitializePackage, &MatList, MATSEQDENSE, WatchDense},
    {MatInitializePackage, &MatList, MATMPIDENSE, WatchDense},
    {MatInitializePackage, &MatList, MATHYPRE, InterposeHypre},
    {PetscSFInitializePackage, &PetscSFList, PETSCSFBASIC, InterposeScatter},
    {PCInitializePackage, &PCList, PCJACOBI, InterposeJacobi},
    {PCInitializePackage, &PCList, PCBJACOBI, InterposeBlockJacobi},
    {PCInitializePackage, &PCList, PCILU, InterposeILU},
    {PCInitializePackage, &PCList, PCICC, InterposeICC},
    {PCInitializePackage, &PCList, PCLU, InterposeLU},
    {PCInitializePackage, &PCList, PCREDUNDANT, InterposeRedundant},
    {PCInitializePackage, &PCList, PCPBJACOBI, InterposePointBlocks},
    {PCInitializePackage, &PCList, PCVPBJACOBI, InterposePointBlocks},
    {PCInitializePackage, &PCList, PCFIELDSPLIT, InterposeFieldSplit},
    {PCInitializePackage, &PCList, PCMG, InterposeMultigrid},
    {PCInitializePackage, &PCList, PCGAMG, InterposeMultigrid},
    {PCInitializePackage, &PCList, PCGAMG, InterposeHostMultigrid},
    {PCInitializePackage, &PCList, PCML, InterposeHostMultigrid},
    {PCInitializePackage, &PCList, PCHYPRE, InterposeHostMultigrid},
    {PCInitializePackage, &PCList, PCAMGOPENCL, InterposeAMG},
    {KSPInitializePackage, &KSPList, NULL, InterposeKSP},
};

// A creator is not told which name it was found under, so each name needs a function of its own.
typedef PetscErrorCode Creator(PetscObject);

enum { SLOTS = 0200 };

static struct {
  Creator *stock;
  AfterCreation *after;
} slots[SLOTS];
static int slots_used;

static PetscErrorCode CreateThrough(int slot, PetscObject object) {
  PetscFunctionBegin;
  PetscCall(slots[slot].stock(object));
  PetscCall(slots[slot].after(object));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The slots' numbers, in octal.
#define EIGHT(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define THIRTY_TWO(f, a, b, c, d) EIGHT(f, a) EIGHT(f, b) EIGHT(f, c) EIGHT(f, d)
#define EACH_SLOT(f)                                                                               \
  THIRTY_TWO(f, 000, 001, 002, 003)                                                                \
  THIRTY_TWO(f, 004, 005, 006, 007)                                                                \
  THIRTY_TWO(f, 010, 011, 012, 013)                                                                \
  THIRTY_TWO(f, 014, 015, 016, 017)

#define DEFINE_CREATOR(slot)                                                                       \
  static PetscErrorCode Create##slot(PetscObject object) {                                         \
    return CreateThrough(slot, object);                                                            \
  }
#define NAME_CREATOR(slot) Create##slot,

EACH_SLOT(DEFINE_CREATOR)
static Creator *const creators[SLOTS] = {EACH_SLOT(NAME_CREATOR)};

static PetscErrorCode Replace(PetscFunctionList *list, const char type[], AfterCreation *after) {
  PetscFunctionBegin;
  PetscCheck(slots_used < SLOTS, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "petsc-opencl cannot wrap more than %d types", SLOTS);
  PetscCall(PetscFunctionListFind(*list, type, &slots[slots_used].stock));
  if (!slots[slots_used].stock) PetscFunctionReturn(PETSC_SUCCESS);
  slots[slots_used].after = after;
  PetscCall(PetscFunctionListAdd(list, type, creators[slots_used]));
  slots_used++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReplaceEvery(PetscFunctionList *list, AfterCreation *after) {
  SCRATCH_ARRAY(const char *, types);
  int count;
  PetscFunctionBegin;
  PetscCall(PetscFunctionListGet(*list, &types, &count));
  for (int i = 0; i < count && types[i]; i++) PetscCall(Replace(list, types[i], after));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InterposeAll(void) {
  PetscFunctionBegin;
  slots_used = 0;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(table); i++) {
    PetscCall(table[i].initialize());
    if (table[i].type)
      PetscCall(Replace(table[i].list, table[i].type, table[i].after));
    else
      PetscCall(ReplaceEvery(table[i].list, table[i].after));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
