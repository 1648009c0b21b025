#include "plugin/report/diagnosis.h"

#include "plugin/petsc/mat_arrays.h"
#include "plugin/petsc/names.h"
#include "plugin/petsc/solver_internals.h"
#include "plugin/petscopencl.h"
#include "plugin/report/users_options.h"

enum { KEPT_DIAGNOSES = 256, PREFIX_SIZE = 96 };

static SolverProbes probes;
static PetscObjectId applied_once; // the PC of the latest KSP, if that only applies it

// A direct-mapped cache, indexed by the solver's id.
typedef struct {
  PetscObjectId solver, matrix;
  const char *type;
  Diagnosis diagnosis;
} Kept;

static Kept kept[KEPT_DIAGNOSES];

void DiagnosesStart(SolverProbes given) {
  probes = given;
  memset(kept, 0, sizeof kept);
}

void DiagnosesNoteMethod(KSP ksp) {
  applied_once = ksp->pc && KSPAppliesPCOnce(ksp) ? ((PetscObject)ksp->pc)->id : 0;
}

static MatrixPlace PlaceOf(Mat A) {
  return A ? probes.place_of(A) : MATRIX_ELSEWHERE;
}

static bool ReachesDevice(MatrixPlace place) {
  return place >= MATRIX_GATHERABLE;
}

Surroundings SurroundingsWithin(PC pc, Surroundings outer) {
  const MatrixPlace own = PlaceOf(pc->pmat);
  Surroundings within = outer;
  within.place = ReachesDevice(outer.place) ? outer.place : PetscMax(outer.place, own);
  within.is_in_pc = !IsOfType(pc, "shell python");
  within.is_in_factor = IsOfType(pc, "lu cholesky ilu icc qr");
  within.is_in_blocks |= IsOfType(pc, "bjacobi asm gasm");
  within.is_in_multigrid |= IsOfType(pc, "mg gamg ml hmg amgopencl bddc hpddm redundant telescope");
  return within;
}

// What is said of a solver's time.
typedef struct {
  char prefix[PREFIX_SIZE]; // of its options
  char name[ROW_TEXT_SIZE / 2], change[2 * ROW_TEXT_SIZE];
  const char *note;
  const char *option;            // the PC's option that the change sets, if it sets one
  bool moves_set_up, moves_work; // if it moves neither, it moves only the solves on the host
} Verdict;

// All levels of a multigrid take their options from one prefix.
static void FindPrefix(PetscObject solver, Verdict *verdict) {
  static const char levels[] = "mg_levels_";
  (void)snprintf(verdict->prefix, sizeof verdict->prefix, "%s",
                 solver->prefix ? solver->prefix : "");
  for (char *at = verdict->prefix; (at = strstr(at, levels));) {
    at += strlen(levels);
    const size_t digits = strspn(at, "0123456789");
    if (digits && at[digits] == '_') memmove(at, at + digits + 1, strlen(at + digits));
  }
}

#define ADVISE(verdict, ...) (void)snprintf((verdict)->change, sizeof(verdict)->change, __VA_ARGS__)

// For a solver whose matrix does not reach the device.
static void JudgePlace(MatrixPlace place, bool has_kernels, Verdict *verdict) {
  if (place == MATRIX_SMALL)
    verdict->note = "the matrix is below -opencl_min_size, where the host is faster";
  if (place == MATRIX_WITHOUT_GPU) verdict->note = "a rank has no usable GPU";
  if (place != MATRIX_NOT_TAKEN_OVER) return;
  verdict->note = "the matrix is of a stock type";
  verdict->moves_work = true;
  if (has_kernels) ADVISE(verdict, "-opencl_takeover: runs stock matrices and vectors on a GPU");
}

// Multigrid and ILU divide by the diagonal, so a saddle point rules them out.
static bool HasFullDiagonal(Mat A) {
  MatBlocks blocks = {0};
  MatArrays a = {0};
  if (!IsOfType(A, "seqaij mpiaij seqaijopencl mpiaijopencl seqbaij mpibaij")) return false;
  if (MatGetBlocks(A, &blocks) || !blocks.diagonal || MatPeekArrays(blocks.diagonal, &a))
    return false;
  if (a.rows && (!a.row_start || !a.column || !a.values)) return false;
  const size_t side = PetscMax(a.block_size, 1);
  for (size_t row = 0; row < a.rows; row++) {
    PetscInt at = a.row_start[row];
    while (at < a.row_start[row + 1] && a.column[at] != (PetscInt)row) at++;
    if (at == a.row_start[row + 1]) return false;
    for (size_t i = 0; i < side; i++)
      if (a.values[((size_t)at * side + i) * side + i] == (PetscScalar)0) return false;
  }
  return true;
}

static bool HasBlocks(Mat A) {
  return IsOfType(A, "seqbaij mpibaij");
}

