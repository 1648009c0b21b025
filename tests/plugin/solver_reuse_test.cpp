// A solver that serves one problem after another gives stock's results. The plugin attaches much to
// a PC, and none of that may outlive what it was made for.
#include "tests/plugin/gather_support.h"

#include <memory>
#include <random>

namespace {

// Few iterations, so that the result still shows which preconditioner was applied.
const std::string short_solve = "-ksp_max_it 3 ";
const std::string by_fields = "-pc_type fieldsplit -pc_fieldsplit_type ";

// A solver and some matrices, to which random changes are made.
class SolverLife {
public:
  explicit SolverLife(unsigned seed) : random_(seed) {
    for (const PetscInt side : {9, 12})
      for (const PetscReal convection : {0.0, 0.25})
        systems_.push_back(std::make_unique<GridSystem>(MATAIJ, 2, convection, side));
    ksp_ = solver(system().A, short_solve);
    ok(KSPGetPC(ksp_, &pc_));
    change_preconditioner();
  }

  void change() {
    switch (random_() % 16) {
    case 0:
      return system().fill(PetscReal(random_() % 4));
    case 1:
      return ok(MatScale(system().A, PetscReal(1.5)));
    case 2:
      return add_entries();
    case 3:
      return take_matrix(current_ ^ 1);
    case 4:
      return take_other_operator();
    case 5:
      return reset();
    case 6:
      return change_preconditioner();
    case 7:
      return change_method();
    case 8:
      return ok(KSPSetReusePreconditioner(ksp_, toss()));
    case 9:
      return ok(MatShift(system().A, 1));
    case 10:
      return zero_a_row();
    case 11:
      return ok(KSPSetInitialGuessNonzero(ksp_, toss()));
    case 12:
      return change_null_space();
    case 13:
    case 14:
      return change_settings();
    default:
      return replace_matrix();
    }
  }

  Scalars solve() {
    return system().solve(ksp_);
  }

  Scalars apply_preconditioner() {
    ok(PCApply(pc_, system().b, system().x));
    return local_values(system().x);
  }

private:
  template <typename Choice> Choice pick(const std::vector<Choice> &choices) {
    return choices[random_() % choices.size()];
  }

  PetscBool toss() {
    return random_() % 2 ? PETSC_TRUE : PETSC_FALSE;
  }

  void change_method() {
    ok(KSPSetType(ksp_, pick<KSPType>({KSPGMRES, KSPFGMRES, KSPRICHARDSON, KSPCHEBYSHEV})));
    ok(KSPChebyshevSetEigenvalues(ksp_, 2, PetscReal(0.125))); // estimates magnify rounding errors
  }

  void zero_a_row() {
    const PetscInt row = PetscInt(random_() % 100);
    ok(MatSetOption(system().A, MAT_KEEP_NONZERO_PATTERN, PETSC_TRUE));
    ok(MatZeroRows(system().A, 1, &row, 4, nullptr, nullptr));
  }

