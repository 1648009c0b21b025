// Coupled systems give stock's result, and no vector crosses the bus in an iteration, even though
// one field is too small for the device.
#include "tests/plugin/gather_support.h"

#include <array>
#include <numeric>

namespace {

enum class Coupling { NEST_AND_GHOSTED_NESTS, NEST_AND_PLAIN_VECS, ONE_MATRIX };

constexpr PetscInt VELOCITY_SIDE = 18, PRESSURES = 24, BETWEEN_THE_FIELDS = 50;

// [K Bt; B -M], where Bt is a virtual transpose in a nest.
class SaddlePoint {
public:
  explicit SaddlePoint(Coupling coupling) : stiffness_(laplacian(MATAIJ, VELOCITY_SIDE)) {
    divergence_ = random_mat(MATAIJ, PRESSURES, VELOCITY_SIDE * VELOCITY_SIDE, 3);
    ok(MatScale(divergence_, PetscReal(0.25)));
    ok(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, PRESSURES, PRESSURES, 1, nullptr,
                    0, nullptr, mass.out()));
    PetscInt first = 0, end = 0;
    ok(MatGetOwnershipRange(mass, &first, &end));
    for (PetscInt i = first; i < end; i++)
      ok(MatSetValue(mass, i, i, PetscReal(-1 - i % 3), INSERT_VALUES));
    assemble(mass);
    product_of(mass); // a small matrix that has been used is a stock one again
    ok(coupling == Coupling::ONE_MATRIX
           ? MatTranspose(divergence_, MAT_INITIAL_MATRIX, gradient_.out())
           : MatCreateTranspose(divergence_, gradient_.out()));
    const Mat blocks[] = {stiffness_, gradient_, divergence_, mass};
    ok(MatCreateNest(PETSC_COMM_WORLD, 2, nullptr, 2, nullptr, blocks, nest_.out()));
    if (coupling == Coupling::ONE_MATRIX)
      ok(MatConvert(nest_, MATAIJ, MAT_INITIAL_MATRIX, whole_.out()));
    x = create_vec(coupling, 1);
    b = create_vec(coupling, 2);
  }

  Mat matrix() const {
    return whole_ ? whole_ : nest_;
  }

  OwnedKSP create_solver() const {
    OwnedKSP ksp;
    std::array<IS, 2> fields{};
    PC pc = nullptr;
    ok(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
    ok(KSPSetOperators(ksp, matrix(), matrix()));
    ok(KSPGetPC(ksp, &pc));
    ok(PCSetType(pc, PCFIELDSPLIT));
    ok(MatNestGetISs(nest_, fields.data(), nullptr));
    ok(PCFieldSplitSetIS(pc, "u", fields[0]));
    ok(PCFieldSplitSetIS(pc, "p", fields[1]));
    ok(PCFieldSplitSetSchurPre(pc, PC_FIELDSPLIT_SCHUR_PRE_USER, mass));
    ok(KSPSetFromOptions(ksp));
    return ksp;
  }

  OwnedVec create_vec(Coupling coupling, uint64_t seed) const {
    OwnedVec v;
    if (coupling != Coupling::NEST_AND_GHOSTED_NESTS) {
      ok(MatCreateVecs(matrix(), v.out(), nullptr));
      fill_random(v, seed);
      return v;
    }
    const OwnedVec velocity = ghosted_like(stiffness_), pressure = ghosted_like(mass);
    Vec parts[] = {velocity, pressure};
    for (Vec part : parts) fill_random(part, seed);
    ok(VecCreateNest(PETSC_COMM_WORLD, 2, nullptr, parts, v.out()));
    return v;
  }

  OwnedMat mass;
  OwnedVec x, b;

private:
  OwnedMat stiffness_, divergence_, gradient_, nest_, whole_;
};

// The vectors that cross the bus in a solve of that many iterations.
uint64_t transfers_in(const SaddlePoint &system, KSP ksp, PetscInt iterations) {
  ok(KSPSetTolerances(ksp, 0, 0, PETSC_DEFAULT, iterations));
  const Meter meter;
  ok(KSPSolve(ksp, system.b, system.x));
  return meter.vector_transfers();
}

struct CoupledCase {
  std::string options;
  bool has_null_space = false;
  bool needs_one_matrix = false; // stock cannot multiply matrices with a virtual transpose
};

Scalars solve_coupled(Coupling coupling, const CoupledCase &given) {
  const ScopedOptions options("-ksp_type fgmres -fieldsplit_u_ksp_type preonly "
                              "-fieldsplit_u_pc_type jacobi -fieldsplit_p_pc_type jacobi " +
                              given.options);
  const SaddlePoint system(coupling);
  const OwnedVec mode = system.create_vec(coupling, 5);
  Owned<MatNullSpace, MatNullSpaceDestroy> space;
  if (given.has_null_space) {
    const Vec modes[] = {mode};
    ok(VecNormalize(mode, nullptr));
    ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, modes, space.out()));
    ok(MatSetNullSpace(system.matrix(), space));
  }
  const OwnedKSP ksp = system.create_solver();
  transfers_in(system, ksp, 6);
  const uint64_t in_two = transfers_in(system, ksp, 2);
  EXPECT_EQ(transfers_in(system, ksp, 6), in_two);
  Scalars seen = local_values(system.x);
  ok(MatShift(system.mass, -1));
  assemble(system.matrix());
  ok(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE));
  transfers_in(system, ksp, 3);
  append(seen, local_values(system.x));
  seen.push_back(norm_of(system.x));
  return seen;
}

