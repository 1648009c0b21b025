#include "plugin/takeover/gather/choice.h"

#include "plugin/mat/symmetric_twin.h"
#include "plugin/options.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/names.h"
#include "plugin/takeover/gather/mat_twins.h"
#include "plugin/takeover/gather/pc.h"
#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/vec.h"
#include "plugin/vec/nest.h"

#include <petsc/private/matimpl.h>

// Gathering and factoring new values takes about as long as this many iterations on all the cores.
enum { ITERATIONS_THAT_REPAY_NEW_VALUES = 8 };

static bool IsStandardOrGathered(Vec v) {
  return VecIsStandard(v) || VecIsGathered(v);
}

// Such an operator stands in for the SBAIJ matrix that the preconditioner was made from.
static PetscErrorCode HasSymmetricTwin(PC pc, bool *has) {
  PetscFunctionBegin;
  PetscCall(MatIsSymmetricStorage(pc->pmat, has));
  if (*has) PetscCall(MatCanBeGathered(pc->mat, has));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Only some preconditioners work through the blocks of a MATNEST and the parts of a VECNEST.
static PetscErrorCode HasFittingTypes(KSP ksp, bool *has) {
  const Vec vecs[] = {ksp->vec_sol, ksp->vec_rhs};
  const bool takes_nests = IsOfType(ksp->pc, "fieldsplit jacobi none");
  const bool multiplies_nests = IsOfType(ksp->pc->mat, MATNEST);
  PetscFunctionBegin;
  PetscCall((takes_nests ? MatBlocksCanBeGathered : MatCanBeGathered)(ksp->pc->pmat, has));
  if (!*has) PetscCall(HasSymmetricTwin(ksp->pc, has));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(vecs); i++)
    if (!VecEveryPart(vecs[i], IsStandardOrGathered) ||
        (VecIsNest(vecs[i]) && !(takes_nests && multiplies_nests)))
      *has = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Whether work on the object's ranks with this matrix could be gathered, before the groups are
// known.
static bool IsCandidate(void *object, Mat A) {
  return PluginOptionsGet()->takeover && GatheringPays(A->rmap->N, A->rmap->size, 1) &&
         !IsWithinOtherGathering(object);
}

// Collective. The gathering of the object's ranks, or NULL if the matrix is too small for its
// groups.
static PetscErrorCode FindIfItPays(void *object, Mat A, Gathering **gathering) {
  Gathering *found = NULL;
  PetscFunctionBegin;
  PetscCall(GatheringFind(object, &found));
  const bool pays = found && GatheringPays(A->rmap->N, found->group.ranks, found->group.count);
  *gathering = pays ? found : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A PC that gets a new type after its KSP's set-up is set up only by its first application. Stock's
// Richardson has by then decided against PCApplyRichardson(), which reports another reason. A
// gathered solve would set the PC up before that.
static bool DependsOnLateSetUp(KSP ksp) {
  return !ksp->pc->setupcalled && IsOfType(ksp, KSPRICHARDSON);
}

// From the types and sizes alone, which all ranks share. A single application of a preconditioner
// repays the vectors' journey only if it is a multigrid cycle.
static PetscErrorCode MayBeWorthGathering(KSP ksp, bool *may) {
  Mat A, P;
  PetscFunctionBegin;
  KSPPeekOperators(ksp, &A, &P);
  *may = A && P && IsCandidate(ksp, P) && PCHasRule(ksp->pc);
  if (*may) PetscCall(GatheringIsInForce((PetscObject)ksp, may));
  if (!*may) PetscFunctionReturn(PETSC_SUCCESS);
  if (KSPKeepsPointers(ksp) || (KSPAppliesPCOnce(ksp) && !PCIsMultigrid(ksp->pc))) *may = false;
  if (DependsOnLateSetUp(ksp)) *may = false;
  if (*may) PetscCall(HasFittingTypes(ksp, may));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// What the KSP was like at the start of its previous solve.
typedef struct {
  PetscInt total_iterations;
  PetscObjectState matrix_state;
} History;

// The previous solve is the forecast. Only preconditioners that depend on the partition anyway are
// turned away, so that the others give the same bits on any number of ranks.
static PetscErrorCode ExpectsShortSolve(KSP ksp, bool *expects) {
  static const char key[] = "petsc-opencl previous solve";
  const History now = {.total_iterations = ksp->totalits,
                       .matrix_state = ((PetscObject)ksp->pc->pmat)->state};
  const bool has_blocks = IsOfType(ksp->pc, "bjacobi asm sor");
  History *before;
  PetscFunctionBegin;
  PetscCall(AttachmentGet((PetscObject)ksp, key, &before));
  *expects = has_blocks && before && PluginOptionsGet()->min_size == DEFAULT_MIN_SIZE &&
             now.matrix_state != before->matrix_state &&
             now.total_iterations - before->total_iterations < ITERATIONS_THAT_REPAY_NEW_VALUES;
  if (!before) PetscCall(AttachmentCreate((PetscObject)ksp, key, sizeof now, NULL, &before));
  *before = now;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool HasRanksOf(const Gathering *gathering, KSP ksp) {
  const void *const parts[] = {ksp->pc->mat, ksp->pc->pmat, ksp->vec_rhs, ksp->vec_sol};
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(parts); i++)
    if (!GatheringIsFor(gathering, parts[i])) return false;
  return true;
}

PetscErrorCode KSPChooseGathering(KSP ksp, Gathering **gathering) {
  bool is_worth_it = false, is_short = false;
  Gathering *found = NULL;
  PetscFunctionBegin;
  *gathering = NULL;
  PetscCall(MayBeWorthGathering(ksp, &is_worth_it));
  if (is_worth_it) PetscCall(FindIfItPays(ksp, ksp->pc->pmat, &found));
  if (!found || !HasRanksOf(found, ksp)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ExpectsShortSolve(ksp, &is_short));
  PetscCall(GroupEveryRank(&found->group, &is_short));
  if (is_short)
    PetscCall(PetscInfo(ksp, "petsc-opencl: the solve stays on the host, as the last was too short "
                             "to repay new values\n"));
  else
    *gathering = found;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatChooseGathering(Mat A, Gathering **gathering) {
  bool may = IsCandidate(A, A) && !ActiveGatheringOf(A);
  PetscFunctionBegin;
  *gathering = NULL;
  if (may) PetscCall(GatheringIsInForce((PetscObject)A, &may));
  if (may) PetscCall(MatBlocksCanBeGathered(A, &may));
  if (may) PetscCall(FindIfItPays(A, A, gathering));
  PetscFunctionReturn(PETSC_SUCCESS);
}
