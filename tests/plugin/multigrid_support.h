// What the tests of multigrid share.
#ifndef TESTS_PLUGIN_MULTIGRID_SUPPORT_H
#define TESTS_PLUGIN_MULTIGRID_SUPPORT_H

#include "tests/plugin/support.h"

#include <petsc/private/kspimpl.h>

extern "C" {
#include "plugin/command/problems/matrices.h"
}

constexpr PetscReal solver_tolerance = PetscDefined(USE_REAL_SINGLE) ? 1e-4 : 1e-8;
inline const std::string amg = "-pc_type amgopencl -pc_amgopencl_coarse_eq_limit 30 ";

class Solver {
public:
  Solver(Mat A, const std::string &options, DM dm = nullptr)
      : scoped_("-ksp_type cg -ksp_norm_type unpreconditioned -ksp_max_it 500 " + options) {
    ok(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
    ok(KSPSetTolerances(ksp, solver_tolerance, 0, PETSC_DEFAULT, PETSC_DEFAULT));
    if (dm) ok(KSPSetDM(ksp, dm));
    KSP(ksp)->dmActive = {}; // KSPSetDMActive() differs between versions
    ok(KSPSetFromOptions(ksp));
    ok(KSPGetPC(ksp, &pc));
    take(A);
  }

  void take(Mat A) {
    ok(KSPSetOperators(ksp, A, A));
    b = product_of(A);
    x = duplicate(b);
  }

  // The iterations, or -1 unless the true residual is small.
  PetscInt solve() {
    PetscInt iterations = 0;
    Mat A = nullptr;
    const OwnedVec r = duplicate(b);
    ok(KSPSolve(ksp, b, x));
    ok(KSPGetIterationNumber(ksp, &iterations));
    ok(KSPGetOperators(ksp, &A, nullptr));
    ok(MatResidual(A, b, x, r));
    return norm_of(r) <= 10 * solver_tolerance * norm_of(b) ? iterations : -1;
  }

  // Of one more cycle, which must need nothing new.
  uint64_t transfers() {
    ok(PCApply(pc, b, x));
    const Meter meter;
    ok(PCApply(pc, b, x));
    EXPECT_GT(meter.launches(), 0U);
    EXPECT_LE(meter.waits(), meter.halo_transfers() + meter.vector_transfers())
        << "a cycle may wait only for what it transfers";
    return meter.vector_transfers();
  }

  std::vector<PetscInt> local_rows_by_level() const {
    PetscInt count = 0;
    ok(PCMGGetLevels(pc, &count));
    std::vector<PetscInt> rows(count);
    for (PetscInt level = 0; level < count; level++)
      ok(MatGetLocalSize(matrix_of(level), &rows[level], nullptr));
    return rows;
  }

  Mat matrix_of(PetscInt level) const {
    KSP smoother = nullptr;
    Mat A = nullptr;
    ok(PCMGGetSmoother(pc, level, &smoother));
    ok(KSPGetOperators(smoother, &A, nullptr));
    return A;
  }

  OwnedKSP ksp;
  PC pc = nullptr;
  OwnedVec b, x;

private:
  ScopedOptions scoped_;
};

inline OwnedMat problem(MatrixClass which, PetscInt rows, MatType type = MATAIJOPENCL) {
  OwnedMat A;
  ok(MatrixClassCreate(PETSC_COMM_WORLD, which, rows, A.out()));
  ok(MatConvert(A, type, MAT_INPLACE_MATRIX, A.out()));
  return A;
}

inline void expect_between(PetscInt iterations, PetscInt least, PetscInt most) {
  EXPECT_GE(iterations, least);
  EXPECT_LE(iterations, most);
}

#endif
