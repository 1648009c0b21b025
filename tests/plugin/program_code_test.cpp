// The program's own code runs inside a solve, where it reads x and edits what the solve uses.
#include "tests/plugin/support.h"

namespace {

// A tridiagonal system in which A, x and b are all on the program's arrays. Across ranks A is block
// diagonal, so that sub-solvers need no overlap.
class OwnSystem {
public:
  static constexpr PetscInt own_rows = 24;

  OwnSystem() {
    for (PetscInt row = 0; row < own_rows; row++) {
      for (PetscInt column = std::max<PetscInt>(row - 1, 0); column < std::min(row + 2, own_rows);
           column++) {
        columns_.push_back(column);
        values.push_back(column == row ? PetscReal(2.5) + PetscReal(row % 3) : -1);
      }
      starts_.push_back(PetscInt(columns_.size()));
    }
    if (ranks() == 1)
      ok(MatCreateSeqAIJWithArrays(PETSC_COMM_WORLD, own_rows, own_rows, starts_.data(),
                                   columns_.data(), values.data(), A.out()));
    else
      ok(MatCreateMPIAIJWithSplitArrays(
          PETSC_COMM_WORLD, own_rows, own_rows, PETSC_DECIDE, PETSC_DECIDE, starts_.data(),
          columns_.data(), values.data(), no_starts_.data(), &no_column_, &no_value_, A.out()));
    ok(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, own_rows, PETSC_DECIDE, solution.data(),
                             x.out()));
    ok(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, own_rows, PETSC_DECIDE, rhs_.data(), b.out()));
    current = this;
  }

  // What every callback does. It is not collective, as sub-solvers may run on one rank.
  static PetscErrorCode look_and_edit() {
    current->seen.push_back(current->solution[3]);
    current->values[0] += PetscReal(0.01);
    return PETSC_SUCCESS;
  }

  static inline OwnSystem *current;
  Scalars values, solution = Scalars(own_rows), seen;
  OwnedMat A;
  OwnedVec x, b;

private:
  std::vector<PetscInt> starts_{0}, columns_, no_starts_ = std::vector<PetscInt>(own_rows + 1);
  Scalars rhs_ = Scalars(own_rows, 1);
  PetscInt no_column_ = 0;
  PetscScalar no_value_ = 0;
};

PC pc_of(KSP ksp) {
  PC pc = nullptr;
  ok(KSPGetPC(ksp, &pc));
  return pc;
}

void make_shell(PC pc) {
  ok(PCSetType(pc, PCSHELL));
  ok(PCShellSetApply(
      pc, [](PC, Vec in, Vec out) { return OwnSystem::look_and_edit(), VecCopy(in, out); }));
}

// The ways in which the program's code can get into one KSP.
const std::pair<const char *, void (*)(KSP)> ways_into_a_ksp[] = {
    {"shell preconditioner", [](KSP ksp) { make_shell(pc_of(ksp)); }},
    {"monitor",
     [](KSP ksp) {
       ok(KSPMonitorSet(
           ksp, [](KSP, PetscInt, PetscReal, void *) { return OwnSystem::look_and_edit(); },
           nullptr, nullptr));
     }},
    {"convergence test",
     [](KSP ksp) {
       ok(KSPSetConvergenceTest(
           ksp,
           [](KSP, PetscInt, PetscReal, KSPConvergedReason *reason, void *) {
             *reason = KSP_CONVERGED_ITERATING;
             return OwnSystem::look_and_edit();
           },
           nullptr, nullptr));
     }},
    {"call before the solve", [](KSP ksp) {
       ok(KSPSetPreSolve(
           ksp, [](KSP, Vec, Vec, void *) { return OwnSystem::look_and_edit(); }, nullptr));
     }}};

template <auto get> KSP first_subdomain(KSP ksp) {
  KSP *solvers = nullptr;
  ok(get(pc_of(ksp), nullptr, nullptr, &solvers));
  return solvers[0];
}

template <auto get> KSP only_inner_solver(KSP ksp) {
  KSP inner = nullptr;
  ok(get(pc_of(ksp), &inner));
  return inner;
}

KSP last_split(KSP ksp) {
  KSP *solvers = nullptr;
  PetscInt count = 0;
  ok(PCFieldSplitGetSubKSP(pc_of(ksp), &count, &solvers));
  KSP last = solvers[count - 1];
  ok(PetscFree(solvers));
  return last;
}