static void AdviseOption(Verdict *verdict, const char option[], const char value[],
                         const char effect[]) {
  const size_t length = strlen(verdict->change);
  verdict->option = option;
  (void)snprintf(verdict->change + length, sizeof verdict->change - length, "-%s%s %s: %s",
                 verdict->prefix, option, value, effect);
}

// A multigrid needs its coarse solve exact, and so does an eigensolver its shifted one.
static void JudgeCompleteFactor(PC pc, Surroundings outer, Verdict *verdict) {
  const MatrixPlace place = outer.is_in_blocks ? outer.place : PlaceOf(pc->pmat);
  verdict->note = "a large sparse direct solve has no form for the device";
  verdict->moves_set_up = true;
  if (outer.is_in_multigrid || outer.is_in_eigensolver || !ReachesDevice(place) ||
      !HasFullDiagonal(pc->pmat))
    return;
  if (outer.is_in_blocks) {
    AdviseOption(verdict, "pc_type", PCILU,
                 "solves the blocks inexactly on the device, in more iterations");
    return;
  }
  if (applied_once == ((PetscObject)pc)->id) ADVISE(verdict, "-%sksp_type gmres ", verdict->prefix);
  AdviseOption(verdict, "pc_type", PCAMGOPENCL,
               "iterates to a tolerance on the device, which suits diffusion and elasticity");
}

// In a gathered solve stock sets the factors up in any case, and the leaders solve with any fill.
static void JudgeIncompleteFactor(PC pc, const char package[], MatrixPlace place,
                                  Verdict *verdict) {
  const bool has_our_name = IsOfType(pc->pmat, "seqaijopencl");
  const bool is_ours = IsAmong(package, has_our_name ? "opencl" : "opencl petsc");
  PetscInt levels = 0;
  (void)PCFactorGetLevels(pc, &levels);
  verdict->moves_set_up = place == MATRIX_ON_DEVICE;
  if (HasBlocks(pc->pmat) && !IsOfType(pc, "ilu")) {
    verdict->note = "ICC has no kernels for BAIJ";
  } else if (!is_ours) {
    verdict->note = "the package runs on the host";
    AdviseOption(verdict, "pc_factor_mat_solver_type",
                 has_our_name ? MATSOLVEROPENCL : MATSOLVERPETSC,
                 "factors and solves on the device");
  } else if (levels > 0 && place == MATRIX_ON_DEVICE) {
    verdict->note =
        "with fill, the host finds the pattern, and keeps a factor that the device cannot take";
    AdviseOption(
        verdict, "pc_factor_levels", "0",
        "keeps the matrix's own pattern, which leaves less to the host, in more iterations");
  } else if (place == MATRIX_GATHERABLE) {
    verdict->note =
        "ranks that share a device factor their own blocks, and solve unless the solve is gathered";
  } else {
    verdict->note =
        "the host keeps the ordering, and a factor that is too serial or has a failed pivot";
  }
}

static void JudgeSweeps(PC pc, Verdict *verdict) {
  verdict->note = "the device has no sweeps for this matrix, or the solve is not gathered";
  AdviseOption(verdict, "pc_type", HasBlocks(pc->pmat) ? PCPBJACOBI : PCJACOBI,
               "runs on the device, in more iterations");
}

// GAMG's and ML's cycles are PCMG's, which the device can run in any case.
static void JudgeMultigrid(PC pc, Verdict *verdict) {
  verdict->moves_set_up = true;
  verdict->moves_work = IsOfType(pc, "hypre");
  verdict->note = verdict->moves_work ? "hypre runs on the host" : "it coarsens on the host";
  if (probes.could_be_replaced(pc) && ReachesDevice(PlaceOf(pc->pmat)))
    ADVISE(verdict, "-opencl_replace_amg: lets amgopencl do this multigrid's work on the device, "
                    "whatever the program sets, with other iteration counts");
}

// A factor's package, or which of hypre's solvers it is.
static const char *VariantOf(PC pc) {
  const char *name = IsOfType(pc, "hypre") ? "PCHYPREGetType_C" : "PCFactorGetMatSolverType_C";
  PetscErrorCode (*get)(PC, const char **) = NULL;
  const char *variant = NULL;
  return !PetscObjectQueryFunction((PetscObject)pc, name, &get) && get && !get(pc, &variant)
             ? variant
             : NULL;
}

// An inner solver may read its options only later.
static void TellWhereToSet(PC pc, Surroundings outer, Verdict *verdict) {
  const size_t length = strlen(verdict->change);
  const char *cause = NULL;
  if (!pc->setfromoptionscalled && !outer.is_in_pc)
    cause = "reads no options for this solver";
  else if (OptionIsProgramsOwn((PetscObject)pc, verdict->option))
    cause = "sets this option itself, over the command line";
  if (cause)
    (void)snprintf(verdict->change + length, sizeof verdict->change - length,
                   ". The program %s, so make the change in its code", cause);
}