void for_each_coupled_case(const std::function<void(const std::function<Scalars()> &)> &check) {
  const std::string schur = "-pc_fieldsplit_type schur -fieldsplit_p_ksp_max_it 2 ";
  const std::vector<CoupledCase> cases = {
    {"-pc_fieldsplit_type additive -ksp_type minres -fieldsplit_p_pc_jacobi_abs"},
    {"-pc_fieldsplit_type additive -ksp_type bicg", true},
    {"-pc_fieldsplit_type multiplicative"},
#if PETSC_VERSION_LT(3, 19, 0) // the newest sets its fields up early, and refuses this itself
    {"-fieldsplit_u_ksp_type chebyshev -fieldsplit_u_ksp_max_it 2 "
     "-fieldsplit_u_ksp_chebyshev_esteig_noisy 0"},
#endif
    {schur + "-pc_fieldsplit_schur_fact_type diag"},
    {schur + "-pc_fieldsplit_schur_fact_type lower -pc_fieldsplit_schur_precondition a11"},
    {schur + "-pc_fieldsplit_schur_fact_type full -pc_fieldsplit_schur_precondition self "
             "-fieldsplit_p_pc_type none"},
    {schur + "-pc_fieldsplit_schur_fact_type upper -pc_fieldsplit_schur_precondition selfp", false,
     true},
    {"-pc_fieldsplit_type symmetric_multiplicative", false, true},
    {"-pc_type none"}
  };
  for (const Coupling coupling :
       {Coupling::NEST_AND_GHOSTED_NESTS, Coupling::NEST_AND_PLAIN_VECS, Coupling::ONE_MATRIX})
    for (const CoupledCase &given : cases) {
      if (given.needs_one_matrix && coupling != Coupling::ONE_MATRIX) continue;
      SCOPED_TRACE(given.options + " with coupling " + std::to_string(int(coupling)));
      check([&] { return solve_coupled(coupling, given); });
    }
}

TEST(Coupled, StaysOnTheDevice) {
  for_each_coupled_case([](const std::function<Scalars()> &program) {
    const Scalars stock = program();
    const Takeover takeover(true, BETWEEN_THE_FIELDS);
    const Meter meter;
    expect_close(program(), stock, PETSC_SQRT_MACHINE_EPSILON);
    EXPECT_GT(meter.launches(), 0U);
  });
}

TEST_F(Gather, KeepsCoupledSystemsOnTheLeaders) {
  for_each_coupled_case(
      [](const std::function<Scalars()> &program) { expect_gathered_run(program); });
}

// The monitor looks at a part of x, and changes it once.
Scalars watch_nest() {
  const ScopedOptions options("-ksp_type richardson -ksp_richardson_scale 0.25 -ksp_max_it 4 "
                              "-pc_fieldsplit_type additive -fieldsplit_u_pc_type jacobi "
                              "-fieldsplit_p_pc_type jacobi");
  const SaddlePoint system(Coupling::NEST_AND_GHOSTED_NESTS);
  const OwnedKSP ksp = system.create_solver();
  Scalars seen;
  const auto monitor = [](KSP solver, PetscInt iteration, PetscReal, void *context) {
    Vec x = nullptr, pressure = nullptr, local = nullptr;
    ok(KSPGetSolution(solver, &x));
    ok(VecNestGetSubVec(x, 1, &pressure));
    ok(VecGhostGetLocalForm(pressure, &local));
    EXPECT_NE(local, nullptr);
    ok(VecGhostRestoreLocalForm(pressure, &local));
    static_cast<Scalars *>(context)->push_back(norm_of(pressure));
    return iteration == 2 ? VecShift(pressure, 1) : PETSC_SUCCESS;
  };
  ok(KSPMonitorSet(ksp, monitor, &seen, nullptr));
  ok(KSPSolve(ksp, system.b, system.x));
  append(seen, local_values(system.x));
  return seen;
}

TEST(Coupled, ShowsAMonitorTheProgramsOwnParts) {
  expect_stock_run([](bool) { return watch_nest(); }, BETWEEN_THE_FIELDS);
}

TEST(Coupled, FindsThePartForAnIndexSetThatTheProgramHasChanged) {
  const Takeover takeover;
  const SaddlePoint system(Coupling::NEST_AND_GHOSTED_NESTS);
  const ScopedOptions options(
      "-ksp_max_it 2 -fieldsplit_u_pc_type none -fieldsplit_p_pc_type none");
  ok(KSPSolve(system.create_solver(), system.b, system.x));
  OwnedIS set;
  PetscInt first = 0;
  ok(ISCreateGeneral(PETSC_COMM_WORLD, 0, nullptr, PETSC_COPY_VALUES, set.out()));
  ok(VecGetOwnershipRange(system.x, &first, nullptr));
  for (PetscInt field = 0, rows = 0; field < 2; field++, first += rows) {
    Vec expected = nullptr, found = nullptr;
    ok(VecNestGetSubVec(system.x, field, &expected));
    ok(VecGetLocalSize(expected, &rows));
    std::vector<PetscInt> indices(rows);
    std::iota(indices.begin(), indices.end(), first);
    ok(ISGeneralSetIndices(set, rows, indices.data(), PETSC_COPY_VALUES));
    ok(VecGetSubVector(system.x, set, &found));
    EXPECT_EQ(found, expected);
    ok(VecRestoreSubVector(system.x, set, &found));
  }
}

TEST_F(Gather, ShowsAMonitorThePartsOfANest) {
  expect_gathered_run(watch_nest);
}

} // namespace
