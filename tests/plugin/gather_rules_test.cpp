// Each method and each preconditioner gives stock's result in a gathered solve, and stock's count
// of iterations on the same ranks.
#include "tests/plugin/gather_support.h"

namespace {

struct GatherCase {
  std::string options;
  MatType type = MATAIJ;
  PetscInt unknowns = 1;
  std::string host_steps{};
  PetscReal convection = PetscReal(0.25);
};

// The second solve has new values, and starts from the first one's solution.
Scalars solve_twice(const GatherCase &given, decltype(KSPSolve) *method) {
  const ScopedOptions options(given.options); // inner solvers read theirs at set-up
  GridSystem system(given.type, given.unknowns, given.convection);
  const OwnedKSP ksp = system.solver_with("");
  PetscBool applies_once = PETSC_FALSE;
  Scalars seen = system.solve(ksp, method);
  system.fill(PetscReal(0.5));
  ok(PetscObjectTypeCompare(PetscObject(KSP(ksp)), KSPPREONLY, &applies_once));
  ok(KSPSetInitialGuessNonzero(ksp, applies_once ? PETSC_FALSE : PETSC_TRUE));
  append(seen, system.solve(ksp, method));
  return seen;
}

void expect_cases(const std::vector<GatherCase> &cases, decltype(KSPSolve) *method = KSPSolve) {
  for (const GatherCase &given : cases) {
    SCOPED_TRACE(given.options + " on " + given.type);
    expect_gathered_run([&] { return solve_twice(given, method); }, given.host_steps);
  }
}

GatherCase symmetric_case(const std::string &options) {
  return {options, MATAIJ, 1, "", 0};
}

const std::string grid_levels = "-pc_type mg -pc_mg_levels 3 -pc_mg_galerkin ";

TEST_F(Gather, RunsTheKrylovMethods) {
  for (const char *method : {"cg", "cr", "minres", "pipecg", "groppcg", "pipecr", "fcg", "symmlq"})
    expect_cases({symmetric_case(std::string("-pc_type jacobi -ksp_type ") + method)});
  for (const char *method :
       {"gmres", "fgmres", "lgmres -ksp_gmres_restart 8", "pgmres", "gcr", "bcgs", "bcgsl", "bicg",
        "cgs", "tfqmr", "richardson -ksp_max_it 9", "lsqr -ksp_max_it 9",
        "gmres -ksp_gmres_modifiedgramschmidt -ksp_pc_side right"})
    expect_cases({{std::string("-pc_type bjacobi -ksp_type ") + method}});
}

TEST_F(Gather, RunsThePointPreconditioners) {
  expect_cases({{"-pc_type none"},
                {"-pc_type jacobi -pc_jacobi_type rowmax"},
                {"-pc_type jacobi", MATBAIJ, 3},
                {"-pc_type pbjacobi", MATAIJ, 3},
                {"-pc_type pbjacobi", MATBAIJ, 2}});
}

TEST_F(Gather, SweepsEachRanksOwnBlock) {
  expect_cases({{"-pc_type sor"},
                {"-pc_type sor", MATAIJ, 3},
                {"-pc_type sor -mat_no_inode", MATAIJ, 3},
                {"-pc_type sor -pc_sor_its 2 -pc_sor_lits 2", MATBAIJ, 3},
                {"-pc_type sor -pc_sor_omega 1.2 -pc_sor_its 2 -pc_sor_lits 2"},
                {"-pc_type sor -pc_sor_local_forward -pc_sor_its 2"},
                {"-pc_type sor -pc_sor_local_backward -ksp_type richardson -ksp_max_it 5"}});
}

TEST_F(Gather, FactorsEachRanksOwnBlocks) {
  expect_cases({{"-pc_type bjacobi"},
                {"-pc_type bjacobi -pc_bjacobi_local_blocks 3 -sub_pc_factor_levels 2"},
                {"-pc_type bjacobi -sub_pc_type lu"},
                {"-pc_type bjacobi", MATBAIJ, 3},
                {"-pc_type bjacobi -sub_pc_factor_levels 1", MATBAIJ, 2},
                symmetric_case("-pc_type bjacobi -sub_pc_type icc -ksp_type cg"),
                symmetric_case("-pc_type bjacobi -sub_pc_type cholesky -ksp_type cg")});
}

TEST_F(Gather, RunsEachKindOfSchwarzMethod) {
  for (const char *kind : {"restrict", "basic", "interpolate", "none"})
    expect_cases({{std::string("-pc_type asm -pc_asm_type ") + kind}});
  expect_cases(
      {{"-pc_type asm -pc_asm_overlap 2 -pc_asm_local_blocks 2 -mat_partitioning_type current"},
       {"-pc_type asm", MATBAIJ, 2},
       symmetric_case("-pc_type asm -pc_asm_type basic -sub_pc_type icc -ksp_type cg")});
}

TEST_F(Gather, RunsMultigridOnAGrid) {
  const std::string coarse = coarse_host_steps();
  expect_cases(
      {{grid_levels, MATAIJ, 1, coarse},
       {grid_levels + "-ksp_type fgmres -pc_mg_cycle_type w", MATAIJ, 2, coarse},
       {grid_levels + "-pc_mg_type full -mg_levels_pc_type jacobi", MATAIJ, 1, coarse},
       {grid_levels + "-ksp_type richardson -mg_levels_ksp_type richardson", MATAIJ, 1, coarse},
       {grid_levels + "-ksp_type preonly -mg_levels_ksp_type gmres -mg_levels_pc_type bjacobi",
        MATAIJ, 1, coarse}});
}

TEST_F(Gather, RunsTheLevelsThatGamgHasMade) {
  expect_cases({symmetric_case("-pc_type gamg -ksp_type cg"),
                {"-pc_type gamg -mg_levels_pc_type sor", MATAIJ, 2, "", 0}});
}

TEST_F(Gather, RunsThePreconditionersThatCombineOthers) {
  const std::string fields = "-pc_type fieldsplit -pc_fieldsplit_type ";
  expect_cases({{fields + "additive", MATAIJ, 2},
                {fields + "multiplicative", MATAIJ, 2},
                {fields + "multiplicative -fieldsplit_pc_type jacobi", MATAIJ, 3},
                {fields + "symmetric_multiplicative", MATAIJ, 3},
                {"-pc_type composite -pc_composite_pcs jacobi,bjacobi"},
                {"-pc_type composite -pc_composite_type multiplicative -pc_composite_pcs sor,asm"},
                {"-pc_type ksp -ksp_type fgmres -ksp_ksp_max_it 3 -ksp_pc_type bjacobi"}});
}

TEST_F(Gather, RunsEachFactorizationWithASchurComplement) {
  const std::string schur = "-ksp_type fgmres -pc_type fieldsplit -pc_fieldsplit_type schur "
                            "-fieldsplit_ksp_max_it 2 -pc_fieldsplit_schur_fact_type ";
  for (const char *form : {"diag", "diag -pc_fieldsplit_schur_scale 0.7", "lower",
                           "upper -pc_fieldsplit_schur_precondition selfp", "full"})
    expect_cases({{schur + form, MATAIJ, 2}});
}

TEST_F(Gather, SolvesWithTheTranspose) {
  expect_cases({{"-pc_type jacobi"},
                {"-pc_type bjacobi"},
                {"-pc_type asm"},
                {"-pc_type fieldsplit", MATAIJ, 3},
                {grid_levels + "-mg_levels_pc_type jacobi", MATAIJ, 1, coarse_host_steps()}},
               KSPSolveTranspose);
}

TEST_F(Gather, AppliesOnAllRanksWhatHasNoRule) {
  expect_cases({{grid_levels + "-mg_coarse_pc_type svd", MATAIJ, 1, "PC svd;"},
                {"-pc_type composite -pc_composite_pcs jacobi,gasm", MATAIJ, 1, "PC gasm;"},
                {"-pc_type ksp -ksp_ksp_type fbcgsr -ksp_ksp_max_it 2 -ksp_type fgmres"}});
}

// The twin is in the natural order, and so fails its trial.
TEST_F(Gather, LeavesToStockAFactorThatItCannotReproduce) {
  for (const char *options :
       {"-sub_pc_factor_mat_ordering_type nd", "-sub_pc_factor_in_place", "-sub_ksp_type gmres",
        "-pc_type asm -pc_asm_local_blocks 2 -pc_asm_local_type multiplicative "
        "-mat_partitioning_type current"}) {
    SCOPED_TRACE(options);
    const auto program = [&] {
      const ScopedOptions given(options);
      const GridSystem system;
      return system.solve(system.solver_with(""));
    };
    const Scalars stock = program();
    const GatheredTakeover takeover;
    expect_close(program(), stock, PETSC_SQRT_MACHINE_EPSILON);
  }
}

// Stock shifts only the block that needs it.
TEST_F(Gather, DoesNotSpreadOneBlocksShiftToTheOthers) {
  const auto program = [] {
    const ScopedOptions options("-sub_pc_factor_shift_type nonzero -ksp_max_it 5");
    const GridSystem system;
    if (PetscGlobalRank == 0) ok(MatSetValue(system.A, 0, 0, 0, INSERT_VALUES));
    assemble(system.A);
    return system.solve(system.solver_with(""));
  };
  const Scalars stock = program();
  const GatheredTakeover takeover;
  EXPECT_EQ(program(), stock);
}

// Every entry is there, so stock's factor would be dense too.
OwnedMat full_matrix(PetscInt rows) {
  OwnedMat A;
  PetscInt first = 0, end = 0;
  ok(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, rows, rows, rows, nullptr, rows,
                  nullptr, A.out()));
  ok(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; row < end; row++)
    for (PetscInt column = 0; column < rows; column++)
      ok(MatSetValue(A, row, column,
                     random_scalar(3, row * rows + column) + PetscReal(row == column ? 100 : 0),
                     INSERT_VALUES));
  assemble(A);
  return A;
}

