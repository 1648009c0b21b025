// The block factorizations of PCFIELDSPLIT with a Schur complement S, for a matrix [A B; C D].
#include "plugin/petsc/schur_settings.h"
#include "plugin/takeover/gather/fields.h"
#include "plugin/takeover/gather/mat.h"
#include "plugin/takeover/gather/rule.h"
#include "plugin/takeover/gather/vec.h"

enum { FIELDS = 2 };

// The rule declines if stock's result depends on what its own work vectors held, as it does with a
// nonzero first guess, or on a third solver, for the upper factor.
static PetscErrorCode Prepare(PC pc, RuleOutcome *outcome) {
  SCRATCH_ARRAY(KSP, solvers);
  SchurSettings settings;
  Fields *fields = NULL;
  PetscInt count;
  Mat B, C;
  PetscFunctionBegin;
  *outcome = RULE_DECLINES;
  PetscCall(PCFieldSplitSchurGetSubKSP(pc, &count, &solvers));
  PetscCall(PCGetSchurSettings(pc, &settings));
  if (count != FIELDS || !solvers[0]->guess_zero || !solvers[1]->guess_zero ||
      settings.reuses_solved_columns)
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(FieldsPrepare(pc, count, solvers, &fields));
  PetscCall(PCFieldSplitGetSchurBlocks(pc, NULL, &B, &C, NULL));
  PetscCall(MatDivert(B));
  PetscCall(MatDivert(C));
  if (fields) *outcome = RULE_SERVES;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Takes the other field's contribution from this one's right-hand side.
static PetscErrorCode Eliminate(const Field *field, Mat coupling, const Field *other) {
  PetscFunctionBegin;
  PetscCall(VecGather(field->solution));
  PetscCall(MatMult(coupling, other->solution, field->solution));
  PetscCall(VecGather(field->rhs));
  PetscCall(VecAXPY(field->rhs, -1, field->solution));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Stock indents what A's solver prints from within a product with S.
static PetscErrorCode SolveComplement(PC pc, const Field *first, const Field *second) {
  const PetscObject inner = (PetscObject)first->solver;
  PetscFunctionBegin;
  PetscCall(PetscObjectIncrementTabLevel(inner, inner, COMPAT_SCHUR_INDENT));
  PetscCall(FieldSolve(pc, second, false));
  PetscCall(PetscObjectIncrementTabLevel(inner, inner, -COMPAT_SCHUR_INDENT));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Apply(PC pc, PETSC_UNUSED bool transposes, Vec x, Vec y) {
  SchurSettings settings;
  const Fields *fields;
  Mat B, C;
  PetscFunctionBegin;
  PetscCall(FieldsGet(pc, &fields));
  PetscCall(PCGetSchurSettings(pc, &settings));
  PetscCall(PCFieldSplitGetSchurBlocks(pc, NULL, &B, &C, NULL));
  const Field *first = &fields->of[0], *second = &fields->of[1];
  const PCFieldSplitSchurFactType form = settings.factorization;
  const bool is_full = form == PC_FIELDSPLIT_SCHUR_FACT_FULL;
  PetscCall(FieldRestrict(first, x));
  PetscCall(FieldRestrict(second, x));
  if (form != PC_FIELDSPLIT_SCHUR_FACT_UPPER) PetscCall(FieldSolve(pc, first, false));
  if (form == PC_FIELDSPLIT_SCHUR_FACT_LOWER || is_full) PetscCall(Eliminate(second, C, first));
  PetscCall(SolveComplement(pc, first, second));
  if (form == PC_FIELDSPLIT_SCHUR_FACT_DIAG) PetscCall(VecScale(second->solution, settings.scale));
  if (form == PC_FIELDSPLIT_SCHUR_FACT_UPPER || is_full) {
    PetscCall(Eliminate(first, B, second));
    PetscCall(FieldSolve(pc, first, false));
  }
  PetscCall(VecSet(y, 0));
  PetscCall(FieldAddSolution(first, y));
  PetscCall(FieldAddSolution(second, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const PCRule schur_rule = {.prepare = Prepare, .apply = Apply, .lacks_transpose = true};
