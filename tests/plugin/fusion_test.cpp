// Random programs of Vec and Mat calls, with fusion on and off and on stock PETSc.
#include "tests/plugin/support.h"
#include "tests/support/fusion.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

namespace {

enum { VECTORS = 5, MARGIN = 3, CALLS = 10, ROUNDS = 4 };

// The vectors x, y and z of a call differ.
class Machine {
public:
  Machine(bool is_ours, PetscInt side) : A_(laplacian(is_ours ? MATAIJOPENCL : MATAIJ, side)) {
    ok(MatScale(A_, 0.1));
    for (int i = 0; i < VECTORS; i++) renew(i, i);
    ok(VecGetLocalSize(v_[0], &length_));
    ok(VecCreate(PETSC_COMM_WORLD, wide_.out()));
    ok(VecSetSizes(wide_, length_ + MARGIN, PETSC_DETERMINE));
    ok(VecSetType(wide_, is_ours ? VECOPENCL : VECSTANDARD));
    fill_random(wide_, VECTORS);
  }

  void call(std::mt19937 &random, PetscScalar a) {
    std::array<int, VECTORS> order = {0, 1, 2, 3, 4};
    std::shuffle(order.begin(), order.end(), random);
    const unsigned kind = random() % 10, which = random();
    Vec x = v_[order[0]], y = v_[order[1]], z = v_[order[2]];
    if (kind < 4) update(which, a, x, y, z);
    if (kind == 4) ok(which % 2 ? MatMult(A_, y, x) : MatMultAdd(A_, y, which % 4 ? x : z, x));
    if (kind == 5 || kind == 6) reduce(which, x, y, z);
    if (kind == 7) update_a_part(which, a, x);
    if (kind == 8) alias(which, a, x, y);
    if (kind == 9) interrupt(which, a, order[0]);
  }

  Scalars finish() {
    for (Vec v : {Vec(v_[0]), Vec(v_[1]), Vec(v_[2]), Vec(v_[3]), Vec(v_[4]), Vec(wide_)})
      for (const PetscScalar value : local_values(v)) trace_.push_back(value);
    return trace_;
  }

private:
  void renew(int i, uint64_t seed) {
    v_[i] = OwnedVec();
    ok(MatCreateVecs(A_, v_[i].out(), nullptr));
    fill_random(v_[i], seed);
  }

  static void update(unsigned which, PetscScalar a, Vec x, Vec y, Vec z) {
    const PetscScalar factors[] = {a, 0.25, -a, 0.5, a};
    Vec many[] = {y, z, y, y, z};
    const std::function<PetscErrorCode()> calls[] = {
        [=] { return VecAXPY(x, a, y); },
        [=] { return VecAYPX(x, a, y); },
        [=] { return VecAXPBYPCZ(x, a, 0.5, -0.25, y, z); },
        [=] { return VecWAXPY(x, a, y, z); },
        [=] { return VecPointwiseMult(x, y, y); },
        [=] { return VecPointwiseMult(x, x, z); },
        [=] { return VecCopy(y, x); },
        [=] { return VecSwap(x, y); },
        [=] { return VecShift(x, a); },
        [=] { return VecScale(x, a); },
        [=] { return VecSet(x, a); },
        [&] { return VecMAXPY(x, 1 + which / 16 % 5, factors, many); }};
    ok(calls[which % std::size(calls)]());
  }

  // Over the length, so that every value of the trace is of order one.
  void reduce(unsigned which, Vec x, Vec y, Vec z) {
    PetscScalar dots[2] = {0, 0};
    PetscReal norm = 0;
    const Vec both[] = {y, z};
    if (which % 5 < 2) ok(VecNorm(x, which % 5 ? NORM_2 : NORM_INFINITY, &norm));
    if (which % 5 == 2) ok(VecDotNorm2(x, y, dots, &norm));
    if (which % 5 == 3) ok(VecMDot(x, 2, both, dots));
    if (which % 5 == 4 || which / 8 % 2) ok(VecDot(x, which / 16 % 2 ? x : z, dots));
    for (const PetscScalar value : {dots[0], dots[1], PetscScalar(norm)})
      trace_.push_back(value / PetscReal(1 + ranks() * length_));
  }

  // The two parts overlap.
  void update_a_part(unsigned which, PetscScalar a, Vec x) {
    OwnedIS range;
    PetscInt first = 0;
    Vec part = nullptr;
    ok(VecGetOwnershipRange(wide_, &first, nullptr));
    ok(ISCreateStride(PETSC_COMM_WORLD, length_, first + which % 2 * MARGIN, 1, range.out()));
    ok(VecGetSubVector(wide_, range, &part));
    ok(which / 2 % 2 ? VecAYPX(part, a, x) : VecAYPX(x, a, part));
    ok(VecRestoreSubVector(wide_, range, &part));
  }

  void alias(unsigned which, PetscScalar a, Vec x, Vec y) {
    OwnedVec local;
    if (which % 2) {
      ok(VecCreateLocalVector(x, local.out()));
      ok(VecGetLocalVector(x, local));
      ok(VecScale(local, a));
      ok(VecRestoreLocalVector(x, local));
      return;
    }
    Scalars own(length_ + 1, 0.5);
    ok(VecPlaceArray(x, own.data()));
    ok(VecAXPY(x, a, y));
    ok(VecAYPX(y, a, x));
    ok(VecResetArray(x));
    trace_.push_back(own[0]);
  }

