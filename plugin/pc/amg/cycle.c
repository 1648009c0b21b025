// Hands the levels to PCMG, which numbers them from the coarsest.
#include "plugin/pc/amg/hierarchy.h"
#include "plugin/pc/amg/level_shell.h"
#include "plugin/petsc/attachment.h"
#include "plugin/petsc/solver_internals.h"
#include "plugin/vec/create.h"

// The part of the spectrum that Chebyshev damps, as multiples of the largest eigenvalue's estimate.
static const PetscReal lower_bound = (PetscReal)0.1, upper_bound = (PetscReal)1.1;
enum { SMOOTHING_STEPS = 2 };

static PetscErrorCode UsePlainJacobi(PC pc) {
  PetscFunctionBegin;
  PetscCall(PCSetType(pc, PCJACOBI));
  PetscCall(PCJacobiSetFixDiagonal(pc, PETSC_FALSE)); // which would take a pass on the host
  PetscFunctionReturn(PETSC_SUCCESS);
}

// ILU and symmetric Gauss-Seidel work on each rank's own block, and take one step.
static PetscErrorCode UseSmoother(KSP ksp, Smoother smoother, Mat A) {
  const bool is_chebyshev = smoother == SMOOTHER_CHEBYSHEV;
  PC pc;
  PetscFunctionBegin;
  PetscCall(KSPSetType(ksp, is_chebyshev ? KSPCHEBYSHEV : KSPRICHARDSON));
  PetscCall(KSPSetNormType(ksp, KSP_NORM_NONE));
  PetscCall(KSPSetConvergenceTest(ksp, KSPConvergedSkip, NULL, NULL));
  PetscCall(KSPSetTolerances(ksp, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT,
                             is_chebyshev ? SMOOTHING_STEPS : 1));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetFailedReason(pc, PC_NOERROR));
  if (is_chebyshev)
    PetscCall(UsePlainJacobi(pc));
  else
    PetscCall(PCSetType(pc, smoother == SMOOTHER_GAUSS_SEIDEL ? PCSOR
                            : A->rmap->size > 1               ? PCBJACOBI
                                                              : PCILU));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Sets `says_otherwise` if the solver's option is given with another value than `ours`, or with any
