// Solves with an SBAIJ matrix give stock's results, and move no vector in an iteration.
#include "tests/plugin/gather_support.h"
#include "tests/plugin/preconditioners.h"

namespace {

OwnedMat upper_triangle_of_blocks(PetscInt size) {
  const OwnedMat whole = with_blocks(MATAIJ, 8, size);
  ok(MatSetOption(whole, MAT_SYMMETRIC, PETSC_TRUE));
  return converted(whole, MATSBAIJ);
}

// The program writes a value through a pointer that it has restored, and raises no state.
void edit_unseen(Mat A) {
  Mat block = nullptr;
  PetscScalar *values = nullptr, *kept = nullptr;
  ok(MatGetDiagonalBlock(A, &block));
  const PetscObjectState state = PetscObject(block)->state;
  ok(MatSeqSBAIJGetArray(block, &values));
  kept = values;
  ok(MatSeqSBAIJRestoreArray(block, &values));
  PetscObject(block)->state = state;
  kept[0] *= 2;
}

Scalars solve_symmetric(const std::string &options, PetscInt size) {
  const OwnedMat A = upper_triangle_of_blocks(size);
  const OwnedVec b = product_of(A), x = duplicate(b);
  const OwnedKSP ksp = solver(A, "-ksp_type cg -pc_type " + options);
  const auto transfers_in = [&](PetscInt iterations) {
    ok(KSPSetTolerances(ksp, 0, 0, PETSC_DEFAULT, iterations));
    const Meter meter;
    ok(KSPSolve(ksp, b, x));
    return meter.vector_transfers();
  };
  ok(MatSetOption(A, MAT_GETROW_UPPERTRIANGULAR, PETSC_TRUE));
  transfers_in(2);
  EXPECT_FALSE(local_rows(A).values.empty()); // which needs that option still
  const uint64_t in_two = transfers_in(2);
  EXPECT_EQ(transfers_in(4), in_two);
  Scalars seen = local_values(x);
  edit_unseen(A);
  transfers_in(3);
  append(seen, local_values(x));
  ok(MatShift(A, 1));
  transfers_in(3);
  append(seen, local_values(x));
  return seen;
}

void for_each_symmetric_case(const std::function<void(const std::function<Scalars()> &)> &check) {
  for (const std::string &options :
       {std::string("jacobi"), on_each_rank("icc"), on_each_rank("icc -pc_factor_levels 1")})
    for (const PetscInt size : {1, 3}) {
      SCOPED_TRACE(options + " with blocks of " + std::to_string(size));
      check([&] { return solve_symmetric(options, size); });
    }
}

TEST(Sbaij, IsSolvedOnTheDevice) {
  for_each_symmetric_case([](const std::function<Scalars()> &program) {
    const Scalars stock = program();
    const Takeover takeover;
    const Meter meter;
    expect_close(program(), stock, PETSC_SQRT_MACHINE_EPSILON);
    EXPECT_GT(meter.uploads(OCL_CARGO_VALUES), 0U);
  });
}

TEST_F(Gather, SolvesWithSbaijOnTheLeaders) {
  for_each_symmetric_case(
      [](const std::function<Scalars()> &program) { expect_gathered_run(program); });
}

// The matrix is indefinite, so stock shifts its factor, which a twin's would not be.
TEST(Sbaij, KeepsStocksShiftedFactorAndItsOperatorForAMonitor) {
  expect_stock_run([](bool) {
    const OwnedMat A = upper_triangle_of_blocks(1);
    ok(MatShift(A, PetscReal(-2.5)));
    const OwnedVec b = product_of(A), x = duplicate(b);
    const OwnedKSP ksp = solver(A, "-ksp_max_it 3 -pc_type " + on_each_rank("icc"));
    ok(KSPSolve(ksp, b, x));
    Scalars seen = local_values(x);
    const auto monitor = [](KSP watched, PetscInt, PetscReal, void *expected) {
      Mat found = nullptr;
      ok(KSPGetOperators(watched, &found, nullptr));
      EXPECT_EQ(found, expected);
      return PetscErrorCode(PETSC_SUCCESS);
    };
    ok(KSPMonitorSet(ksp, monitor, Mat(A), nullptr));
    ok(KSPSolve(ksp, b, x));
    append(seen, local_values(x));
    return seen;
  });
}

} // namespace