PetscLogDouble flops_of(const std::function<void()> &work) {
  PetscLogDouble before = 0, after = 0;
  ok(PetscGetFlops(&before));
  work();
  ok(PetscGetFlops(&after));
  return after - before;
}

TEST_F(Gather, FactorsAnExactSolveWithMuchFillOnceOnTheDevice) {
  const PetscInt rows = 480;
  const auto solve = [](const std::string &method, decltype(KSPSolve) *call) {
    const OwnedMat A = full_matrix(rows);
    const OwnedVec b = random_vec(VECSTANDARD, rows, 1), x = duplicate(b);
    const OwnedKSP ksp = solver(A, "-pc_type redundant -ksp_type " + method);
    ok(call(ksp, b, x));
    ok(MatShift(A, 50));
    ok(call(ksp, x, b));
    return local_values(b);
  };
  for (decltype(KSPSolve) *call : {KSPSolve, KSPSolveTranspose}) {
    const Scalars stock = solve("preonly", call);
    const GatheredTakeover takeover;
    expect_close(solve("preonly", call), stock); // not gathered, so stock catches up
    const PetscLogDouble flops = flops_of([&] { expect_close(solve("gmres", call), stock); });
    EXPECT_EQ(flops < 0.1 * rows * rows * rows, leaders() == 1) << flops;
  }
}

} // namespace
