// The bound operations of TAO and SNES beside stock's: one by one, and in whole solves.
#include "tests/plugin/support.h"

#include <petsctao.h>

extern "C" {
#include "plugin/petsc/names.h"
#include "plugin/petsc/snes_bounds.h"
#include "plugin/vec/bounds/bounds.h"
}

#if !defined(PETSC_USE_COMPLEX)
namespace {

using OwnedSNES = Owned<SNES, SNESDestroy>;

// Few distinct values make ties common.
OwnedVec vec_of_choices(VecType type, PetscInt size, uint64_t seed, const Scalars &choices) {
  OwnedVec v = random_vec(type, size, seed);
  const Scalars random = local_values(v);
  PetscScalar *values = nullptr;
  ok(VecGetArray(v, &values));
  for (size_t i = 0; i < random.size(); i++)
    values[i] = choices[size_t(std::abs(random[i]) * 9973) % choices.size()];
  ok(VecRestoreArray(v, &values));
  return v;
}

// What a list of operations gave, as text, in which a NaN equals a NaN.
class BoundedProblem {
public:
  // With `is_tame`, x lies strictly within its bounds and everything is a number.
  BoundedProblem(VecType type, PetscInt size, bool is_tame)
      : x(vec_of_choices(type, size, 1,
                         is_tame ? Scalars{0.25, 0.5, 0.75}
                                 : Scalars{-2, -1, 0, 1e-9, 0.5, 1, 1, 3, NAN})),
        lower(vec_of_choices(type, size, 2,
                             is_tame ? Scalars{0, -1} : Scalars{PETSC_NINFINITY, -1, 0, 1})),
        upper(vec_of_choices(type, size, 3, {PETSC_INFINITY, 1, 2})),
        g(vec_of_choices(type, size, 4, {-3, -1e-30, 0, 1e-30, 0.5, 2})),
        w(random_vec(type, size, 5)) {
    ok(SNESCreate(PETSC_COMM_WORLD, snes.out()));
    ok(SNESSetFunction(snes, g, nullptr, nullptr));
    ok(SNESVISetVariableBounds(snes, lower, upper));
  }
  void keep(PetscReal number) {
    results << std::hexfloat << (std::isnan(number) ? NAN : number) << ' ';
  }
  void keep(Vec v) {
    for (const PetscScalar value : local_values(v)) keep(value);
  }
  // This destroys the set.
  void keep(IS *set) {
    const PetscInt *indices = nullptr;
    PetscInt count = -1;
    if (*set) ok(ISGetLocalSize(*set, &count));
    if (*set) ok(ISGetIndices(*set, &indices));
    results << count << " indices ";
    for (PetscInt i = 0; i < count; i++) results << indices[i] << ' ';
    if (*set) ok(ISRestoreIndices(*set, &indices));
    ok(ISDestroy(set));
  }
  const OwnedVec x, lower, upper, g, w;
  OwnedSNES snes;
  std::ostringstream results;
};

// A replacement calls stock's function for stock's Vecs, so the same calls give the reference.
void expect_stocks_results(const std::function<void(BoundedProblem &)> &operations) {
  for (const PetscInt size : {1, 2, 1500}) {
    for (const bool is_tame : {true, false}) {
      SCOPED_TRACE(std::to_string(size) + (is_tame ? " tame entries" : " wild entries"));
      BoundedProblem stock(VECSTANDARD, size, is_tame), ours(VECOPENCL, size, is_tame);
      operations(stock);
      const Meter meter;
      operations(ours);
      EXPECT_GT(meter.launches_of_all_ranks(), 0U);
      EXPECT_EQ(ours.results.str(), stock.results.str());
    }
  }
}

TEST(Bounds, ProjectAsStockDoes) {
  expect_stocks_results([](BoundedProblem &p) {
    ok(VecMedian_OpenCL(p.lower, p.x, p.upper, p.w));
    p.keep(p.w);
    ok(VecFischer_OpenCL(p.x, p.g, p.lower, p.upper, p.w));
    for (const PetscScalar value : local_values(p.w)) p.keep(float(value)); // as a host may fuse
    ok(VecBoundGradientProjection_OpenCL(p.g, p.x, p.lower, p.upper, p.g));
    p.keep(p.g);
    ok(SNESVIProjectOntoBounds_OpenCL(p.snes, p.x));
    p.keep(p.x);
  });
}

TEST(Bounds, SelectAsStockDoes) {
  expect_stocks_results([](BoundedProblem &p) {
    IS set = nullptr;
    ok(VecWhichLessThan_OpenCL(p.x, p.lower, &set));
    p.keep(&set);
    ok(VecWhichGreaterThan_OpenCL(p.x, p.lower, &set));
    p.keep(&set);
    ok(VecWhichBetweenOrEqual_OpenCL(p.lower, p.x, p.upper, &set));
    p.keep(&set);
    for (const PetscBool is_strong : {PETSC_TRUE, PETSC_FALSE}) {
      ok(VecWhichInactive_OpenCL(p.lower, p.x, p.g, p.upper, is_strong, &set));
      p.keep(&set);
    }
    ok(SNESVIGetActiveSetIS_OpenCL(p.snes, p.x, p.g, &set));
    p.keep(&set);
  });
}

// The squares and products of these few values add up exactly in any order.
TEST(Bounds, MeasureTheInactiveSetAsStockDoes) {
  expect_stocks_results([](BoundedProblem &p) {
    PetscReal result = 0;
    ok(SNESVIComputeInactiveSetFnorm_OpenCL(p.snes, p.g, p.x, &result));
    p.keep(result);
#if COMPAT_HAS_INACTIVE_DOT
    ok(VecSet(p.w, 2));
    ok(SNESVIComputeInactiveSetFtY_OpenCL(p.snes, p.g, p.x, p.w, &result));
    p.keep(std::round(result));
#endif
  });
}

TEST(Bounds, FindStocksStepsWithAndWithoutBlockedEntriesAndNaN) {
  expect_stocks_results([](BoundedProblem &p) {
    for (int round = 0; round < 3; round++) {
      PetscReal steps[3];
      ok(VecStepBoundInfo_OpenCL(p.x, p.g, p.lower, p.upper, steps, steps + 1, steps + 2));
      for (const PetscReal step : steps) p.keep(step);
      ok(VecPointwiseMax(p.x, p.lower, p.x)); // which leaves no NaN
      if (round == 1) ok(VecSet(p.g, 0));
    }
  });
}

TEST(Bounds, SetAddAndCopyChosenEntriesAsStockDoes) {
  expect_stocks_results([](BoundedProblem &p) {
    OwnedIS set, repeating;
    OwnedVec part;
    PetscInt count = 0, first = 0, end = 0;
    ok(VecWhichLessThan_OpenCL(p.w, p.g, set.out()));
    ok(ISGetLocalSize(set, &count));
    ok(VecCreate(PETSC_COMM_WORLD, part.out()));
    ok(VecSetSizes(part, count, PETSC_DETERMINE));
    ok(VecSetType(part,
                  type_of(p.w).find("opencl") == std::string::npos ? VECSTANDARD : VECOPENCL));
    ok(VecISCopy_OpenCL(p.w, set, SCATTER_REVERSE, part));
    ok(VecISAXPY_OpenCL(p.g, set, 2, part));
    ok(VecISCopy_OpenCL(p.upper, set, SCATTER_FORWARD, part));
    ok(VecISSet_OpenCL(p.w, set, 7));
    // The first rank's set is one for the host.
    ok(VecGetOwnershipRange(p.w, &first, &end));
    const PetscInt indices[] = {first, -1, first};
    ok(ISCreateGeneral(PETSC_COMM_WORLD,
                       first == end ? 0
                       : first      ? 1
                                    : 3,
                       indices, PETSC_COPY_VALUES, repeating.out()));
    p.keep(std::round(norm_of(p.w)));
    ok(VecISSet_OpenCL(p.w, repeating, 100));
    p.keep(std::round(norm_of(p.w)));
    for (const Vec v : {Vec(part), Vec(p.g), Vec(p.upper), Vec(p.w)}) p.keep(v);
  });
}

TEST(Bounds, SetTheEntriesThatAnIndexSetNamesAfterItHasChanged) {
  expect_stocks_results([](BoundedProblem &p) {
    OwnedIS set;
    PetscInt first = 0, end = 0;
    ok(VecGetOwnershipRange(p.w, &first, &end));
    const PetscInt count = first < end, last = end - 1;
    ok(ISCreateGeneral(PETSC_COMM_WORLD, count, &first, PETSC_COPY_VALUES, set.out()));
    ok(VecISSet_OpenCL(p.w, set, 7));
    ok(ISGeneralSetIndices(set, count, &last, PETSC_COPY_VALUES));
    ok(VecISSet_OpenCL(p.w, set, 8));
    p.keep(p.w);
  });
}

#if COMPAT_EXPORTS_TAO_BOUNDS
TEST(Bounds, FindTaosActiveSets) {
  expect_stocks_results([](BoundedProblem &p) {
    IS sets[5] = {};
    PetscInt changes = 0;
    PetscReal tolerance = 1e-3;
    ok(TaoBoundSolution_OpenCL(p.x, p.lower, p.upper, 0.25, &changes, p.w));
    p.keep(PetscReal(changes));
    p.keep(p.w);
    ok(VecPointwiseMax(p.x, p.lower, p.x)); // as a NaN would become the tolerance
    ok(TaoEstimateActiveBounds_OpenCL(p.x, p.lower, p.upper, p.g, p.g, p.w, 0.5, &tolerance, sets,
                                      sets + 1, sets + 2, sets + 3, sets + 4));
    p.keep(tolerance);
    p.keep(p.w);
    for (IS &set : sets) p.keep(&set);
  });
}
#endif

// A membrane under a random load, between two obstacles. Its functions only call PETSc, so that
// any vector that crosses the bus does so for the solver's sake.
struct Membrane {
  explicit Membrane(MatType type) : A(laplacian(type, 20)) {
    ok(MatCreateVecs(A, x.out(), load.out()));
    fill_random(load, 1);
    lower = duplicate(x);
    upper = duplicate(x);
    ok(VecSet(lower, -0.05));
    ok(VecSet(upper, 0.1));
    ok(VecSet(x, 0));
  }
  static PetscErrorCode residual(SNES, Vec u, Vec f, void *self) {
    ok(MatMult(static_cast<Membrane *>(self)->A, u, f));
    return VecAXPY(f, -1, static_cast<Membrane *>(self)->load);
  }
  static PetscErrorCode energy(Tao, Vec u, PetscReal *value, Vec g, void *self) {
    PetscScalar work = 0;
    ok(residual(nullptr, u, g, self));
    ok(VecDot(u, g, value));
    ok(VecDot(u, static_cast<Membrane *>(self)->load, &work));
    *value = (*value - work) / 2;
    return PETSC_SUCCESS;
  }
  OwnedMat A;
  OwnedVec x, load, lower, upper;
};

struct BoundedRun {
  Scalars solution;
  PetscInt iterations = 0;
  uint64_t downloaded_bytes = 0;
  bool has_host_history = false;
};

BoundedRun minimize(MatType type, TaoType method) {
  const ScopedOptions options("-tao_gatol 1e-4 -pc_type jacobi -tao_bnk_pc_type jacobi");
  Membrane membrane(type);
  Owned<Tao, TaoDestroy> tao;
  TaoConvergedReason reason = TAO_CONTINUE_ITERATING;
  BoundedRun run;
  const auto keep_matrix = [](Tao, Vec, Mat, Mat, void *) -> PetscErrorCode {
    return PETSC_SUCCESS;
  };
  ok(TaoCreate(PETSC_COMM_WORLD, tao.out()));
  ok(TaoSetType(tao, method));
  ok(TaoSetSolution(tao, membrane.x));
  ok(TaoSetVariableBounds(tao, membrane.lower, membrane.upper));
  ok(TaoSetObjectiveAndGradient(tao, nullptr, Membrane::energy, &membrane));
  ok(TaoSetHessian(tao, membrane.A, membrane.A, keep_matrix, nullptr));
  ok(TaoSetFromOptions(tao));
  const Meter meter;
  ok(TaoSolve(tao));
  run.downloaded_bytes = meter.downloaded_bytes(OCL_CARGO_VECTOR);
  ok(TaoGetConvergedReason(tao, &reason));
  // Some versions keep a quasi-Newton method's history in a stock dense matrix, which is on the
  // host.
  run.has_host_history = COMPAT_LMVM_HAS_DENSE_HISTORY && IsAmong(method, "blmvm bqnls bncg");
  EXPECT_GT(reason, 0);
  ok(TaoGetIterationNumber(tao, &run.iterations));
  run.solution = local_values(membrane.x);
  return run;
}

BoundedRun solve_inequality(MatType type) {
  const ScopedOptions options("-pc_type jacobi -ksp_rtol 1e-6 -snes_rtol 1e-5");
  Membrane membrane(type);
  OwnedSNES snes;
  BoundedRun run;
  const auto keep_matrix = [](SNES, Vec, Mat, Mat, void *) -> PetscErrorCode {
    return PETSC_SUCCESS;
  };
  ok(SNESCreate(PETSC_COMM_WORLD, snes.out()));
  ok(SNESSetType(snes, SNESVINEWTONRSLS));
  ok(SNESSetFunction(snes, duplicate(membrane.x), Membrane::residual, &membrane));
  ok(SNESSetJacobian(snes, membrane.A, membrane.A, keep_matrix, nullptr));
  ok(SNESVISetVariableBounds(snes, membrane.lower, membrane.upper));
  ok(SNESSetFromOptions(snes));
  const Meter meter;
  ok(SNESSolve(snes, nullptr, membrane.x));
  run.downloaded_bytes = meter.downloaded_bytes(OCL_CARGO_VECTOR);
  ok(SNESGetIterationNumber(snes, &run.iterations));
  run.solution = local_values(membrane.x);
  return run;
}

// This fails if PETSc's calls are not redirected.
void expect_stocks_run_without_downloads(const std::function<BoundedRun(MatType)> &solve,
                                         const std::vector<bool> &namings) {
  const BoundedRun stock = solve(MATAIJ);
  EXPECT_GT(std::count(stock.solution.begin(), stock.solution.end(), PetscScalar(0.1)), 0)
      << "the membrane should touch its obstacle";
  for (const bool is_named : namings) {
    SCOPED_TRACE(is_named ? "the named types" : "takeover");
    const Takeover takeover(!is_named);
    const BoundedRun ours = solve(is_named ? MATAIJOPENCL : MATAIJ);
    EXPECT_NEAR(ours.iterations, stock.iterations, 1);
    expect_close(ours.solution, stock.solution, 1e-3);
    // On several ranks, stock extracts a reduced matrix with Vecs of its own. Under takeover those
    // are downloaded, and draw the next few updates to the host.
    if (ours.has_host_history || (ranks() > 1 && !is_named)) continue;
    if (ranks() > 1 && PetscDefined(USE_DEBUG)) continue; // where VecISAXPY() is stock's
    EXPECT_EQ(ours.downloaded_bytes, 0U);
  }
}

TEST(Bounds, KeepTaosVectorsOnTheDevice) {
  std::vector<TaoType> methods = {TAOBLMVM, TAOTRON, TAOGPCG};
  if (COMPAT_EXPORTS_TAO_BOUNDS)
    methods.insert(methods.end(), {TAOBQNLS, TAOBNCG, TAOBNLS, TAOBNTR});
  for (const TaoType method : methods) {
    SCOPED_TRACE(method);
    expect_stocks_run_without_downloads([&](MatType type) { return minimize(type, method); },
                                        {true, false});
  }
}

// The solver gives its reduced vectors a stock type, so the named types are not enough.
TEST(Bounds, KeepAnInequalitysVectorsOnTheDevice) {
  expect_stocks_run_without_downloads(solve_inequality, {false});
}

} // namespace
#endif