  void interrupt(unsigned which, PetscScalar a, int i) {
    PetscScalar *values = nullptr;
    if (which % 3 == 0) renew(i, which);
    if (which % 3 == 1) set_first_by_own_command(v_[i], a);
    if (which % 3 != 2) return;
    ok(VecGetArray(v_[i], &values));
    trace_.push_back(std::exchange(values[0], a));
    ok(VecRestoreArray(v_[i], &values));
  }

  static void set_first_by_own_command(Vec v, PetscScalar a) {
    cl_command_queue queue = nullptr;
    cl_mem buffer = nullptr;
    size_t offset = 0;
    ok(PetscOpenCLGetQueue(nullptr, nullptr, &queue));
    ok(VecOpenCLGetBuffer(v, PETSC_MEMORY_ACCESS_READ_WRITE, &buffer, &offset));
    EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, &a, sizeof a, offset * sizeof a, sizeof a, 0,
                                  nullptr, nullptr),
              CL_SUCCESS);
    ok(VecOpenCLRestoreBuffer(v, &buffer));
  }

  OwnedMat A_;
  OwnedVec v_[VECTORS], wide_;
  PetscInt length_ = 0;
  Scalars trace_;
};

// The calls repeat with other scalars, as in an iteration.
Scalars run_program(unsigned seed, bool is_ours, ocl_fusion mode) {
  const ScopedFusion fusion(mode);
  const PushedOptions options;
  options->spmv = seed % 2 ? OCL_SPMV_GRID : OCL_SPMV_SCALAR;
  Machine machine(is_ours, seed / 2 % 2 ? 37 : 95);
  for (int round = 0; round < ROUNDS; round++) {
    std::mt19937 random(seed);
    for (int i = 0; i < CALLS; i++)
      machine.call(random, PetscReal(0.25) * random_scalar(seed, round * CALLS + i));
  }
  return machine.finish();
}

// -first_program and -programs choose others.
TEST(RandomPrograms, GiveTheSameBitsFusedAndStocksValues) {
  PetscInt first = 0, count = 24;
  ok(PetscOptionsGetInt(nullptr, nullptr, "-first_program", &first, nullptr));
  ok(PetscOptionsGetInt(nullptr, nullptr, "-programs", &count, nullptr));
  ok(PetscOpenCLGetQueue(nullptr, nullptr, nullptr)); // opens the device
  PetscInt fused_programs = 0;
  for (PetscInt seed = first; seed < first + count; seed++) {
    SCOPED_TRACE("program " + std::to_string(seed));
    const Meter meter;
    const Scalars unfused = run_program(seed, true, OCL_FUSION_OFF);
    EXPECT_EQ(meter.fused_launches(), 0U);
    const Scalars fused = run_program(seed, true, OCL_FUSION_ALWAYS);
    fused_programs += meter.fused_launches() > 0;
    ASSERT_EQ(fused.size(), unfused.size());
    EXPECT_EQ(std::memcmp(fused.data(), unfused.data(), fused.size() * sizeof fused[0]), 0);
    expect_close(fused, run_program(seed, false, OCL_FUSION_OFF), PETSC_SQRT_MACHINE_EPSILON / 100);
  }
  std::cout << fused_programs << " of " << count << " programs were fused\n";
  EXPECT_GT(4 * fused_programs, 3 * count);
}

struct Cost {
  uint64_t launches, waits;
  Scalars solution;
};

// Of the iterations from the 31st to the 60th.
Cost cost_of_thirty(const std::string &method, ocl_fusion mode) {
  const ScopedFusion fusion(mode);
  const ScopedOptions options("-pc_type jacobi -ksp_rtol 0 -ksp_type " + method);
  const OwnedMat A = laplacian(MATAIJOPENCL, 60);
  const OwnedVec b = product_of(A), x = duplicate(b);
  OwnedKSP ksp;
  ok(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  ok(KSPSetOperators(ksp, A, A));
  ok(KSPSetFromOptions(ksp));
  Cost cost{};
  for (const int iterations : {30, 30, 60}) {
    const Meter meter;
    ok(KSPSetTolerances(ksp, 0, 0, PETSC_DEFAULT, iterations));
    ok(KSPSolve(ksp, b, x));
    const uint64_t earlier = iterations > 30;
    cost = {meter.launches() - earlier * cost.launches, meter.waits() - earlier * cost.waits,
            local_values(x)};
  }
  return cost;
}

TEST(FusedSolvers, TakeFewLaunchesAndOneWaitForAHalo) {
  const struct {
    const char *method;
    uint64_t products, launches, waits;
  } limits[] = {{"cg", 1, 4, 2}, {"bcgs", 2, 8, 3}, {"gmres", 1, 5, 2}};
  const uint64_t restart = 2;
  ok(PetscOpenCLGetQueue(nullptr, nullptr, nullptr));
  for (const auto &limit : limits) {
    SCOPED_TRACE(limit.method);
    const Cost fused = cost_of_thirty(limit.method, OCL_FUSION_ALWAYS);
    const uint64_t halos = ranks() > 1 ? limit.products : 0;
    EXPECT_LE(fused.launches, 30 * (limit.launches + 2 * halos) + 4 * restart);
    EXPECT_LE(fused.waits, 30 * (limit.waits + halos) + restart);
    EXPECT_TRUE(fused.solution == cost_of_thirty(limit.method, OCL_FUSION_OFF).solution);
  }
}

} // namespace
