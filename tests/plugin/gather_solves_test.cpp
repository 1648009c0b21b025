// What a program may do around and inside a gathered solve.
#include "tests/plugin/gather_support.h"

#include <petsc/private/pcmgimpl.h>
#include <petsc/private/vecimpl.h>

#include <array>
#include <petsc/private/kspimpl.h>
#include <petsc/private/matimpl.h>
#include <petsc/private/pcimpl.h>

namespace {

TEST_F(Gather, MovesOnlyTheRightHandSideAndTheSolutionInASteadySolve) {
  const GatheredTakeover takeover;
  GridSystem system;
  const OwnedKSP ksp = system.solver_with("-pc_type bjacobi");
  system.solve(ksp);
  const Meter meter;
  system.solve(ksp);
  EXPECT_EQ(meter.vector_transfers(), PetscGlobalRank < leaders() ? 2U : 0U);
  EXPECT_EQ(meter.uploads(OCL_CARGO_VALUES), 0U);
  system.fill(1);
  system.solve(ksp);
  EXPECT_EQ(meter.uploads(OCL_CARGO_VALUES) > 0, PetscGlobalRank < leaders());
  EXPECT_EQ(meter.uploads(OCL_CARGO_PATTERN), 0U);
}

TEST_F(Gather, KeepsAReusedPreconditionerAsItWas) {
  for (const char *pc : {"bjacobi", "asm", "jacobi", "sor", "pbjacobi", "gamg"}) {
    SCOPED_TRACE(pc);
    expect_gathered_run([&] {
      GridSystem system(MATAIJ, 2);
      const OwnedKSP ksp = system.solver_with(std::string("-pc_type ") + pc);
      Scalars seen = system.solve(ksp);
      ok(KSPSetReusePreconditioner(ksp, PETSC_TRUE));
      for (const PetscReal shift : {0, 3, 9}) {
        system.fill(shift);
        append(seen, system.solve(ksp));
      }
      ok(KSPSetReusePreconditioner(ksp, PETSC_FALSE));
      append(seen, system.solve(ksp));
      return seen;
    });
  }
}

TEST_F(Gather, FollowsANewPatternOnOneRankAndAnotherMatrix) {
  for (const char *pc : {"bjacobi", "asm", "sor"})
    expect_gathered_run([&] {
      const GridSystem system, larger(MATAIJ, 2, 0, 9);
      const OwnedKSP ksp = solver(system.A, std::string("-pc_type ") + pc);
      Scalars seen = system.solve(ksp);
      ok(MatSetOption(system.A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
      if (PetscGlobalRank == 0)
        for (const PetscInt column : {5, 17 * 17 - 1})
          ok(MatSetValue(system.A, 0, column, PetscReal(-0.5), INSERT_VALUES));
      assemble(system.A);
      append(seen, system.solve(ksp));
      ok(KSPReset(ksp));
      ok(KSPSetOperators(ksp, larger.A, larger.A));
      append(seen, larger.solve(ksp));
      return seen;
    });
}

TEST_F(Gather, SeesValuesThatOneRankHasWrittenThroughAPointer) {
  expect_gathered_run([] {
    const GridSystem system;
    const OwnedKSP ksp = system.solver_with("-pc_type none");
    Scalars seen = system.solve(ksp);
    PetscScalar *values = nullptr;
    Mat block = nullptr;
    ok(MatGetDiagonalBlock(system.A, &block));
    if (PetscGlobalRank == 1) ok(MatSeqAIJGetArray(block, &values));
    for (int step = 0; step < 2; step++) {
      if (values) values[0] += 3;
      append(seen, system.solve(ksp));
    }
    if (values) ok(MatSeqAIJRestoreArray(block, &values));
    return seen;
  });
}

OwnedMat singular_like(Mat A) {
  OwnedMat singular = converted(A, MATAIJ);
  OwnedVec sums;
  ok(MatCreateVecs(singular, nullptr, sums.out()));
  ok(MatGetRowSum(singular, sums));
  ok(VecScale(sums, -1));
  ok(MatDiagonalSet(singular, sums, ADD_VALUES));
  return singular;
}

TEST_F(Gather, ProjectsOutANullSpace) {
  for (const bool is_constant : {true, false})
    expect_gathered_run([&] {
      const GridSystem system;
      const OwnedMat A = singular_like(system.A);
      OwnedVec ones = duplicate(system.b);
      Owned<MatNullSpace, MatNullSpaceDestroy> space;
      ok(VecSet(ones, PetscReal(1) / 17));
      ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PetscBool(is_constant), !is_constant, ones.out(),
                            space.out()));
      ok(MatSetNullSpace(A, space));
      ok(MatSetTransposeNullSpace(A, space));
      return system.solve(solver(A, "-ksp_type cg"));
    });
}

struct Onlooker {
  Vec x;
  Mat A;
  Scalars seen;
};

// Only one rank looks at x's array, and only one edits the matrix.
PetscErrorCode watch_and_edit(KSP ksp, PetscInt iteration, PetscReal, void *context) {
  Onlooker &onlooker = *static_cast<Onlooker *>(context);
  Vec solution = nullptr;
  Mat block = nullptr;
  if (PetscGlobalRank == 1) onlooker.seen.push_back(local_values(onlooker.x).front());
  ok(KSPBuildSolution(ksp, nullptr, &solution));
  if (PetscGlobalRank == 0) onlooker.seen.push_back(local_values(solution).back());
  ok(MatGetDiagonalBlock(onlooker.A, &block));
  if (PetscGlobalRank == 1 && iteration == 2) ok(MatScale(block, PetscReal(1.01)));
  return PETSC_SUCCESS;
}

TEST_F(Gather, BreaksOffForTheProgramsMonitor) {
  for (const char *method : {"cg", "gmres", "bcgs", "chebyshev"})
    expect_gathered_run([&] {
      const GridSystem system;
      Onlooker onlooker{system.x, system.A, {}};
      const OwnedKSP ksp = solver(system.A, std::string("-ksp_max_it 6 -ksp_type ") + method);
      ok(KSPMonitorSet(ksp, watch_and_edit, &onlooker, nullptr));
      append(onlooker.seen, system.solve(ksp));
      return onlooker.seen;
    });
}

PetscErrorCode log_residual(KSP, PetscInt, PetscReal norm, void *seen) {
  static_cast<Scalars *>(seen)->push_back(norm);
  return PETSC_SUCCESS;
}

PetscErrorCode log_residual_and_go_on(KSP ksp, PetscInt iteration, PetscReal norm,
                                      KSPConvergedReason *reason, void *seen) {
  *reason = KSP_CONVERGED_ITERATING;
  return log_residual(ksp, iteration, norm, seen);
}

// Programs often give a callback that prints to one rank alone.
TEST_F(Gather, BreaksOffOnAllRanksForTheCallbacksOfOne) {
  for (const int monitoring_rank : {-1, 0, 1})
    for (const int testing_rank : {-1, 1})
      expect_gathered_run([&] {
        const GridSystem system;
        const OwnedKSP ksp = solver(system.A, "-ksp_max_it 4 -ksp_type cg");
        Scalars seen;
        if (PetscGlobalRank == monitoring_rank)
          ok(KSPMonitorSet(ksp, log_residual, &seen, nullptr));
        if (PetscGlobalRank == testing_rank)
          ok(KSPSetConvergenceTest(ksp, log_residual_and_go_on, &seen, nullptr));
        append(seen, system.solve(ksp));
        return seen;
      });
}

// Stock reads each of these at every application, so none of them brings a new set-up.
TEST_F(Gather, FollowsTheSettingsOfSubdomainsThatChangeBetweenSolves) {
  const std::pair<const char *, void (*)(PC)> changes[] = {
      {"type", [](PC pc) { ok(PCASMSetType(pc, PC_ASM_NONE)); }},
      {"null space", [](PC pc) {
         Owned<MatNullSpace, MatNullSpaceDestroy> constants;
         KSP *solvers = nullptr;
         ok(PCASMGetSubKSP(pc, nullptr, nullptr, &solvers));
         ok(MatNullSpaceCreate(PETSC_COMM_SELF, PETSC_TRUE, 0, nullptr, constants.out()));
         ok(MatSetNullSpace(solvers[0]->pc->mat, constants));
       }}};
  for (const auto &[name, change] : changes) {
    SCOPED_TRACE(name);
    expect_gathered_run([change = change] {
      const GridSystem system;
      const OwnedKSP ksp = solver(system.A, "-pc_type asm -ksp_max_it 3");
      Scalars seen = system.solve(ksp);
      change(KSP(ksp)->pc);
      append(seen, system.solve(ksp));
      return seen;
    });
  }
}

// The twin is in the natural order, so this one fails its trials until it is given up.
TEST_F(Gather, GivesANewTypeOfPreconditionerANewChance) {
  const GatheredTakeover takeover;
  const ScopedOptions options("-sub_pc_factor_mat_ordering_type nd");
  GridSystem system;
  const OwnedKSP ksp = solver(system.A, "-pc_type bjacobi");
  const GatherMeter gathered;
  for (const PetscReal shift : {0, 1, 2}) {
    system.fill(shift);
    system.solve(ksp);
  }
  EXPECT_EQ(gathered.solves(), 0U);
  ok(PCSetType(KSP(ksp)->pc, PCJACOBI));
  system.solve(ksp);
  EXPECT_EQ(gathered.solves(), 1U);
}

// PCMG keeps a pointer to the Vec that it last wrote, without a reference.
TEST_F(Gather, LeavesAloneTheVecThatMultigridWasLastAppliedTo) {
  expect_gathered_run(
      [] {
        const GridSystem system;
        const OwnedKSP ksp = system.solver_with("-pc_type mg -pc_mg_levels 2 -pc_mg_galerkin");
        Scalars seen = system.solve(ksp);
        std::vector<char> freed(sizeof(struct _p_Vec), char(0xff));
        static_cast<PC_MG *>(KSP(ksp)->pc->data)->levels[1]->x =
            reinterpret_cast<Vec>(freed.data());
        append(seen, system.solve(ksp));
        return seen;
      },
      coarse_host_steps());
}

TEST_F(Gather, AppliesAShellOperatorOnAllRanks) {
  expect_gathered_run(
      [] {
        const GridSystem system;
        PetscInt rows = 0;
        OwnedMat shell;
        ok(VecGetLocalSize(system.x, &rows));
        ok(MatCreateShell(PETSC_COMM_WORLD, rows, rows, PETSC_DECIDE, PETSC_DECIDE, Mat(system.A),
                          shell.out()));
        Product *const multiply = [](Mat self, Vec x, Vec y) {
          Mat A = nullptr;
          ok(MatShellGetContext(self, &A));
          if (PetscGlobalRank == 1) local_values(x);
          ok(MatMult(A, x, y));
          return VecAXPY(y, 1, x);
        };
        ok(MatShellSetOperation(shell, MATOP_MULT, COMPAT_SHELL_OPERATION(multiply)));
        const OwnedKSP ksp = solver(system.A, "-pc_type bjacobi");
        ok(KSPSetOperators(ksp, shell, system.A));
        return system.solve(ksp);
      },
      "Mat shell;");
}

TEST_F(Gather, LeavesASolveWithAShellPreconditionerButGathersTheOneInside) {
  expect_gathered_run([] {
    const GridSystem system;
    const OwnedKSP inner = solver(system.A, "-ksp_max_it 3");
    const OwnedKSP outer = solver(system.A, "-ksp_type fgmres -pc_type shell");
    PC pc = nullptr;
    ok(KSPGetPC(outer, &pc));
    ok(PCShellSetContext(pc, KSP(inner)));
    ok(PCShellSetApply(pc, [](PC self, Vec x, Vec y) {
      KSP ksp = nullptr;
      ok(PCShellGetContext(self, &ksp));
      return KSPSolve(ksp, x, y);
    }));
    return system.solve(outer);
  });
}

TEST_F(Gather, SolvesIntoAGhostedVectorAndFromTheProgramsArray) {
  expect_gathered_run([] {
    const OwnedMat A = laplacian(MATAIJ, 12);
    const OwnedVec x = ghosted_like(A);
    Scalars given = local_values(random_vec(VECSTANDARD, 144, 2)), seen;
    OwnedVec b;
    ok(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, PetscInt(given.size()), PETSC_DECIDE,
                             given.data(), b.out()));
    const OwnedKSP ksp = solver(A, "-ksp_type cg");
    for (int step = 0; step < 2; step++) {
      given[0] += 1;
      ok(KSPSolve(ksp, b, x));
      append(seen, local_values(x));
    }
    return seen;
  });
}