KSP finest_smoother(KSP ksp) {
  KSP smoother = nullptr;
  PetscInt levels = 0;
  ok(PCMGGetLevels(pc_of(ksp), &levels));
  ok(PCMGGetSmoother(pc_of(ksp), levels - 1, &smoother));
  return smoother;
}

KSP solver_in_composite(KSP ksp) {
  PC part = nullptr;
  KSP inner = nullptr;
  ok(PCCompositeGetPC(pc_of(ksp), 1, &part));
  ok(PCKSPGetKSP(part, &inner));
  return inner;
}

// A preconditioner, and how to reach a solver in it.
const std::pair<const char *, KSP (*)(KSP)> nestings[] = {
    {"jacobi", [](KSP ksp) { return ksp; }},
    {"bjacobi", first_subdomain<PCBJacobiGetSubKSP>},
    {"asm", first_subdomain<PCASMGetSubKSP>},
    {"gasm", first_subdomain<PCGASMGetSubKSP>},
    {"redundant", only_inner_solver<PCRedundantGetKSP>},
    {"ksp -ksp_pc_type jacobi", only_inner_solver<PCKSPGetKSP>},
    {"composite -pc_composite_pcs jacobi,ksp -sub_1_ksp_pc_type jacobi", solver_in_composite},
    {"fieldsplit -pc_fieldsplit_block_size 2 -fieldsplit_pc_type jacobi", last_split},
    {"fieldsplit -pc_fieldsplit_block_size 2 -pc_fieldsplit_type schur -fieldsplit_pc_type jacobi",
     last_split},
    {"mg -mg_levels_pc_type jacobi", finest_smoother},
    // On levels this small, an estimate of the eigenvalues would end in rounding noise.
    {"gamg -pc_gamg_coarse_eq_limit 10 -pc_gamg_agg_nsmooths 0 -mg_levels_ksp_type richardson "
     "-mg_levels_pc_type jacobi",
     finest_smoother},
    {"ksp -ksp_pc_type bjacobi", [](KSP ksp) {
       return first_subdomain<PCBJacobiGetSubKSP>(only_inner_solver<PCKSPGetKSP>(ksp));
     }}};

void take_fixed_steps(KSP ksp, PetscInt steps) {
  ok(KSPSetType(ksp, KSPRICHARDSON));
  ok(KSPRichardsonSetScale(ksp, PetscReal(0.25)));
  ok(KSPSetNormType(ksp, KSP_NORM_PRECONDITIONED));
  ok(KSPSetTolerances(ksp, 0, 0, PETSC_DEFAULT, steps));
}

// A first solve sets everything up, and would be quiet.
Scalars solve_after(const std::string &pc, const std::function<void(KSP)> &intrude) {
  const ScopedOptions options("-ksp_max_it 4 -ksp_type cg -pc_type " + pc);
  OwnSystem system;
  OwnedKSP ksp;
  ok(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  ok(KSPSetOperators(ksp, system.A, system.A));
  ok(KSPSetFromOptions(ksp));
  ok(KSPSolve(ksp, system.b, system.x));
  take_fixed_steps(ksp, 4);
  intrude(ksp);
  ok(KSPSolve(ksp, system.b, system.x));
  EXPECT_FALSE(system.seen.empty()) << "the program's code did not run";
  system.seen.push_back(norm_of(system.x));
  return system.seen;
}

TEST(ProgramCode, SeesXAndMayEditTheMatrixAtAnyDepth) {
  for (const auto &[pc, reach] : nestings)
    for (const auto &[way, intrude] : ways_into_a_ksp) {
      SCOPED_TRACE(std::string(way) + " in " + pc);
      expect_stock_run([&, pc = pc, reach = reach, intrude = intrude](bool) {
        return solve_after(pc, [&](KSP ksp) {
          KSP inner = reach(ksp);
          if (inner != ksp) take_fixed_steps(inner, 2);
          intrude(inner);
        });
      });
    }
}

Mat operator_of(KSP ksp) {
  Mat A = nullptr;
  ok(KSPGetOperators(ksp, &A, nullptr));
  return A;
}

void multiply_by_a_shell(KSP ksp) {
  OwnedMat shell;
  const auto multiply = +[](Mat, Vec in, Vec out) {
    return OwnSystem::look_and_edit(), MatMult(OwnSystem::current->A, in, out);
  };
  ok(MatCreateShell(PETSC_COMM_WORLD, OwnSystem::own_rows, OwnSystem::own_rows, PETSC_DETERMINE,
                    PETSC_DETERMINE, nullptr, shell.out()));
  ok(MatShellSetOperation(shell, MATOP_MULT, COMPAT_SHELL_OPERATION(multiply)));
  ok(KSPSetOperators(ksp, shell, OwnSystem::current->A));
}

void project_with_a_function(KSP ksp) {
  Owned<MatNullSpace, MatNullSpaceDestroy> space;
  ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 0, nullptr, space.out()));
  ok(MatNullSpaceSetFunction(
      space, [](MatNullSpace, Vec, void *) { return OwnSystem::look_and_edit(); }, nullptr));
  ok(MatSetNullSpace(operator_of(ksp), space));
}