  void change_null_space() {
    Owned<MatNullSpace, MatNullSpaceDestroy> constants;
    if (toss()) ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants.out()));
    ok(MatSetNullSpace(system().A, constants));
  }

  // Stock's point-block Jacobi would go on reading the blocks of the matrix that is destroyed.
  void replace_matrix() {
    OwnedMat copy;
    ok(KSPSetReusePreconditioner(ksp_, PETSC_FALSE));
    ok(MatDuplicate(system().A, MAT_COPY_VALUES, copy.out()));
    system().A = std::move(copy);
    take_matrix(current_);
  }

  // Each call is ignored by a PC of another type. Some reach a solver within the PC.
  void change_settings() {
    PC pc = pc_;
    KSP *blocks = nullptr, smoother = nullptr;
    if (type_of(pc_) == PCBJACOBI) ok(PCBJacobiGetSubKSP(pc_, nullptr, nullptr, &blocks));
    if (type_of(pc_) == PCASM) ok(PCASMGetSubKSP(pc_, nullptr, nullptr, &blocks));
    if (type_of(pc_) == PCGAMG) {
      PetscInt levels = 0;
      ok(PCMGGetLevels(pc_, &levels));
      ok(PCMGGetSmoother(pc_, levels - 1, &smoother));
      ok(PCMGSetCycleType(pc_, toss() ? PC_MG_CYCLE_V : PC_MG_CYCLE_W));
    }
    if (blocks || smoother) ok(KSPGetPC(blocks ? blocks[0] : smoother, &pc));
    if (pc != pc_ && toss())
      ok(PCSetType(pc, pick<PCType>({PCJACOBI, PCSOR, blocks ? PCILU : PCPBJACOBI})));
    ok(PCFactorSetLevels(pc, toss()));
    ok(PCSORSetOmega(pc, toss() ? 1 : PetscReal(1.25)));
    ok(PCSORSetIterations(pc, 1 + toss(), 1));
    ok(PCJacobiSetUseAbs(pc, toss()));
    ok(PCASMSetType(pc_, toss() ? PC_ASM_BASIC : PC_ASM_RESTRICT));
    ok(PCFieldSplitSetSchurFactType(pc, toss() ? PC_FIELDSPLIT_SCHUR_FACT_FULL
                                               : PC_FIELDSPLIT_SCHUR_FACT_LOWER));
    ok(PCCompositeSetType(pc, toss() ? PC_COMPOSITE_ADDITIVE : PC_COMPOSITE_MULTIPLICATIVE));
  }

  GridSystem &system() const {
    return *systems_[current_];
  }

  void take_matrix(size_t number) {
    current_ = number;
    ok(KSPSetOperators(ksp_, system().A, system().A));
  }

  void take_other_operator() {
    ok(KSPSetOperators(ksp_, systems_[current_ ^ 1]->A, system().A));
  }

  // Both rows of a node get the column. Stock's SOR goes wrong if the inodes change after a sweep.
  void add_entries() {
    const PetscInt node = PetscInt(random_() % 50), column = (2 * node + 50) % 100;
    ok(MatSetOption(system().A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
    for (const PetscInt row : {2 * node, 2 * node + 1})
      if (PetscGlobalRank == 0)
        ok(MatSetValue(system().A, row, column, PetscReal(-0.125), INSERT_VALUES));
    assemble(system().A);
  }

  // After a reset, stock's fieldsplit does not find its fields by the block size again, and its
  // GAMG keeps the old size.
  void reset() {
    ok(KSPReset(ksp_));
    take_matrix(random_() % systems_.size());
    if (type_of(pc_) == PCFIELDSPLIT || type_of(pc_) == PCGAMG) change_preconditioner();
  }

  // Inner solvers read their options at set-up, so those stay in force.
  void change_preconditioner() {
    const std::string fields = "fieldsplit -pc_fieldsplit_type ";
    const auto choice = pick<std::string>(
        {"jacobi", "pbjacobi", "sor", "bjacobi", "bjacobi -sub_pc_factor_levels 1", "asm",
         "gamg -mg_levels_ksp_type richardson -mg_levels_pc_type sor", fields + "additive",
         fields + "multiplicative", fields + "schur -fieldsplit_ksp_type preonly",
         "composite -pc_composite_pcs jacobi,bjacobi", "redundant"});
    options_.reset();
    options_ = std::make_unique<ScopedOptions>("-pc_type " + choice);
    ok(PCSetType(pc_, PCNONE));
    ok(PCSetFromOptions(pc_));
  }

  std::mt19937 random_;
  std::vector<std::unique_ptr<GridSystem>> systems_; // in pairs of one size
  size_t current_ = 0;
  std::unique_ptr<ScopedOptions> options_;
  OwnedKSP ksp_;
  PC pc_ = nullptr;
};

Scalars live(unsigned seed) {
  SolverLife life(seed);
  Scalars seen;
  for (int step = 0; step < 10; step++) {
    append(seen, life.solve());
    if (step % 3 == 0) append(seen, life.apply_preconditioner());
    life.change();
  }
  return seen;
}

// -first_life and -lives choose others.
template <typename Mode> void expect_stock_lives() {
  PetscInt first = 0, count = 12;
  ok(PetscOptionsGetInt(nullptr, nullptr, "-first_life", &first, nullptr));
  ok(PetscOptionsGetInt(nullptr, nullptr, "-lives", &count, nullptr));
  const Meter meter;
  for (PetscInt seed = first; seed < first + count; seed++) {
    SCOPED_TRACE("life " + std::to_string(seed));
    const Scalars stock = live(seed);
    const Mode mode;
    expect_close(live(seed), stock, 10 * PETSC_SQRT_MACHINE_EPSILON);
  }
  EXPECT_GT(meter.launches_of_all_ranks(), 0U);
}

TEST(SolverReuse, FollowsRandomChanges) {
  expect_stock_lives<Takeover>();
}

TEST_F(Gather, FollowsRandomChangesToASolver) {
  const GatherMeter gathered;
  expect_stock_lives<GatheredTakeover>();
  EXPECT_GT(gathered.solves(), 0U);
}

TEST_F(Gather, FollowsANewMethodAndThenANewPreconditioner) {
  expect_gathered_run([] {
    const GridSystem system;
    const OwnedKSP ksp = solver(system.A, "-ksp_type cg -ksp_max_it 2");
    Scalars seen = system.solve(ksp);
    PC pc = nullptr;
    ok(KSPGetPC(ksp, &pc));
    for (const KSPType method : {KSPGMRES, KSPRICHARDSON}) {
      ok(KSPSetType(ksp, method));
      ok(KSPReset(ksp)); // which leaves the count of CG's work vectors behind
      ok(KSPSetOperators(ksp, system.A, system.A));
      append(seen, system.solve(ksp));
    }
    ok(PCSetType(pc, PCGAMG)); // stock's first solve with it has another reason than its second
    for (int i = 0; i < 2; i++) append(seen, system.solve(ksp));
    return seen;
  });
}

// Block Jacobi keeps the lengths of its first blocks, though it no longer uses them.
Scalars transpose_at_other_sizes(const std::string &preconditioner) {
  const ScopedOptions options(short_solve + "-pc_type " + preconditioner);
  OwnedKSP ksp;
  Scalars seen;
  ok(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  ok(KSPSetFromOptions(ksp));
  for (const PetscInt side : {12, 9, 13}) {
    const GridSystem system(MATAIJ, 2, PetscReal(0.25), side);
    ok(KSPSetOperators(ksp, system.A, system.A));
    append(seen, system.solve(ksp, KSPSolveTranspose));
    ok(KSPReset(ksp));
  }
  return seen;
}

TEST(SolverReuse, SolvesTransposedSystemsOfOtherSizesAfterAReset) {
  for (const char *preconditioner : {"bjacobi", "asm", "jacobi", "pbjacobi"}) {
    SCOPED_TRACE(preconditioner);
    expect_stock_run([&](bool) { return transpose_at_other_sizes(preconditioner); });
  }
}

// Gives the set the rank's rows that lie in every other run of `run`, from the run `first` on.
// PETSc raises no state for that.
void fill_with_runs(IS set, Vec whole, PetscInt run, PetscInt first) {
  PetscInt begin = 0, end = 0;
  std::vector<PetscInt> rows;
  ok(VecGetOwnershipRange(whole, &begin, &end));
  for (PetscInt row = begin; row < end; row++)
    if ((row - begin) / run % 2 == first) rows.push_back(row);
  ok(ISGeneralSetIndices(set, PetscInt(rows.size()), rows.data(), PETSC_COPY_VALUES));
}

// Two sets, for the program to fill.
struct TwoSets {
  TwoSets() {
    for (OwnedIS &set : of)
      ok(ISCreateGeneral(PETSC_COMM_WORLD, 0, nullptr, PETSC_COPY_VALUES, set.out()));
  }
  void fill(Vec whole, PetscInt run) const {
    for (const PetscInt i : {0, 1}) fill_with_runs(of[i], whole, run, i);
  }
  OwnedIS of[2];
};

Scalars split_anew(const std::string &kind) {
  const ScopedOptions options("-fieldsplit_b_ksp_type preonly");
  const GridSystem system(MATAIJ, 1, PetscReal(0.25), 12);
  const OwnedKSP ksp = solver(system.A, short_solve + by_fields + kind);
  const TwoSets sets;
  Scalars seen;
  PC pc = nullptr;
  ok(KSPGetPC(ksp, &pc));
  for (const PetscInt run : {1, 2, 5}) {
    ok(KSPReset(ksp));
    sets.fill(system.x, run);
    ok(KSPSetOperators(ksp, system.A, system.A));
    ok(PCFieldSplitSetIS(pc, "a", sets.of[0]));
    ok(PCFieldSplitSetIS(pc, "b", sets.of[1]));
    append(seen, system.solve(ksp));
  }
  return seen;
}

TEST(SolverReuse, SplitsByIndexSetsThatWereChangedAfterAReset) {
  for (const char *kind : {"additive", "multiplicative", "schur"}) {
    SCOPED_TRACE(kind);
    expect_stock_run([&](bool) { return split_anew(kind); });
  }
}

TEST_F(Gather, SplitsByIndexSetsThatWereChangedAfterAReset) {
  for (const char *kind : {"additive", "multiplicative", "schur"}) {
    SCOPED_TRACE(kind);
    expect_gathered_run([&] { return split_anew(kind); });
  }
}

// The nest gets new blocks, on the same index sets.
Scalars nest_anew() {
  const GridSystem system(MATAIJ, 1, PetscReal(0.25), 12);
  const TwoSets sets;
  OwnedMat nest;
  Scalars seen;
  for (const PetscInt run : {1, 2, 5}) {
    OwnedMat blocks[4];
    sets.fill(system.x, run);
    for (int i = 0; i < 4; i++)
      ok(MatCreateSubMatrix(system.A, sets.of[i / 2], sets.of[i % 2], MAT_INITIAL_MATRIX,
                            blocks[i].out()));
    const IS fields[] = {sets.of[0], sets.of[1]};
    const Mat list[] = {blocks[0], blocks[1], blocks[2], blocks[3]};
    ok(nest ? MatNestSetSubMats(nest, 2, fields, 2, fields, list)
            : MatCreateNest(PETSC_COMM_WORLD, 2, fields, 2, fields, list, nest.out()));
    append(seen, system.solve(solver(nest, short_solve + by_fields + "additive")));
  }
  return seen;
}

TEST(SolverReuse, SolvesWithNestsOnIndexSetsThatWereChanged) {
  expect_stock_run([](bool) { return nest_anew(); });
}

TEST_F(Gather, SolvesWithNestsOnIndexSetsThatWereChanged) {
  expect_gathered_run(nest_anew);
}

} // namespace