// The first rank, which leads, has no rows.
TEST_F(Gather, TakesRanksWithNoRows) {
  for (const char *pc : {"jacobi", "bjacobi", "asm", "sor"})
    expect_gathered_run([&] {
      const PetscInt rows = PetscGlobalRank == 0 ? 0 : 20;
      PetscInt first = 0, all = 0;
      OwnedMat A;
      OwnedVec x, b;
      ok(MatCreateAIJ(PETSC_COMM_WORLD, rows, rows, PETSC_DECIDE, PETSC_DECIDE, 3, nullptr, 2,
                      nullptr, A.out()));
      ok(MatGetOwnershipRange(A, &first, nullptr));
      ok(MatGetSize(A, &all, nullptr));
      for (PetscInt row = first; row < first + rows; row++)
        for (const PetscInt step : {-1, 0, 1})
          ok(MatSetValue(A, row, (row + step + all) % all, step ? -1 : 3, INSERT_VALUES));
      assemble(A);
      ok(MatCreateVecs(A, x.out(), b.out()));
      fill_random(b, 1);
      ok(KSPSolve(solver(A, std::string("-pc_type ") + pc), b, x));
      return local_values(x);
    });
}

// The matrix of laplacian(), on any communicator.
Scalars solve_on(MPI_Comm comm, const std::string &options) {
  const OwnedMat world = laplacian(MATAIJ, 20);
  OwnedMat A;
  OwnedVec x, b;
  OwnedKSP ksp;
  int size = 0;
  MPI_Comm_size(comm, &size);
  const ScopedOptions given(options);
  ok(MatCreateRedundantMatrix(world, ranks() / size, comm, MAT_INITIAL_MATRIX, A.out()));
  ok(MatCreateVecs(A, x.out(), b.out()));
  fill_random(b, 1);
  ok(KSPCreate(comm, ksp.out()));
  ok(KSPSetOperators(ksp, A, A));
  ok(KSPSetFromOptions(ksp));
  ok(KSPSolve(ksp, b, x));
  Vec whole = nullptr;
  VecScatter scatter = nullptr;
  ok(VecScatterCreateToAll(x, &scatter, &whole));
  ok(VecScatterBegin(scatter, x, whole, INSERT_VALUES, SCATTER_FORWARD));
  ok(VecScatterEnd(scatter, x, whole, INSERT_VALUES, SCATTER_FORWARD));
  Scalars seen = local_values(whole);
  ok(VecScatterDestroy(&scatter));
  ok(VecDestroy(&whole));
  return seen;
}

