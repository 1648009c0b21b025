// What a long job depends on: results that never move, flat memory, and clear limits.
#include "tests/plugin/preconditioners.h"

extern "C" {
#include "plugin/command/problems/matrices.h"
#include "plugin/residency/device.h"
}

#include <malloc.h>

namespace {

bool is_on_a_gpu() {
  ok(PluginDeviceStart());
  return ocl_is_gpu(&ocl.device);
}

// As a program with its own elements would: every entry in two parts, the second from the next
// rank.
OwnedMat assembled_from_coordinates(Mat stock) {
  std::vector<PetscInt> rows, columns;
  Scalars values;
  PetscInt row = 0, end = 0, size = 0;
  const LocalRows given = local_rows(stock);
  ok(MatGetOwnershipRange(stock, &row, &end));
  ok(MatGetSize(stock, &size, nullptr));
  auto value = given.values.begin();
  for (const PetscInt column : given.columns) {
    row += column < 0;
    if (column < 0) continue;
    rows.insert(rows.end(), {row, column});
    columns.insert(columns.end(), {column, row});
    values.insert(values.end(), {*value / PetscReal(3), *value - *value / PetscReal(3)});
    value++;
  }
  OwnedMat A;
  PetscInt own = 0;
  ok(MatGetLocalSize(stock, &own, nullptr));
  ok(MatCreate(PETSC_COMM_WORLD, A.out()));
  ok(MatSetSizes(A, own, own, size, size));
  ok(MatSetType(A, MATAIJOPENCL));
  ok(MatSetPreallocationCOO(A, PetscCount(rows.size()), rows.data(), columns.data()));
  ok(MatSetValuesCOO(A, values.data(), INSERT_VALUES));
  return A;
}

OwnedKSP solver_of(Mat A, PCType type, PetscInt iterations) {
  OwnedKSP ksp;
  PC pc = nullptr;
  ok(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  ok(KSPSetOperators(ksp, A, A));
  ok(KSPSetType(ksp, KSPCG));
  ok(KSPSetTolerances(ksp, 1e-5, 0, PETSC_DEFAULT, iterations));
  ok(KSPGetPC(ksp, &pc));
  ok(PCSetType(pc, type));
  return ksp;
}

Scalars solution_of(KSP ksp, Vec b) {
  const OwnedVec x = duplicate(b);
  ok(KSPSolve(ksp, b, x));
  return local_values(x);
}

TEST(Endurance, FiftyRepeatsGiveTheSameBits) {
  OwnedMat stock;
  ok(MatrixClassCreate(PETSC_COMM_WORLD, MESH, is_on_a_gpu() ? 64000 : 216, stock.out()));
  std::vector<Scalars> first;
  for (int repeat = 0; repeat < 50; repeat++) {
    const OwnedMat A = assembled_from_coordinates(stock);
    const OwnedVec b = product_of(A, MatMultTranspose);
    const std::vector<Scalars> found = {local_rows(A).values, local_values(b),
                                        solution_of(solver_of(A, PCBJACOBI, 3), b),
                                        solution_of(solver_of(A, PCAMGOPENCL, 2), b)};
    if (repeat == 0) first = found;
    EXPECT_TRUE(found == first) << "repeat " << repeat;
  }
  EXPECT_TRUE(std::isfinite(PetscRealPart(first.back().at(0))));
}

// The first tenth of the steps fills the pools and the caches.
void expect_flat_memory(int steps, const std::function<void(int)> &step) {
  const auto on_host = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  for (int i = 0; i < steps / 10; i++) step(i);
  ok(PetscErrorCode(ocl_finish()));
  const size_t device = ocl.counters.bytes_in_use, peak = ocl.counters.peak_bytes_held;
  const size_t host = on_host();
  const uint64_t programs = ocl.counters.programs_compiled + ocl.counters.programs_cached;
  for (int i = 0; i < steps; i++) step(i);
  ok(PetscErrorCode(ocl_finish()));
  EXPECT_EQ(ocl.counters.bytes_in_use, device);
  EXPECT_LE(ocl.counters.peak_bytes_held, 2 * peak);
  EXPECT_EQ(ocl.counters.programs_compiled + ocl.counters.programs_cached, programs);
  EXPECT_LE(on_host(), host + 128 * size_t(steps));
}

// A CPU device, or a card that ranks share, has time for a hierarchy only now and then.
TEST(Endurance, AThousandCyclesAndUpdatesKeepMemoryFlat) {
  const int period = is_on_a_gpu() && ranks() == 1 ? 2 : 50;
  const OwnedMat stock = laplacian(MATAIJ, is_on_a_gpu() ? 40 : 5);
  const OwnedMat kept = converted(stock, MATAIJOPENCL);
  const OwnedVec b = product_of(kept);
  const ocl_fusion fusion =
      std::exchange(ocl.settings.fusion, OCL_FUSION_OFF); // builds at any time
  expect_flat_memory(1000, [&](int cycle) {
    solution_of(
        solver_of(converted(stock, MATAIJOPENCL), cycle % period ? PCBJACOBI : PCAMGOPENCL, 1), b);
  });
  const OwnedKSP solvers[] = {solver_of(kept, PCAMGOPENCL, 1), solver_of(kept, PCBJACOBI, 1)};
  for (const char *options :
       {"-pc_amgopencl_reuse_aggregates 1", "-pc_amgopencl_reuse_aggregates 0"}) {
    const ScopedOptions scoped(options);
    ok(KSPSetFromOptions(solvers[0]));
    expect_flat_memory(500, [&](int update) {
      ok(MatShift(kept, 0.001));
      solution_of(solvers[update % period > 0], b);
    });
  }
  ocl.settings.fusion = fusion;
}

TEST(Limits, AnArrayOverTheLargestBufferIsRefusedAndKept) {
  const OwnedVec v = random_vec(VECOPENCL, 3000 * ranks(), 1);
  const Scalars before = local_values(v);
  const auto largest = std::exchange(ocl.device.largest_buffer, 4096);

  const std::string error = error_of([&] { return VecScale(v, 2); });

  ocl.device.largest_buffer = largest;
  EXPECT_NE(error.find("exceeds the largest buffer"), std::string::npos) << error;
  EXPECT_NE(error.find("4096 bytes"), std::string::npos);
  EXPECT_EQ(local_values(v), before);
}

TEST(Limits, AMatrixOverTheLargestBufferIsRefusedAndKept) {
  const OwnedMat stock = laplacian(MATAIJ, 12 * ranks()), A = converted(stock, MATAIJOPENCL);
  const OwnedVec x = product_of(stock), y = duplicate(x);
  std::vector<PetscInt> zeros(3000);
  const auto largest = std::exchange(ocl.device.largest_buffer, 4096);

  const std::string errors[] = {error_of([&] { return MatMult(A, x, y); }), error_of([&] {
                                  return MatSetPreallocationCOO(A, PetscCount(zeros.size()),
                                                                zeros.data(), zeros.data());
                                })};

  ocl.device.largest_buffer = largest;
  for (const std::string &error : errors)
    EXPECT_NE(error.find("exceeds the largest buffer"), std::string::npos) << error;
  expect_same_mat(A, stock);
}

// Ballast fills the card first.
TEST(FullCard, IsAnErrorThatLosesNothing) {
  if (!is_on_a_gpu() || ranks() > 1) GTEST_SKIP() << "needs a GPU to itself";
  const OwnedVec v = random_vec(VECOPENCL, 1 << 24, 1);
  const Scalars before = local_values(v);
  std::vector<ocl_buffer> ballast(1);
  for (size_t bytes = ocl.device.largest_buffer; bytes >= size_t(1) << 24; bytes /= 4)
    while (ocl_buffer_acquire(bytes, &ballast.back()) == OCL_OK &&
           ocl.counters.bytes_held < ocl.device.memory)
      ballast.emplace_back();

  const std::string error = error_of([&] { return VecScale(v, 2); });

  for (ocl_buffer &buffer : ballast) ocl_buffer_release(&buffer);
  EXPECT_NE(error.find("out of device memory"), std::string::npos) << error;
  EXPECT_TRUE(local_values(v) == before);
  ok(VecScale(v, 2));
  EXPECT_EQ(local_values(v).back(), PetscScalar(2) * before.back());
  ocl_pool_drain();
}

// With a prime side no tiles shorten the list of terms, which only a GPU has the time for.
TEST(Endurance, AProductWithMoreTermsThanAnIndexHoldsIsRight) {
  if (ranks() > 1) GTEST_SKIP() << "the limit is a rank's";
  const PetscInt side = is_on_a_gpu() ? 1301 : 1296;
  OwnedMat dense, C;
  PetscScalar *entries = nullptr;
  ok(MatCreateSeqDense(PETSC_COMM_WORLD, side, side, nullptr, dense.out()));
  ok(MatDenseGetArrayWrite(dense, &entries));
  for (PetscInt k = 0; k < side * side; k++) entries[k] = PetscReal(1 + k % 7);
  ok(MatDenseRestoreArrayWrite(dense, &entries));
  const OwnedMat A = converted(converted(dense, MATAIJ), MATAIJOPENCL);

  ok(MatMatMult(A, A, MAT_INITIAL_MATRIX, 2, C.out()));

  const OwnedVec once = product_of(A), twice = duplicate(once);
  ok(MatMult(A, once, twice));
  expect_close(local_values(product_of(C)), local_values(twice), PETSC_SQRT_MACHINE_EPSILON);
}

} // namespace
