// -opencl_replace_amg, with ranks in turns and gathered.
#include "tests/plugin/gather_support.h"
#include "tests/plugin/multigrid_support.h"

#include <petsc/private/matimpl.h>

extern "C" {
#include "plugin/takeover/stand_in.h"
}

namespace {

std::vector<std::string> host_multigrids() {
  std::vector<std::string> types = {"gamg"};
  if (PetscDefined(HAVE_HYPRE) && !PetscDefined(USE_COMPLEX)) types.emplace_back("hypre");
  if (PetscDefined(HAVE_ML) && !PetscDefined(USE_COMPLEX)) types.emplace_back("ml");
  return types;
}

void with_stand_ins(const std::function<void()> &test) {
  for (const PetscBool gathers : {PETSC_FALSE, PETSC_TRUE}) {
    SCOPED_TRACE(gathers ? "gathered" : "in turns");
    const Takeover takeover;
    const PushedOptions options;
    options->gather = gathers;
    options->replaces_amg = PETSC_TRUE;
    test();
  }
}

TEST(StandIn, ServesEachHostMultigridAsOurOwnWould) {
  with_stand_ins([] {
    const OwnedMat A = problem(SEVEN_POINT, 1000, MATAIJ);
    Solver ours(A, "-pc_type amgopencl");
    const PetscInt iterations = ours.solve();
    for (const std::string &type : host_multigrids()) {
      Solver solver(A, "-pc_gamg_threshold 0.02 -pc_hypre_boomeramg_P_max 4 -pc_type " + type);
      const Meter meter;
      EXPECT_EQ(solver.solve(), iterations) << type;
      EXPECT_EQ(local_values(solver.x), local_values(ours.x));
      EXPECT_EQ(type_of(solver.pc), type);
      EXPECT_GT(meter.launches_of_all_ranks(), 0U);
      ok(PCGAMGSetNSmooths(solver.pc, 0));
      ok(KSPReset(solver.ksp));
      solver.take(A);
      EXPECT_EQ(solver.solve(), iterations) << type;
    }
  });
}

TEST(StandIn, UsesTheCoordinatesAndServesTheFieldsOfASplit) {
  with_stand_ins([] {
    constexpr PetscInt side = 6;
    const OwnedMat A = problem(ELASTICITY, 3 * side * side * side, MATAIJ);
    const PetscInt with_modes = Solver(A, amg).solve();
    std::vector<PetscReal> coordinates;
    for (PetscInt node = Mat(A)->rmap->rstart / 3; node < Mat(A)->rmap->rend / 3; node++)
      for (const PetscInt along : {node % side, node / side % side, node / side / side})
        coordinates.push_back(PetscReal(along));
    ok(MatSetNearNullSpace(A, nullptr));
    for (const bool names_type_in_code : {false, true}) {
      Solver solver(A, amg + "-pc_type gamg -pc_gamg_type agg");
      if (names_type_in_code) ok(PCGAMGSetType(solver.pc, PCGAMGAGG));
      ok(PCSetCoordinates(solver.pc, 3, Mat(A)->rmap->n / 3, coordinates.data()));
      EXPECT_EQ(solver.solve(), with_modes);
    }

    const std::string split =
        "-pc_type fieldsplit -pc_fieldsplit_type additive -fieldsplit_pc_type ";
    const PetscInt on_fields = Solver(A, split + "amgopencl").solve();
    const uint64_t before = StandInsCountApplications();
    EXPECT_EQ(Solver(A, split + "gamg").solve(), on_fields);
    EXPECT_GT(StandInsCountApplications(), before);
  });
}

TEST(StandIn, LeavesSmallMatricesAndHypresOtherSolversAlone) {
  const uint64_t before = StandInsCountApplications();
  with_stand_ins([] {
    const OwnedMat A = problem(SEVEN_POINT, 1000, MATAIJ);
    if (host_multigrids().size() > 1)
      Solver(A, "-ksp_type gmres -pc_type hypre -pc_hypre_type parasails").solve();
    const PushedOptions options;
    options->min_size = 2000;
    EXPECT_GT(Solver(problem(SEVEN_POINT, 1000, MATAIJ), "-pc_type gamg").solve(), 0);
  });
  EXPECT_EQ(StandInsCountApplications(), before);
}

// One cycle in their place would leave a large residual, which nothing tests.
TEST(StandIn, LeavesMultigridAloneThatIsTheWholeSolver) {
  const std::string alone =
      "-ksp_type preonly -pc_hypre_boomeramg_max_iter 60 -pc_mg_multiplicative_cycles 60 ";
  const uint64_t before = StandInsCountApplications();
  with_stand_ins([&] {
    const OwnedMat A = problem(SEVEN_POINT, 1000, MATAIJ);
    for (const std::string &type : host_multigrids()) {
      Solver solver(A, std::string(alone).append("-pc_type ").append(type));
      EXPECT_EQ(solver.solve(), 1) << type;
    }
#if PetscDefined(HAVE_HYPRE) && !PetscDefined(USE_COMPLEX)
    Solver in_code(A, "-ksp_type preonly");
    ok(PCSetType(in_code.pc, PCHYPRE));
    ok(PCHYPRESetType(in_code.pc, "boomeramg"));
    {
      const ScopedOptions until_the_set_up(alone);
      ok(PCSetFromOptions(in_code.pc));
    }
    EXPECT_EQ(in_code.solve(), 1);
#endif
  });
  EXPECT_EQ(StandInsCountApplications(), before);
}

// `spoil` sets up a solve that only the program's own choice can finish.
void expect_the_programs_own_result(MatrixClass which, const std::string &options,
                                    const std::function<void(Mat)> &spoil) {
  const auto program = [&] {
    const OwnedMat A = problem(which, 1000, MATAIJ);
    spoil(A);
    Solver solver(A, "-pc_type gamg -ksp_error_if_not_converged -ksp_initial_guess_nonzero " +
                         options);
    Scalars seen;
    for (const uint64_t seed : {1, 2}) {
      fill_random(solver.x, seed);
      seen.push_back(PetscReal(solver.solve()));
      EXPECT_EQ(PCGetStandIn(solver.pc), nullptr);
    }
    return seen;
  };
  const Scalars stock = program();
  EXPECT_GT(PetscRealPart(stock[0]), 0);
  with_stand_ins([&] { expect_close(program(), stock, PetscReal(0.15)); });
}

TEST(StandIn, GivesWayIfItCannotBeSetUp) {
  expect_the_programs_own_result(SEVEN_POINT, "-ksp_type fgmres", [](Mat A) {
    if (PetscGlobalRank == 0) ok(MatSetValue(A, 5, 5, 0, INSERT_VALUES));
    assemble(A);
  });
}

// hypre reads no options of PCMG, so this error is the leader's alone, as a full device's would be.
TEST(StandIn, GivesWayIfTheSoleLeaderFails) {
  if (host_multigrids().size() == 1) GTEST_SKIP() << "this PETSc has no hypre";
  const auto program = [] {
    return Solver(problem(SEVEN_POINT, 1000, MATAIJ), "-pc_type hypre -mg_levels_pc_type unknown")
        .solve();
  };
  const PetscInt stock = program();
  EXPECT_GT(stock, 0);
  const Takeover takeover;
  const PushedOptions options;
  options->gather = options->replaces_amg = PETSC_TRUE;
  EXPECT_EQ(program(), stock);
}

// Each type reads only its own threshold, and ours is told to ignore the anisotropy.
TEST(StandIn, GivesWayAndTheSolveIsRepeatedIfItDoesNotConverge) {
  expect_the_programs_own_result(
      ANISOTROPIC, "-ksp_max_it 14 -pc_gamg_threshold 0.05 -pc_amgopencl_threshold 0", [](Mat) {});
}

} // namespace