TEST_F(Gather, GivesTheBitsOfOneRankOnOneDevice) {
  for (const char *options :
       {"-ksp_type cg -pc_type jacobi", "-ksp_type gmres -pc_type none",
        "-ksp_type pipecg -pc_type jacobi", "-ksp_type cg -pc_type amgopencl"}) {
    SCOPED_TRACE(options);
    Scalars alone;
    {
      const Takeover takeover;
      alone = solve_on(PETSC_COMM_SELF, options);
    }
    const GatheredTakeover takeover;
    const GatherMeter gathered;
    const Scalars together = solve_on(PETSC_COMM_WORLD, options);
    EXPECT_EQ(gathered.solves(), 1U);
    if (leaders() == 1)
      EXPECT_EQ(together, alone);
    else
      expect_close(together, alone, PetscReal(1e-3));
  }
}

TEST_F(Gather, WorksOnSubcommunicators) {
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(PETSC_COMM_WORLD, PetscGlobalRank % 2, 0, &pair);
  for (MPI_Comm part : {PETSC_COMM_SELF, pair}) {
    if (part == pair && ranks() != 4) continue;
    const Scalars stock = solve_on(part, "");
    const GatheredTakeover takeover;
    const GatherMeter gathered;
    expect_close(solve_on(part, ""), stock, PETSC_SQRT_MACHINE_EPSILON);
    EXPECT_EQ(gathered.solves(), 1U);
  }
  MPI_Comm_free(&pair);
}

