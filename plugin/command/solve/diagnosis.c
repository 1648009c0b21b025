// Why a solve went wrong, and what to try that is not in use already.
#include "plugin/command/solve/solve.h"
#include "plugin/command/solve/survey.h"
#include "plugin/petsc/names.h"

#include <stdarg.h>

enum { SUSPECT_RESIDUAL = 100 };   // times the tolerance
enum { ROUNDING_RESIDUAL = 1000 }; // times the machine's epsilon
enum { MOST_DENSE_ROWS = 20000 };

typedef struct {
  const Outcome *outcome;
  const Settings *used;
  Survey system;
  char *text;
  int remedies;
} Case;

__attribute__((format(printf, 2, 3))) static void Say(Case *self, const char format[], ...) {
  const size_t used = strlen(self->text);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(self->text + used, ADVICE_SIZE - used, format, arguments);
  va_end(arguments);
}

// Adds a remedy, with the arguments of printf(), to the closing sentence if it can help.
#define Offer(self, can_help, ...)                                                                 \
  do {                                                                                             \
    if (!(can_help)) break;                                                                        \
    Say(self, (self)->remedies++ ? ", or " : " Try ");                                             \
    Say(self, __VA_ARGS__);                                                                        \
  } while (0)

static bool UsesKsp(const Case *self, const char list[]) {
  return IsAmong(self->used->ksp_type, list);
}

static bool UsesPC(const Case *self, const char list[]) {
  return IsAmong(self->used->pc_type, list);
}

static bool MayBeDefinite(const Survey *system) {
  return system->is_hermitian && !system->zero_diagonal_row &&
         !(system->has_positive_diagonal && system->has_negative_diagonal);
}

// ICC and Cholesky read only one triangle.
static bool FactorsHalf(const Settings *used) {
  return IsAmong(used->inner_pc_type, "icc cholesky");
}

static bool IsDense(const Settings *used) {
  return strstr(used->mat_type, "dense") != NULL;
}

// PETSc's own sparse LU does not pivot, and no LU solves a singular system.
static void OfferDirectSolve(Case *self, bool must_pivot) {
  const bool is_direct = UsesPC(self, "lu cholesky");
  const bool pivots = UsesPC(self, "lu") && (IsDense(self->used) || self->used->has_package);
  const char *where = PetscGlobalSize > 1 ? " on one rank" : "";
  if (self->system.rows_sum_to_zero) return;
  if (!must_pivot && !is_direct && !self->system.zero_diagonal_row)
    Offer(self, true, "-pc_type lu%s", where);
  else if (self->system.rows <= MOST_DENSE_ROWS)
    Offer(self, !pivots, "an LU that pivots%s: -mat_type denseopencl -pc_type lu", where);
  else
    Offer(self, !pivots && PetscDefined(HAVE_MUMPS),
          "an LU that pivots: -mat_type aij -pc_type lu -pc_factor_mat_solver_type mumps");
}

// Each of the functions below adds its sentences if it applies. One that returns a bool says
// whether it did, and is then the whole explanation.
static void ExplainTriangle(Case *self) {
  if (self->system.has_lower == self->system.has_upper) return;
  Say(self,
      " The matrix is %s triangular, and perhaps half of a symmetric one. If so, save it whole, "
      "or as Matrix Market with 'symmetric' in the place of 'general' on the first line.",
      self->system.has_lower ? "lower" : "upper");
}

static void ExplainRowSums(Case *self) {
  if (!self->system.rows_sum_to_zero) return;
  Say(self, " Every row sums to zero, so the matrix is singular, as with only Neumann conditions. "
            "Fix one unknown, or see that b is in the matrix's range.");
}

static bool ExplainRounding(Case *self) {
  const double residual = self->outcome->true_residual;
  if (!(residual < ROUNDING_RESIDUAL * PETSC_MACHINE_EPSILON) || self->used->tolerance > residual)
    return false;
  Say(self, " The true residual is as small as rounding allows.");
  Offer(self, true, "-ksp_rtol above %.0e", 10 * PetscMax(residual, PETSC_MACHINE_EPSILON));
  return true;
}

static bool ExplainEmptyRow(Case *self) {
  if (!self->system.empty_row) return false;
  Say(self,
      " Row %" PetscInt_FMT ", counted from 1, holds only zeros, so the matrix is singular. "
      "Check that the file is whole.",
      self->system.empty_row);
  return true;
}

