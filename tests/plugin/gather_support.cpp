#include "tests/plugin/gather_support.h"

#include <petsc/private/kspimpl.h>

GridSystem::GridSystem(MatType type, PetscInt unknowns, PetscReal convection, PetscInt side)
    : unknowns_(unknowns), side_(side), convection_(convection) {
  ok(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR, side,
                  side, PETSC_DECIDE, PETSC_DECIDE, unknowns, 1, nullptr, nullptr, grid.out()));
  ok(DMSetMatType(grid, type));
  ok(DMSetUp(grid));
  ok(DMCreateMatrix(grid, A.out()));
  ok(DMCreateGlobalVector(grid, x.out()));
  ok(DMCreateGlobalVector(grid, b.out()));
  fill_random(b, 1);
  fill(0);
}

void GridSystem::fill(PetscReal shift) {
  PetscInt left = 0, bottom = 0, width = 0, height = 0;
  ok(DMDAGetCorners(grid, &left, &bottom, nullptr, &width, &height, nullptr));
  const auto set = [&](MatStencil row, PetscInt i, PetscInt j, PetscInt unknown,
                       PetscScalar value) {
    const MatStencil column{0, j, i, unknown};
    if (i >= 0 && i < side_ && j >= 0 && j < side_)
      ok(MatSetValuesStencil(A, 1, &row, 1, &column, &value, INSERT_VALUES));
  };
  for (PetscInt node = 0; node < width * height; node++)
    for (PetscInt unknown = 0; unknown < unknowns_; unknown++) {
      const PetscInt i = left + node % width, j = bottom + node / width;
      const MatStencil row{0, j, i, unknown};
      for (PetscInt other = 0; other < unknowns_; other++) set(row, i, j, other, PetscReal(-0.125));
      set(row, i, j, unknown, 4 + shift + PetscReal(2 + (i + 2 * j) % 3) / 8);
      set(row, i - 1, j, unknown, -1 - convection_);
      set(row, i + 1, j, unknown, -1 + convection_);
      set(row, i, j - 1, unknown, -1);
      set(row, i, j + 1, unknown, -1);
    }
  assemble(A);
}

OwnedKSP GridSystem::solver_with(const std::string &options) const {
  OwnedKSP ksp;
  const ScopedOptions given(options);
  ok(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  ok(KSPSetDM(ksp, grid));
  KSP(ksp)->dmActive = {}; // KSPSetDMActive() differs between versions
  ok(KSPSetOperators(ksp, A, A));
  ok(KSPSetTolerances(ksp, PetscReal(1e-7), PETSC_DEFAULT, PETSC_DEFAULT, 200));
  ok(KSPSetFromOptions(ksp));
  return ksp;
}

Scalars GridSystem::solve(KSP ksp, decltype(KSPSolve) *method) const {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscInt iterations = 0;
  ok(method(ksp, b, x));
  ok(KSPGetIterationNumber(ksp, &iterations));
  ok(KSPGetConvergedReason(ksp, &reason));
  Scalars seen = local_values(x);
  append(seen, {PetscReal(iterations), PetscReal(reason)});
  return seen;
}

void expect_gathered_run(const std::function<Scalars()> &program, const std::string &host_steps) {
  const Scalars stock = program();
  const GatheredTakeover takeover;
  const GatherMeter gathered;
  const Meter meter;
  const Scalars ours = program();
  EXPECT_GT(gathered.solves(), 0U) << "no solve was gathered";
  EXPECT_EQ(gathered.host_steps(), host_steps);
  EXPECT_EQ(meter.launches() > 0, PetscGlobalRank < leaders());
  expect_close(ours, stock, 10 * PETSC_SQRT_MACHINE_EPSILON);
}