// As in FEniCSx, whose communicators also come and go.
TEST_F(Gather, TakesObjectsOnDifferentDuplicatesOfACommunicator) {
  expect_gathered_run([] {
    const GridSystem system;
    Scalars seen;
    for (const char *pc : {"asm", "sor", "gamg"}) {
      std::array<MPI_Comm, 2> comms{};
      PetscInt rows = 0;
      OwnedVec x;
      OwnedKSP ksp;
      const ScopedOptions options(std::string("-pc_type ") + pc);
      for (MPI_Comm &comm : comms) MPI_Comm_dup(PETSC_COMM_WORLD, &comm);
      ok(VecGetLocalSize(system.x, &rows));
      ok(VecCreateMPI(comms[0], rows, PETSC_DECIDE, x.out()));
      ok(KSPCreate(comms[1], ksp.out()));
      ok(KSPSetOperators(ksp, system.A, system.A));
      ok(KSPSetFromOptions(ksp));
      const size_t before = GatherMeter::solves();
      ok(KSPSolve(ksp, system.b, x));
      EXPECT_EQ(GatherMeter::solves() > before, PluginOptionsGet()->takeover) << pc;
      append(seen, local_values(x));
      for (MPI_Comm &comm : comms) MPI_Comm_free(&comm);
    }
    return seen;
  });
}