// A solver's norms and inner products square the values of b, and of b over the matrix.
static bool ExplainScale(Case *self) {
  const double A = self->system.largest_in_matrix, b = self->system.largest_in_right_side;
  const double most = sqrt((double)PETSC_MAX_REAL * PETSC_MACHINE_EPSILON);
  const bool overflows = PetscMax(b, b / A) > most || A * PetscMin(b, 1) > most;
  const bool underflows = b > 0 && PetscMin(b, b / A) < 1 / most;
  if (!overflows && !underflows) return false;
  Say(self,
      " The largest values are %.1e in the matrix and %.1e in b, so the solver's norms %s. "
      "Scale both to be near 1.",
      A, b, overflows ? "overflow" : "underflow");
  return true;
}

static bool ExplainAsymmetry(Case *self) {
  const Survey *system = &self->system;
  const bool ksp_is_wrong = self->used->needs_symmetry && !system->is_hermitian;
  const bool pc_is_wrong =
      FactorsHalf(self->used) && !system->is_hermitian && !system->is_symmetric;
  if (!ksp_is_wrong && !pc_is_wrong) return false;
  Say(self, " As it was read, the matrix is not %s, which %s needs.",
      ksp_is_wrong && PetscDefined(USE_COMPLEX) ? "Hermitian" : "symmetric",
      ksp_is_wrong ? self->used->ksp_type : self->used->inner_pc_type);
  Offer(self, ksp_is_wrong, "-ksp_type gmres");
  if (pc_is_wrong)
    Say(self, "%s-%spc_type %s", self->remedies++ ? " " : " Try ", self->used->inner_prefix,
        IsAmong(self->used->inner_pc_type, "icc") ? "ilu" : "lu");
  return true;
}

static void ExplainFailedPC(Case *self) {
  const Settings *used = self->used;
  const Survey *system = &self->system;
  if (self->outcome->pc_failure == PC_FACTOR_OUTMEMORY) {
    Say(self, " The factorization ran out of memory.");
    Offer(self, true, "a -pc_type that needs less, such as %s",
          UsesPC(self, "lu cholesky") ? "bjacobi" : "jacobi");
    return;
  }
  Say(self, " The preconditioner has failed, as it does at a zero pivot.");
  if (system->zero_diagonal_row)
    Say(self, " The diagonal has a zero in row %" PetscInt_FMT ", counted from 1.",
        system->zero_diagonal_row);
  Offer(self, system->block_size > 1 && !UsesPC(self, "pbjacobi"),
        "-pc_type pbjacobi, which pivots within the blocks of %" PetscInt_FMT, system->block_size);
  Offer(self,
        IsAmong(used->inner_pc_type, "ilu lu cholesky") && !used->is_shifted &&
            !used->has_package && !IsDense(used),
        "-%spc_factor_shift_type nonzero", used->inner_prefix);
  Offer(self, !system->zero_diagonal_row && !UsesPC(self, "jacobi") && !UsesKsp(self, "preonly"),
        "-pc_type jacobi");
  OfferDirectSolve(self, true);
}

static void ExplainIndefinite(Case *self) {
  const bool blames_pc = self->outcome->reason == KSP_DIVERGED_INDEFINITE_PC;
  Say(self, " This method needs a symmetric positive definite %s, and this one is not.",
      blames_pc ? "preconditioner" : "matrix");
  Offer(self, blames_pc && MayBeDefinite(&self->system) && !UsesPC(self, "jacobi"),
        "-pc_type jacobi");
  Offer(self,
        self->system.is_hermitian && !UsesKsp(self, "minres") &&
            (!blames_pc || !MayBeDefinite(&self->system)),
        "-ksp_type minres -pc_type jacobi -pc_jacobi_abs");
  Offer(self, !UsesKsp(self, "gmres"), "-ksp_type gmres");
}

static void ExplainSlowness(Case *self) {
  const Settings *used = self->used;
  const bool may_be_definite = MayBeDefinite(&self->system);
  Offer(self, true, "-ksp_max_it above %" PetscInt_FMT, used->most_iterations);
  Offer(self, used->restart && used->restart < self->outcome->iterations,
        "-ksp_gmres_restart above %" PetscInt_FMT, used->restart);
  Offer(self, may_be_definite && !used->needs_symmetry, "-ksp_type cg if the matrix is definite");
  Offer(self, !may_be_definite && UsesKsp(self, "richardson chebyshev"), "-ksp_type gmres");
  Offer(self,
        !self->system.zero_diagonal_row && !UsesPC(self, "amgopencl gamg hypre ml lu cholesky"),
        "-pc_type amgopencl");
  OfferDirectSolve(self, false);
}

