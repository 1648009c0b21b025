// PETSc's stock solvers on our types.
#include "tests/plugin/support.h"
#include "tests/support/fusion.h"

#include <petscts.h>
#include <set>

namespace {

struct Outcome {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscInt iterations = 0;
  Scalars solution;
  uint64_t launches = 0, transfers = 0, allocations = 0; // in a second solve
};

Outcome solve(MatType type, PetscInt side, const std::string &options) {
  const ScopedOptions scoped(options);
  const OwnedMat A = laplacian(type, side);
  if (options.find("additive") != std::string::npos) ok(MatSetBlockSize(A, 2));
  const OwnedVec b = product_of(A), x = duplicate(b);
  OwnedKSP ksp;
  Outcome outcome;
  ok(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  ok(KSPSetOperators(ksp, A, A));
  ok(KSPSetTolerances(ksp, PETSC_SQRT_MACHINE_EPSILON, PETSC_DEFAULT, PETSC_DEFAULT, 1000));
  ok(KSPSetFromOptions(ksp));
  ok(KSPSolve(ksp, b, x));
  const Meter meter;
  ok(KSPSolve(ksp, b, x));
  outcome.launches = meter.launches_of_all_ranks();
  outcome.transfers = meter.vector_transfers();
  outcome.allocations = meter.allocations();
  ok(KSPGetConvergedReason(ksp, &outcome.reason));
  ok(KSPGetIterationNumber(ksp, &outcome.iterations));
  outcome.solution = local_values(x);
  return outcome;
}

Outcome expect_stock_solve(const std::string &options, PetscInt side = 12) {
  SCOPED_TRACE(options);
  const Outcome stock = solve(MATAIJ, side, options);
  Outcome ours = solve(MATAIJOPENCL, side, options);
  EXPECT_GT(ours.reason, 0);
  EXPECT_GT(ours.launches, 0U);
  EXPECT_NEAR(ours.iterations, stock.iterations, std::max(1.0, 0.02 * double(stock.iterations)));
  expect_close(ours.solution, stock.solution, 100 * PETSC_SQRT_MACHINE_EPSILON);
  return ours;
}

const char *const krylov_methods[] = {
    "cg",    "gmres",  "fgmres", "lgmres",  "bcgs",   "bcgsl", "cgs",        "cr",
    "tfqmr", "minres", "pipecg", "groppcg", "pgmres", "gcr",   "richardson", "chebyshev"};
const char *const factors_sweeps_and_blocks[] = {"bjacobi",
                                                 "bjacobi -pc_bjacobi_local_blocks 3",
                                                 "bjacobi -sub_pc_type icc -ksp_type cg",
                                                 "asm",
                                                 "sor",
                                                 "sor -pc_sor_its 2",
                                                 "pbjacobi",
                                                 "bjacobi -ksp_type bicg"};

TEST(Solvers, KrylovMethodsTakeStockIterationsAndStayOnTheDevice) {
  for (const std::string method : krylov_methods) {
    const Outcome ours = expect_stock_solve("-pc_type jacobi -ksp_type " + method);
    EXPECT_EQ(ours.transfers, 0U) << method;
    EXPECT_EQ(ours.allocations, 0U) << method;
  }
}

// Each method converges or stops as it does on stock types. Those that need a set-up of their own
// are left out.
TEST(Solvers, EveryRegisteredMethodEndsAsOnStockTypes) {
  const std::set<std::string> need_more = {"eksm", "fetidp", "python", "tsirm"};
  const std::set<std::string> real_only = {"gltr",    "ibcgs",      "nash", "pipefcg",
                                           "pipegcr", "pipefgmres", "qcg",  "stcg"};
  const std::string common = "-pc_type jacobi -ksp_qcg_trustregionradius 1e6 -ksp_type ";
  const char **types = nullptr;
  int count = 0, converged = 0;
  ok(KSPInitializePackage());
  ok(PetscFunctionListGet(KSPList, &types, &count));
  for (int i = 0; i < count && types[i]; i++) {
    const std::string type = types[i];
    if (need_more.count(type) || (PetscDefined(USE_COMPLEX) && real_only.count(type))) continue;
    SCOPED_TRACE(type);
    // Near full accuracy this one breaks down and restarts by chance, on stock types too.
    const std::string own = type == "pipelcg" ? " -ksp_pipelcg_lmax 2 -ksp_rtol 1e-5" : "";
    const std::string options = (common + type).append(own);
    const Outcome stock = solve(MATAIJ, 6, options), ours = solve(MATAIJOPENCL, 6, options);
    EXPECT_EQ(ours.reason, stock.reason);
    EXPECT_GT(ours.launches, 0U);
    EXPECT_NEAR(ours.iterations, stock.iterations, std::max(1.0, 0.02 * double(stock.iterations)));
    expect_close(ours.solution, stock.solution, 100 * PETSC_SQRT_MACHINE_EPSILON);
    converged += ours.reason > 0;
  }
  EXPECT_GT(converged, 30);
  ok(PetscFree(types));
}

TEST(Solvers, BlockJacobiSharesItsVectorsAndItsMatrix) {
  EXPECT_EQ(expect_stock_solve("-pc_type bjacobi -sub_pc_type jacobi").transfers, 0U);
}

TEST(Solvers, ScattersInPreconditionersMoveNoVector) {
  for (const std::string pc :
       {"asm -sub_pc_type jacobi", "asm -sub_pc_type jacobi -pc_asm_type basic",
        "fieldsplit -pc_fieldsplit_block_size 2 -fieldsplit_pc_type jacobi",
        "fieldsplit -pc_fieldsplit_block_size 2 -fieldsplit_pc_type jacobi -pc_fieldsplit_type "
        "additive",
        "fieldsplit -pc_fieldsplit_block_size 2 -fieldsplit_pc_type jacobi -pc_fieldsplit_type "
        "additive -ksp_type bicg"})
    EXPECT_EQ(expect_stock_solve("-pc_type " + pc).transfers, 0U) << pc;
}

TEST(Solvers, FactorsSweepsAndBlocksMoveNoVector) {
  for (const std::string pc : factors_sweeps_and_blocks) {
    const Outcome ours = expect_stock_solve("-pc_type " + pc);
    EXPECT_EQ(ours.transfers, 0U) << pc;
    EXPECT_EQ(ours.allocations, 0U) << pc;
  }
}

// By default a clock decides in which solve a fused kernel is built. Here each is built at first
// sight. Fusion needs a few solves to learn which reductions follow the updates that come only once
// in a solve, so the first half of the solves may build.
void expect_steady_solves(const std::string &options) {
  constexpr int solves = 12;
  const OwnedMat A = laplacian(MATAIJOPENCL, 12);
  const OwnedVec b = product_of(A), x = duplicate(b);
  const ScopedFusion fusion(OCL_FUSION_ALWAYS);
  const ScopedOptions scoped(options + " -ksp_max_it 8");
  const OwnedKSP ksp = solver(A, options);
  for (int round = 0; round < solves; round++) {
    const Meter meter;
    ok(KSPSolve(ksp, b, x));
    EXPECT_GT(meter.fused_launches(), 0U) << options;
    if (round < solves / 2) continue;
    EXPECT_EQ(meter.allocations_and_builds(), 0U) << options << ", solve " << round;
  }
}

TEST(SteadySolves, NeitherCompileNorAllocate) {
  for (const std::string method : krylov_methods) expect_steady_solves("-ksp_type " + method);
  for (const std::string pc : factors_sweeps_and_blocks) expect_steady_solves("-pc_type " + pc);
}

TEST(Solvers, MethodsThatKeepPointersWork) {
  for (const std::string &method : methods_that_keep_pointers())
    expect_stock_solve("-pc_type jacobi -ksp_type " + method);
}

TEST(Solvers, OtherPreconditionersWork) {
  for (const std::string pc :
       {"bjacobi -sub_pc_factor_mat_solver_type petsc", "gamg", "redundant", "ksp -ksp_type fgmres",
        "none -ksp_type bicg", "fieldsplit -pc_fieldsplit_block_size 2",
        "fieldsplit -pc_fieldsplit_block_size 2 -pc_fieldsplit_type schur -ksp_type fgmres"})
    expect_stock_solve("-pc_type " + pc);
  if (ranks() == 1) expect_stock_solve("-pc_type eisenstat"); // broken on more in some PETSc
#if defined(PETSC_HAVE_HYPRE) && !defined(PETSC_HAVE_HYPRE_DEVICE)
  expect_stock_solve("-pc_type hypre");
#endif
#if defined(PETSC_HAVE_MUMPS)
  expect_stock_solve("-pc_type lu -pc_factor_mat_solver_type mumps");
#endif
}

TEST(Solvers, SolveATinySystem) {
  for (const std::string pc : {"jacobi", "bjacobi", "asm", "sor", "pbjacobi", "gamg", "redundant",
                               "mg", "bjacobi -sub_pc_type icc"})
    expect_stock_solve("-pc_type " + pc, 2);
}

TEST(Solvers, SplitATinySystemIntoFields) {
  Scalars seen[2];
  for (const bool ours : {false, true}) {
    const OwnedMat A = laplacian(ours ? MATAIJOPENCL : MATAIJ, 2);
    const OwnedVec b = product_of(A), x = duplicate(b);
    Owned<PC, PCDestroy> pc;
    PetscInt first = 0, end = 0;
    ok(MatGetOwnershipRange(A, &first, &end));
    ok(PCCreate(PETSC_COMM_WORLD, pc.out()));
    ok(PCSetOperators(pc, A, A));
    ok(PCSetType(pc, PCFIELDSPLIT));
    for (const PetscInt parity : {0, 1}) {
      const PetscInt start = first + (first + parity) % 2;
      OwnedIS field;
      ok(ISCreateStride(PETSC_COMM_WORLD, (end - start + 1) / 2, start, 2, field.out()));
      ok(PCFieldSplitSetIS(pc, nullptr, field));
    }
    ok(PCApply(pc, b, x));
    seen[ours] = local_values(x);
  }
  expect_close(seen[1], seen[0]);
}

// The vectors of the null space are stock in the second run, and ours in the third.
void expect_projection_on_the_device(const std::string &pc) {
  SCOPED_TRACE(pc);
  Scalars expected;
  for (const auto &[mat_type, vec_type] :
       {std::pair(MATAIJ, VECSTANDARD), {MATAIJOPENCL, VECSTANDARD}, {MATAIJOPENCL, VECOPENCL}}) {
    const ScopedOptions scoped("-ksp_type cg -pc_type " + pc);
    const OwnedMat A = laplacian(mat_type, 12);
    const OwnedVec constant = random_vec(vec_type, 144, 1), sums = product_of(A),
                   x = duplicate(sums);
    Owned<MatNullSpace, MatNullSpaceDestroy> space;
    OwnedKSP ksp;
    ok(VecSet(x, -1));
    ok(MatMult(A, x, sums));
    ok(MatDiagonalSet(A, sums, ADD_VALUES));
    ok(VecSet(constant, PetscReal(1) / 12));
    ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, std::array{Vec(constant)}.data(),
                          space.out()));
    ok(MatSetNullSpace(A, space));
    const OwnedVec b = product_of(A);
    ok(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
    ok(KSPSetOperators(ksp, A, A));
    ok(KSPSetFromOptions(ksp));
    ok(KSPSolve(ksp, b, x));
    const Meter meter;

    ok(KSPSolve(ksp, b, x));

    // The program may have written a stock vector since the last solve, so it is copied once.
    const bool is_ours = std::string(mat_type) == MATAIJOPENCL;
    EXPECT_EQ(meter.vector_transfers(), is_ours && std::string(vec_type) == VECSTANDARD ? 1U : 0U);
    EXPECT_EQ(meter.launches() > 0, is_ours);
    if (expected.empty()) expected = local_values(x);
    expect_close(local_values(x), expected, PETSC_SQRT_MACHINE_EPSILON);
  }
}

TEST(Solvers, ProjectOutANullSpaceOnTheDevice) {
  expect_projection_on_the_device("jacobi");
  expect_projection_on_the_device("mg -mg_levels_ksp_type richardson -mg_levels_pc_type sor");
}

TEST(Solvers, GiveTheSameBitsEveryRun) {
  const char *options = "-ksp_type gmres -pc_type jacobi";
  const Scalars first = solve(MATAIJOPENCL, 40, options).solution;
  for (int run = 0; run < 5; run++) EXPECT_TRUE(solve(MATAIJOPENCL, 40, options).solution == first);
}

// u' = -A u - u^2, by Vec and Mat operations alone.
PetscErrorCode decay(TS, PetscReal, Vec u, Vec rate, void *A) {
  ok(VecPointwiseMult(rate, u, u));
  ok(MatMultAdd(static_cast<Mat>(A), u, rate, rate));
  return VecScale(rate, -1);
}

Scalars integrate(MatType type, const std::string &options) {
  const ScopedOptions scoped(options + " -ts_max_steps 5 -ts_dt 0.01");
  const OwnedMat A = laplacian(type, 8);
  const OwnedVec u = product_of(A);
  Owned<TS, TSDestroy> ts;
  ok(TSCreate(PETSC_COMM_WORLD, ts.out()));
  ok(TSSetRHSFunction(ts, nullptr, decay, static_cast<Mat>(A)));
  ok(TSSetExactFinalTime(ts, TS_EXACTFINALTIME_STEPOVER));
  ok(TSSetFromOptions(ts));
  const Meter meter;
  ok(TSSolve(ts, u));
  EXPECT_EQ(meter.launches() > 0, std::string(type) == MATAIJOPENCL);
  // A debugging PETSc reads vectors on the host, to look for NaN.
  EXPECT_TRUE(meter.vector_transfers() == 0 || PetscDefined(USE_DEBUG)) << options;
  return local_values(u);
}

TEST(Solvers, TimeSteppersAndNewtonStayOnTheDevice) {
  const std::string adapt = COMPAT_HAS_ERROR_NORM_OP ? "" : " -ts_adapt_type none";
  for (const std::string &options : {"-ts_type rk" + adapt, "-ts_type bdf -snes_mf" + adapt})
    expect_close(integrate(MATAIJOPENCL, options), integrate(MATAIJ, options),
                 10 * PETSC_SQRT_MACHINE_EPSILON);
}

} // namespace