void modify_the_preconditioner(KSP ksp) {
  const auto modify = [](KSP, PetscInt, PetscInt, PetscReal, void *) {
    return OwnSystem::look_and_edit();
  };
  ok(KSPSetType(ksp, KSPFGMRES));
  ok(KSPSetPCSide(ksp, PC_RIGHT));
  ok(KSPSetNormType(ksp, KSP_NORM_UNPRECONDITIONED));
  ok(KSPGMRESSetRestart(ksp, 2));
#if PETSC_VERSION_GE(3, 25, 0)
  ok(KSPFlexibleSetModifyPC(ksp, modify, nullptr, nullptr));
#else
  ok(KSPFGMRESSetModifyPC(ksp, modify, nullptr, nullptr));
#endif
}

TEST(ProgramCode, IsFoundInOperatorsNullSpacesAndFlexibleMethods) {
  for (const auto intrude :
       {multiply_by_a_shell, project_with_a_function, modify_the_preconditioner})
    expect_stock_run([&](bool) { return solve_after("jacobi", intrude); });
}

TEST(ProgramCode, FindsTheNormOfXCurrent) {
  const auto record_norm = +[](KSP, PetscInt, PetscReal, void *) {
    OwnSystem::current->seen.push_back(norm_of(OwnSystem::current->x));
    return PETSC_SUCCESS;
  };
  expect_stock_run([&](bool) {
    return solve_after("jacobi",
                       [&](KSP ksp) { ok(KSPMonitorSet(ksp, record_norm, nullptr, nullptr)); });
  });
}

TEST(ProgramCode, IsNotSuspectedInStockSubSolvers) {
  const Takeover takeover;
  for (const char *pc :
       {"bjacobi", "ksp -ksp_pc_type bjacobi", "amgopencl -pc_amgopencl_coarse_eq_limit 10"}) {
    const std::string options = std::string("-ksp_type fcg -pc_type ") + pc;
    OwnSystem system;
    const OwnedKSP ksp = solver(system.A, options);
    const ScopedOptions for_the_set_up(options);
    ok(KSPSolve(ksp, system.b, system.x));
    const Meter meter;
    ok(KSPSolve(ksp, system.b, system.x));
    EXPECT_EQ(meter.vector_transfers(), 2U) << pc;
    EXPECT_LE(meter.uploads(OCL_CARGO_VALUES), 2U) << pc;
    EXPECT_GT(meter.launches(), 0U) << pc;
  }
}

// The null space's vector is on the program's array, which it rewrites between two solves.
TEST(ProgramCode, MayChangeANullSpaceBetweenSolves) {
  expect_stock_run([](bool) {
    OwnSystem system;
    Scalars direction(OwnSystem::own_rows);
    OwnedVec z;
    Owned<MatNullSpace, MatNullSpaceDestroy> space;
    direction[0] = PetscGlobalRank == 0;
    ok(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, OwnSystem::own_rows, PETSC_DECIDE,
                             direction.data(), z.out()));
    ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, z.out(), space.out()));
    ok(MatSetNullSpace(system.A, space));
    const OwnedKSP ksp = solver(system.A, "-ksp_type cg");
    ok(KSPSolve(ksp, system.b, system.x));
    std::swap(direction[0], direction[5]);
    ok(KSPSolve(ksp, system.b, system.x));
    return system.solution;
  });
}

} // namespace