static void ExplainBreakdown(Case *self) {
  if (UsesKsp(self, "richardson chebyshev"))
    Say(self, " This method diverges unless it suits the preconditioned matrix's eigenvalues.");
  else if (!self->system.rows_sum_to_zero)
    Say(self, " The matrix may be singular or badly scaled.");
  Offer(self, !UsesKsp(self, "gmres"), "-ksp_type gmres");
  Offer(self, UsesKsp(self, "gmres"), "-ksp_type bcgs");
  Offer(self, !self->system.zero_diagonal_row && !UsesPC(self, "jacobi lu cholesky"),
        "-pc_type jacobi");
  OfferDirectSolve(self, false);
}

static void ExplainFalseConvergence(Case *self) {
  const Settings *used = self->used;
  const Outcome *outcome = self->outcome;
  if (UsesKsp(self, "preonly") && UsesPC(self, "lu cholesky")) {
    Say(self, " The factor is inaccurate, so the matrix may be nearly singular.");
    Offer(self, true, "-ksp_type fgmres to refine x");
    OfferDirectSolve(self, true);
  } else if (outcome->reason == KSP_CONVERGED_ITS) {
    Say(self, " This solver ran its steps without looking at it, so x is no solution.");
    Offer(self, UsesKsp(self, "preonly"), "-ksp_type gmres");
    Offer(self, !UsesKsp(self, "preonly"), "the default -ksp_norm_type and -ksp_convergence_test");
  } else if (outcome->reason == KSP_CONVERGED_ATOL && outcome->last_norm > 0) {
    Say(self, " The solver stopped at its absolute tolerance.");
    Offer(self, true, "-ksp_atol below %g", (double)outcome->last_norm);
  } else if (used->norm_type != KSP_NORM_UNPRECONDITIONED && !UsesPC(self, "none")) {
    const bool takes_norm =
        UsesKsp(self, "cg cr pipecg groppcg fcg richardson chebyshev gmres bcgs");
    Say(self, " The solver watched a residual that the preconditioner has scaled.");
    Offer(self, true, takes_norm ? "-ksp_norm_type unpreconditioned" : "-ksp_type fgmres");
  } else {
    Say(self, " Rounding has parted it from the solver's own estimate, so the matrix may be too "
              "ill-conditioned for this -ksp_rtol.");
    OfferDirectSolve(self, false);
  }
}

static void ExplainReason(Case *self) {
  const KSPConvergedReason reason = self->outcome->reason;
  ExplainRowSums(self);
  if (reason > 0)
    ExplainFalseConvergence(self);
  else if (reason == KSP_DIVERGED_ITS)
    ExplainSlowness(self);
  else if (reason == KSP_DIVERGED_PC_FAILED)
    ExplainFailedPC(self);
  else if (reason == KSP_DIVERGED_INDEFINITE_MAT || reason == KSP_DIVERGED_INDEFINITE_PC)
    ExplainIndefinite(self);
  else
    ExplainBreakdown(self);
}

// No solver does better than rounding, whatever tolerance it was given.
bool IsFarFromTolerance(const Outcome *outcome) {
  return outcome->true_residual >
         SUSPECT_RESIDUAL * PetscMax(outcome->settings.tolerance, PETSC_MACHINE_EPSILON);
}

// A method for symmetric matrices can also converge on one triangle, to the answer of a system that
// nobody meant. So the matrix is looked at after such a solve even if it went well.
PetscErrorCode Diagnose(Mat A, Vec b, const Outcome *outcome, char text[ADVICE_SIZE]) {
  Case self = {.outcome = outcome, .used = &outcome->settings, .text = text};
  const bool falls_short = outcome->reason <= 0 || IsFarFromTolerance(outcome);
  PetscFunctionBegin;
  *text = '\0';
  if (!falls_short && !self.used->needs_symmetry && !FactorsHalf(self.used))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SurveySystem(A, b, &self.system));
  ExplainTriangle(&self);
  if (falls_short && !ExplainRounding(&self) && !ExplainEmptyRow(&self) && !ExplainScale(&self) &&
      !ExplainAsymmetry(&self))
    ExplainReason(&self);
  if (self.remedies) Say(&self, ".");
  PetscFunctionReturn(PETSC_SUCCESS);
}
