// SLEPc's Krylov-Schur and LOBPCG give stock's eigenpairs, with their basis on the device.
#include "tests/plugin/gather_support.h"

#if defined(HAVE_SLEPC)
#include <slepceps.h>

namespace {

using OwnedEPS = Owned<EPS, EPSDestroy>;

// The diagonal makes the eigenvalues distinct, so that rounding cannot change their order.
OwnedMat graded_laplacian(PetscReal weight) {
  OwnedMat A = laplacian(MATAIJ, 12);
  OwnedVec diagonal;
  ok(MatCreateVecs(A, diagonal.out(), nullptr));
  fill_random(diagonal, 4);
  ok(VecAbs(diagonal));
  ok(MatScale(A, weight));
  ok(MatDiagonalSet(A, diagonal, ADD_VALUES));
  return A;
}

struct EigenCase {
  std::string options;
  bool is_generalized = false, deflates = false;
};

OwnedEPS eigensolver(const EigenCase &given) {
  const OwnedMat A = graded_laplacian(1), B = graded_laplacian(PetscReal(0.0625));
  OwnedEPS eps;
  ok(SlepcInitializeNoArguments());
  ok(MatShift(B, 1));
  ok(EPSCreate(PETSC_COMM_WORLD, eps.out()));
  ok(EPSSetOperators(eps, A, given.is_generalized ? Mat(B) : nullptr));
  ok(EPSSetProblemType(eps, given.is_generalized ? EPS_GHEP : EPS_HEP));
  ok(EPSSetDimensions(eps, 3, 10, PETSC_DEFAULT));
  ok(EPSSetTolerances(eps, 10 * PETSC_SQRT_MACHINE_EPSILON, 1000));
  OwnedVec constraint = product_of(A);
  if (given.deflates) ok(EPSSetDeflationSpace(eps, 1, constraint.out()));
  ok(EPSSetFromOptions(eps));
  return eps;
}

// The eigenvalues, and whether each vector fits its value.
Scalars eigenvalues_of(const EigenCase &given) {
  const ScopedOptions options(given.options);
  const OwnedEPS eps = eigensolver(given);
  PetscInt converged = 0;
  Scalars seen;
  ok(EPSSolve(eps));
  ok(EPSGetConverged(eps, &converged));
  EXPECT_GE(converged, 3);
  for (PetscInt i = 0; i < std::min<PetscInt>(converged, 3); i++) {
    PetscScalar value = 0;
    PetscReal error = 0;
    ok(EPSGetEigenvalue(eps, i, &value, nullptr));
    ok(EPSComputeError(eps, i, EPS_ERROR_RELATIVE, &error));
    EXPECT_TRUE(given.deflates || error < 1000 * PETSC_SQRT_MACHINE_EPSILON) << error;
    seen.push_back(value);
  }
  return seen;
}

uint64_t transfers_in(const EigenCase &given, int iterations) {
  const ScopedOptions options(given.options + " -eps_tol 1e-30 -eps_max_it " +
                              std::to_string(iterations));
  const OwnedEPS eps = eigensolver(given);
  const Meter meter;
  ok(EPSSolve(eps));
  return meter.vector_transfers();
}

std::vector<EigenCase> eigen_cases() {
  const std::string lobpcg = "-eps_type lobpcg -eps_ncv 12 -st_ksp_type preonly -st_pc_type ";
  const std::string inner = " -st_ksp_type cg -st_pc_type jacobi -st_ksp_rtol 1e-12";
  return {{""},
          {"-eps_non_hermitian -st_shift 1"},
          {inner, true},
          {"", false, true},
          {lobpcg + "jacobi", true},
          {lobpcg + "bjacobi"},
          {lobpcg + "jacobi -st_ksp_type gmres -st_ksp_max_it 3"}};
}

TEST(Eigensolvers, KeepTheirBasisOnTheDevice) {
  for (const EigenCase &given : eigen_cases()) {
    SCOPED_TRACE(given.options);
    const Scalars stock = eigenvalues_of(given);
    const Takeover takeover;
    expect_close(eigenvalues_of(given), stock, 10 * PETSC_SQRT_MACHINE_EPSILON);
    EXPECT_EQ(transfers_in(given, 4), transfers_in(given, 2));
  }
}

TEST_F(Gather, LeavesAnEigensolverToTheLeaders) {
  for (const EigenCase &given : eigen_cases()) {
    SCOPED_TRACE(given.options);
    expect_gathered_run([&] { return eigenvalues_of(given); });
    const GatheredTakeover takeover;
    EXPECT_EQ(transfers_in(given, 4), transfers_in(given, 2));
  }
}

// The product of the eigenvectors with a basis of the program's, after two solves.
Scalars combine_with_own_basis(const std::string &given) {
  const ScopedOptions options(given);
  const OwnedEPS eps = eigensolver({});
  Owned<BV, BVDestroy> own;
  BV basis = nullptr;
  Scalars seen;
  for (const PetscInt wanted : {2, 3}) {
    PetscInt iterations = 0;
    ok(EPSSetDimensions(eps, wanted, 10, PETSC_DEFAULT));
    ok(EPSSolve(eps));
    ok(EPSGetIterationNumber(eps, &iterations));
    seen.push_back(PetscReal(iterations));
  }
  ok(EPSGetBV(eps, &basis));
  ok(BVSetActiveColumns(basis, 0, 1));
  ok(BVCreate(PETSC_COMM_WORLD, own.out()));
  ok(BVSetFromOptions(own));
  OwnedVec model;
  ok(BVCreateVec(basis, model.out()));
  ok(BVSetSizesFromVec(own, model, 1));
  ok(BVCopy(basis, own));
  PetscReal norm = 0;
  ok(BVNorm(own, NORM_INFINITY, &norm));
  seen.push_back(norm);
  return seen;
}

TEST(Eigensolvers, LeaveTheProgramsBasisItsType) {
  for (const std::string given : {"", "-bv_type svec"}) {
    const Scalars stock = combine_with_own_basis(given);
    const Takeover takeover;
    const Meter meter;
    expect_close(combine_with_own_basis(given), stock, 1000 * PETSC_SQRT_MACHINE_EPSILON);
    EXPECT_EQ(meter.vector_transfers() < 60, given.empty()) << meter.vector_transfers();
  }
}

TEST_F(Gather, LeavesAnEigensolverWithAnEmptyRankOnAllRanks) {
  const auto largest_eigenvalue = [] {
    const PetscInt rows = PetscGlobalRank == 0 ? 0 : 20;
    OwnedMat A;
    OwnedVec diagonal;
    OwnedEPS eps;
    PetscScalar value = 0;
    ok(SlepcInitializeNoArguments());
    ok(MatCreateAIJ(PETSC_COMM_WORLD, rows, rows, PETSC_DECIDE, PETSC_DECIDE, 1, nullptr, 0,
                    nullptr, A.out()));
    ok(MatCreateVecs(A, diagonal.out(), nullptr));
    fill_random(diagonal, 2);
    ok(MatDiagonalSet(A, diagonal, INSERT_VALUES));
    ok(EPSCreate(PETSC_COMM_WORLD, eps.out()));
    ok(EPSSetOperators(eps, A, nullptr));
    ok(EPSSolve(eps));
    ok(EPSGetEigenvalue(eps, 0, &value, nullptr));
    return Scalars{value};
  };
  const Scalars stock = largest_eigenvalue();
  const GatheredTakeover takeover;
  expect_close(largest_eigenvalue(), stock, 10 * PETSC_SQRT_MACHINE_EPSILON);
}

// The monitor changes the matrix, which a quiet or gathered stretch would not notice.
Scalars eigenvalues_with_monitor() {
  const OwnedEPS eps = eigensolver({});
  Scalars seen;
  const auto monitor = [](EPS solver, PetscInt iteration, PetscInt, PetscScalar *values,
                          PetscScalar *, PetscReal *, PetscInt, void *context) {
    Mat A = nullptr, block = nullptr;
    PetscScalar *entries = nullptr;
    static_cast<Scalars *>(context)->push_back(values[0]);
    ok(EPSGetOperators(solver, &A, nullptr));
    ok(MatGetDiagonalBlock(A, &block));
    ok(MatSeqAIJGetArray(block, &entries));
    if (iteration == 1) entries[0] += 3;
    return MatSeqAIJRestoreArray(block, &entries);
  };
  ok(EPSSetTolerances(eps, PETSC_MACHINE_EPSILON, 3));
  ok(EPSMonitorSet(eps, monitor, &seen, nullptr));
  ok(EPSSolve(eps));
  return seen;
}

TEST_F(Gather, LeavesAnEigensolverWithTheProgramsMonitorOnAllRanks) {
  const Scalars stock = eigenvalues_with_monitor();
  const GatheredTakeover takeover;
  const GatherMeter meter;
  expect_close(eigenvalues_with_monitor(), stock, PETSC_SQRT_MACHINE_EPSILON);
  EXPECT_EQ(GatherMeter::solves(), 0U);
}

} // namespace

#else

TEST(Eigensolvers, KeepTheirBasisOnTheDevice) {
  GTEST_SKIP() << "there is no SLEPc for this PETSc";
}

#endif