TEST_F(Gather, BuildsOurMultigridOnTheLeadersAloneForAnySolver) {
  const GatheredTakeover takeover;
  for (const std::string &method : {std::string("cg"), methods_that_keep_pointers().back()}) {
    GridSystem system(MATAIJ, 2);
    const OwnedKSP ksp = solver(system.A, "-pc_type amgopencl -ksp_type " + method);
    const Meter meter;
    for (const PetscReal shift : {0, 1}) {
      system.fill(shift);
      const Scalars seen = system.solve(ksp);
      EXPECT_LT(PetscRealPart(seen[seen.size() - 2]), 12) << "iterations";
      const OwnedVec residual = duplicate(system.b);
      ok(MatResidual(system.A, system.b, system.x, residual));
      EXPECT_LT(norm_of(residual), PetscReal(1e-5) * norm_of(system.b));
    }
    EXPECT_EQ(meter.launches() > 0, PetscGlobalRank < leaders());
  }
}

TEST_F(Gather, LetsOurMultigridLeaveTheLeadersAfterARefusal) {
  const GatheredTakeover takeover;
  const GridSystem system(MATAIJ, 2);
  const OwnedMat named = converted(system.A, MATAIJOPENCL);
  const OwnedKSP ksp = solver(system.A, "-pc_type amgopencl");
  system.solve(ksp);
  if (PetscGlobalRank == 0) ok(MatSetValue(system.A, 5, 5, 0, INSERT_VALUES));
  assemble(system.A);
  EXPECT_NE(error_of([&] { return PCSetUp(KSP(ksp)->pc); }), "");
  ok(KSPSetOperators(ksp, named, named));
  EXPECT_GT(PetscRealPart(system.solve(ksp).back()), 0) << "the reason";
}