// if that is NULL. The solver cannot be asked, as PCMG reads its options only later.
static PetscErrorCode OptionSaysOtherwise(KSP ksp, const char name[], const char ours[],
                                          bool *says_otherwise) {
  PetscObject object = (PetscObject)ksp;
  char value[64] = "";
  PetscBool is_set;
  PetscFunctionBegin;
  PetscCall(
      PetscOptionsGetString(object->options, object->prefix, name, value, sizeof value, &is_set));
  if (is_set && (!ours || strcmp(value, ours) != 0)) *says_otherwise = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// With 0, the smoother estimates its own bounds again. It forgets those that it was given only when
// its type changes.
static PetscErrorCode SetBounds(KSP ksp, PetscReal largest) {
  static const char mark[] = "petsc-opencl bounds";
  bool had_bounds;
  PetscFunctionBegin;
  PetscCall(AttachmentGetFlag((PetscObject)ksp, mark, &had_bounds));
  if (largest > 0) {
    PetscCall(AttachmentSetFlag((PetscObject)ksp, mark, true));
    PetscCall(KSPChebyshevSetEigenvalues(ksp, upper_bound * largest, lower_bound * largest));
  } else if (had_bounds) {
    PetscCall(AttachmentDrop((PetscObject)ksp, mark));
    PetscCall(KSPSetType(ksp, KSPRICHARDSON));
    PetscCall(KSPSetType(ksp, KSPCHEBYSHEV));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The estimate holds only for plain Jacobi. With any other, or with 0, Chebyshev makes its own.
static PetscErrorCode GiveEigenvalues(KSP ksp, PetscReal largest) {
  PetscBool is_chebyshev, is_jacobi;
  bool differs = false;
  PC pc;
  PetscFunctionBegin;
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PetscObjectTypeCompare((PetscObject)ksp, KSPCHEBYSHEV, &is_chebyshev));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCJACOBI, &is_jacobi));
  if (!is_chebyshev) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(OptionSaysOtherwise(ksp, "-pc_type", PCJACOBI, &differs));
  PetscCall(OptionSaysOtherwise(ksp, "-pc_jacobi_type", "diagonal", &differs));
  PetscCall(OptionSaysOtherwise(ksp, "-ksp_chebyshev_esteig", NULL, &differs));
  PetscCall(OptionSaysOtherwise(ksp, "-ksp_chebyshev_eigenvalues", NULL, &differs));
  PetscCall(SetBounds(ksp, is_jacobi && !differs ? largest : 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A coarsest level that is too large for a dense inverse is only smoothed.
static PetscErrorCode CreateCoarseSolver(KSP ksp, const Level *level, Smoother smoother) {
  PC pc;
  PetscFunctionBegin;
  if (level->largest_eigenvalue > 0) {
    PetscCall(UseSmoother(ksp, smoother, level->A));
  } else {
    PetscCall(KSPSetType(ksp, KSPPREONLY));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(UseDenseInverse(pc));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetTransfers(PC pc, PetscInt number, Mat P) {
  SCRATCH_MAT(R);
  PetscFunctionBegin;
  PetscCall(PCMGSetInterpolation(pc, number, P));
  if (PetscDefined(USE_COMPLEX)) PetscCall(RestrictionCreate(P, &R));
  PetscCall(PCMGSetRestriction(pc, number, R ? R : P));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CycleCreate(PC pc, const Hierarchy *hierarchy, Smoother smoother) {
  KSP ksp;
  PetscFunctionBegin;
  PetscCall(PCMGSetLevels(pc, hierarchy->count, NULL));
  for (PetscInt number = 0; number < hierarchy->count; number++) {
    const Level *level = &hierarchy->levels[hierarchy->count - 1 - number];
    PetscCall(PCMGGetSmoother(pc, number, &ksp));
    PetscCall(number ? UseSmoother(ksp, smoother, level->A)
                     : CreateCoarseSolver(ksp, level, smoother));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PCMG would make these itself, and zero their host arrays, which are seldom used.
static PetscErrorCode SetVector(PC pc, PetscInt number, const Level *level,
                                PetscErrorCode set(PC, PetscInt, Vec)) {
  SCRATCH_VEC(v);
  KSP ksp;
  PetscFunctionBegin;
  PetscCall(VecCreateOnDevice(level->A->rmap, &v));
  PetscCall(set(pc, number, v));
  PetscCall(PCMGGetSmoother(pc, number, &ksp));
  PetscCall(KSPSetModelOfWorkVectors(ksp, v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CycleUpdate(PC pc, const Hierarchy *hierarchy) {
  KSP ksp;
  PetscFunctionBegin;
  for (PetscInt number = 0; number < hierarchy->count; number++) {
    const Level *level = &hierarchy->levels[hierarchy->count - 1 - number];
    const bool uses_operator = level == hierarchy->levels && pc->useAmat && pc->mat != pc->pmat;
    PetscCall(PCMGGetSmoother(pc, number, &ksp));
    if (number) PetscCall(SetTransfers(pc, number, level->P));
    if (number) PetscCall(SetVector(pc, number, level, PCMGSetR));
    if (level != hierarchy->levels) PetscCall(SetVector(pc, number, level, PCMGSetRhs));
    if (level != hierarchy->levels) PetscCall(SetVector(pc, number, level, PCMGSetX));
    Mat A = LevelOperator(level);
    PetscCall(KSPSetOperators(ksp, uses_operator ? pc->mat : A, A));
    PetscCall(GiveEigenvalues(ksp, uses_operator ? 0 : level->largest_eigenvalue));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PCMG copies the matrices of the down smoother to a separate up smoother, which would have no
// guard. So a level with two smoothers gets the matrix itself.
PetscErrorCode CycleGuardLevels(PC pc) {
  const PC_MG *mg = pc->data;
  PetscFunctionBegin;
  for (PetscInt number = 0; number < mg->nlevels; number++) {
    const PC_MG_Levels *level = mg->levels[number];
    const bool has_two = level->smoothu && level->smoothu != level->smoothd;
    PetscCall((has_two ? LevelShellRemove : LevelShellGuard)(level->smoothd));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