static void Judge(PC pc, Surroundings outer, MatrixPlace place, Verdict *verdict) {
  const char *type = ((PetscObject)pc)->type_name, *variant = VariantOf(pc);
  const bool is_multigrid = IsOfType(pc, "hypre gamg ml");
  (void)snprintf(verdict->name, sizeof verdict->name, "%s%s%s", type ? type : "a PC",
                 !variant       ? ""
                 : is_multigrid ? " "
                                : " by ",
                 variant ? variant : "");
  if (probes.stand_in_of(pc))
    (void)snprintf(verdict->name, sizeof verdict->name, PCAMGOPENCL " in the place of %s", type);
  else if (IsOfType(pc, "lu cholesky") && place != MATRIX_SMALL)
    JudgeCompleteFactor(pc, outer, verdict);
  else if (!ReachesDevice(place))
    JudgePlace(place, IsOfType(pc, "none jacobi pbjacobi bjacobi asm ilu icc sor mg gamg"),
               verdict);
  else if (is_multigrid)
    JudgeMultigrid(pc, verdict);
  else if (IsOfType(pc, "ilu icc"))
    JudgeIncompleteFactor(pc, variant, place, verdict);
  else if (IsOfType(pc, "sor eisenstat"))
    JudgeSweeps(pc, verdict);
  if (verdict->option) TellWhereToSet(pc, outer, verdict);
}

static Row *ItemFor(const Verdict *verdict, TimePart part, const char what[], bool applies) {
  const bool has_prefix = *verdict->prefix;
  char name[ROW_TEXT_SIZE];
  (void)snprintf(name, sizeof name, "%.20s %s%s%s%s", what, verdict->name, has_prefix ? " (-" : "",
                 verdict->prefix, has_prefix ? ")" : "");
  return TimelineItem(part, name, applies && verdict->note ? verdict->note : "",
                      applies ? verdict->change : "");
}

// Whether the cache holds the solver's diagnosis. If not, its slot is taken for the solver, and the
// caller fills it.
static bool Recall(PetscObject solver, Mat A, Diagnosis **diagnosis) {
  const Kept key = {
      .solver = solver->id, .matrix = A ? ((PetscObject)A)->id : 0, .type = solver->type_name};
  Kept *place = &kept[(uint64_t)solver->id % KEPT_DIAGNOSES];
  const bool is_known =
      place->solver == key.solver && place->matrix == key.matrix && place->type == key.type;
  if (!is_known) *place = key;
  *diagnosis = &place->diagnosis;
  return is_known;
}

const Diagnosis *DiagnosePC(PC pc, Surroundings outer, bool is_new) {
  Diagnosis *diagnosis;
  if (Recall((PetscObject)pc, pc->pmat, &diagnosis) && !is_new) return diagnosis;
  const Surroundings within = SurroundingsWithin(pc, outer);
  const TimePart part = within.is_in_pc ? PART_HOST : PART_PROGRAM;
  Verdict verdict = {0};
  FindPrefix((PetscObject)pc, &verdict);
  if (within.is_in_pc)
    Judge(pc, outer, within.place, &verdict);
  else
    (void)snprintf(verdict.name, sizeof verdict.name, "the program's preconditioner");
  const bool is_misplaced = !ReachesDevice(within.place);
  const bool has_solves = within.is_in_factor || IsOfType(pc, "sor eisenstat");
  *diagnosis =
      (Diagnosis){.set_up = ItemFor(&verdict, part, "set-up of",
                                    verdict.moves_set_up || (is_misplaced && !*verdict.change)),
                  .work = ItemFor(&verdict, part, "applications of",
                                  verdict.moves_work || (is_misplaced && !has_solves)),
                  .transfers = ItemFor(&verdict, PART_TRANSFERS, "transfers for",
                                       verdict.moves_work || has_solves),
                  .host_solves = has_solves ? ItemFor(&verdict, part, "solves with", true) : NULL,
                  .within = within};
  return diagnosis;
}

const Diagnosis *DiagnoseKSP(KSP ksp, Surroundings outer) {
  const char *type = ((PetscObject)ksp)->type_name;
  Diagnosis *diagnosis;
  Mat A, P;
  KSPPeekOperators(ksp, &A, &P);
  if (Recall((PetscObject)ksp, A, &diagnosis)) return diagnosis;
  const MatrixPlace of_operator = PlaceOf(A), of_preconditioner = PlaceOf(P);
  Verdict verdict = {0};
  FindPrefix((PetscObject)ksp, &verdict);
  (void)snprintf(verdict.name, sizeof verdict.name, "%s", type ? type : "a KSP");
  JudgePlace(of_operator, true, &verdict);
  Row *steps = ItemFor(&verdict, PART_HOST, "steps of", true);
  *diagnosis = (Diagnosis){.set_up = steps,
                           .work = steps,
                           .transfers = ItemFor(&verdict, PART_TRANSFERS, "transfers for", false),
                           .within = outer};
  diagnosis->within.place = PetscMax(outer.place, PetscMax(of_operator, of_preconditioner));
  return diagnosis;
}