TEST_F(Gather, ShowsTheSizesOfOurMultigridsLevelsOnEveryRank) {
  const auto sizes = [] {
    const GridSystem system(MATAIJ, 2);
    const OwnedKSP ksp = solver(system.A, "-pc_type amgopencl");
    PetscInt levels = 0;
    Scalars seen;
    ok(KSPSetUp(ksp));
    ok(PCMGGetLevels(KSP(ksp)->pc, &levels));
    for (PetscInt level = 0; level < levels; level++) {
      KSP smoother = nullptr;
      Mat A = nullptr;
      MatInfo info{};
      ok(PCMGGetSmoother(KSP(ksp)->pc, level, &smoother));
      ok(KSPGetOperators(smoother, &A, nullptr));
      ok(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
      append(seen, {PetscReal(A->rmap->N), PetscReal(info.nz_used)});
    }
    return seen;
  };
  const Scalars in_turns = sizes();
  const GatheredTakeover takeover;
  EXPECT_EQ(in_turns.size(), 4U);
  expect_close(sizes(), in_turns, PetscReal(0.2));
}

TEST_F(Gather, CountsAGroupsRowsAgainstTheLeastSize) {
  const auto solves_with = [](PetscInt least) {
    const GatheredTakeover takeover(least);
    const GatherMeter gathered;
    const GridSystem system;
    system.solve(system.solver_with("-pc_type jacobi"));
    return gathered.solves();
  };
  const GatheredTakeover takeover;
  EXPECT_EQ(solves_with(17 * 17 / leaders()), 1U);
  EXPECT_EQ(solves_with(17 * 17 / leaders() + 1), 0U);
}

TEST_F(Gather, LeavesToStockTheSolvesThatAreTooShortToRepayNewValues) {
  const GatheredTakeover takeover(DEFAULT_MIN_SIZE);
  GridSystem system(MATAIJ, 1, 0, 145);
  const OwnedKSP ksp = system.solver_with("");
  const auto is_gathered = [&](bool has_new_values, PetscInt iterations) {
    const GatherMeter gathered;
    if (has_new_values) system.fill(0);
    ok(KSPSetTolerances(ksp, 0, 0, PETSC_DEFAULT, iterations));
    system.solve(ksp);
    return gathered.solves() == 1;
  };
  EXPECT_TRUE(is_gathered(true, 2)) << "nothing is known yet";
  EXPECT_TRUE(is_gathered(false, 2));
  EXPECT_FALSE(is_gathered(true, 9));
  EXPECT_TRUE(is_gathered(true, 2));
}

TEST_F(Gather, LeavesTheNamedTypesOnEveryRanksDevice) {
  const GatheredTakeover takeover;
  const GatherMeter gathered;
  const OwnedMat A = laplacian(MATAIJOPENCL, 12);
  const OwnedVec b = random_vec(VECOPENCL, 144, 1), x = duplicate(b);
  const Meter meter;
  ok(KSPSolve(solver(A, "-pc_type bjacobi"), b, x));
  EXPECT_GT(meter.launches(), 0U);
  EXPECT_EQ(gathered.solves(), 0U);
}

TEST_F(Gather, SolvesAgainAfterAnErrorInAnInnerSolver) {
  expect_gathered_run([] {
    const GridSystem system;
    const ScopedOptions options("-ksp_ksp_error_if_not_converged -ksp_ksp_divtol 1e-9");
    const OwnedKSP failing = solver(system.A, "-pc_type ksp");
    EXPECT_NE(error_of([&] { return KSPSolve(failing, system.b, system.x); }), "");
    ok(VecLockReadPop(system.b));
    return system.solve(solver(system.A, ""));
  });
}

} // namespace
