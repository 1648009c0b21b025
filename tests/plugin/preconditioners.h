// A preconditioner's action, for comparing ours with stock's.
#ifndef TESTS_PLUGIN_PRECONDITIONERS_H
#define TESTS_PLUGIN_PRECONDITIONERS_H

#include "tests/plugin/support.h"

#include <petsc/private/pcimpl.h>

using OwnedPC = Owned<PC, PCDestroy>;

struct Action {
  std::string error;
  PCFailedReason reason = PC_NOERROR;
  Scalars result; // then that of the transpose, if there is one
  bool is_on_device = false;
};

// On A, and again after its values have changed. `options` start with the type.
inline Action action_of(Mat A, const std::string &options) {
  const ScopedOptions scoped("-pc_type " + options);
  Action action;
  OwnedPC pc;
  OwnedVec x, y;
  ok(MatCreateVecs(A, x.out(), y.out()));
  fill_random(x, 3);
  ok(VecScale(x, 2));
  ok(PCCreate(PetscObjectComm(PetscObject(A)), pc.out()));
  ok(PCSetOperators(pc, A, A));
  action.error = error_of([&] { return PCSetFromOptions(pc); });
  if (!action.error.empty()) return action;
  const bool transposes =
      options.find("sor") == std::string::npos && options.find("vpb") == std::string::npos;
  for (const PetscScalar scale : {2.0, 0.5}) {
    action.is_on_device = true;
    for (const auto apply : {PCApply, transposes ? PCApplyTranspose : PCApply}) {
      const Meter meter;
      action.error = error_of([&] { return apply(pc, x, y); });
      action.is_on_device &= meter.launches() > 0 && meter.vector_transfers() == 0;
      action.reason = PC(pc)->failedreason;
      int has_failed = !action.error.empty() || action.reason;
      MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_LOR, PETSC_COMM_WORLD);
      if (has_failed) return action;
      for (const PetscScalar value : local_values(y)) action.result.push_back(value);
    }
    // Stock BAIJ would keep the inverses of its old blocks.
    const bool is_baij = std::string(PetscObject(A)->type_name).find("baij") != std::string::npos;
    if (!is_baij || options.find("pbjacobi") == std::string::npos) ok(MatScale(A, scale));
  }
  return action;
}

// Relative to the largest entry, as a solve mixes them all. Gives whether ours ran on the device.
inline bool expect_same_action(const Action &ours, const Action &stock, PetscReal tolerance) {
  EXPECT_EQ(ours.error, stock.error);
  EXPECT_EQ(ours.reason, stock.reason);
  EXPECT_EQ(ours.result.size(), stock.result.size());
  PetscReal largest = 0, difference = 0;
  for (size_t i = 0; i < std::min(stock.result.size(), ours.result.size()); i++) {
    EXPECT_EQ(PetscIsInfOrNanScalar(ours.result[i]), PetscIsInfOrNanScalar(stock.result[i])) << i;
    if (PetscIsInfOrNanScalar(stock.result[i])) continue;
    keep_largest(largest, PetscAbsScalar(stock.result[i]));
    keep_largest(difference, PetscAbsScalar(ours.result[i] - stock.result[i]));
  }
  EXPECT_LE(difference, tolerance * largest);
  return ours.is_on_device;
}

inline bool expect_stock_action(Mat stock, const std::string &options,
                                PetscReal tolerance = 1000 * PETSC_MACHINE_EPSILON) {
  SCOPED_TRACE(options);
  OwnedMat ours, copy;
  ok(MatConvert(stock, MATAIJOPENCL, MAT_INITIAL_MATRIX, ours.out()));
  ok(MatDuplicate(stock, MAT_COPY_VALUES, copy.out()));
  return expect_same_action(action_of(ours, options), action_of(copy, options), tolerance);
}

// The options for a factor on each rank.
inline std::string on_each_rank(const std::string &options) {
  if (ranks() == 1) return options;
  std::string nested = "bjacobi -sub_pc_type " + options;
  for (size_t at = 0; (at = nested.find(" -pc_", at)) != std::string::npos;)
    nested.insert(at += 2, "sub_");
  return nested;
}

// Blocks of `size` unknowns on the graph of a Laplacian; symmetric and positive definite.
inline OwnedMat with_blocks(MatType type, PetscInt side, PetscInt size) {
  OwnedMat A;
  PetscInt first = 0, end = 0;
  ok(MatCreate(PETSC_COMM_WORLD, A.out()));
  ok(MatSetSizes(A, PETSC_DECIDE, PETSC_DECIDE, side * side * size, side * side * size));
  ok(MatSetBlockSize(A, size));
  ok(MatSetType(A, type));
  ok(MatSetUp(A));
  ok(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    for (const PetscInt step : {-side, PetscInt(-1), PetscInt(0), PetscInt(1), side}) {
      for (PetscInt k = 0, node = row / size + step; node >= 0 && node < side * side && k < size;
           k++) {
        const PetscInt column = node * size + k;
        const PetscReal weight =
            PetscRealPart(random_scalar(std::min(row, column), std::max(row, column)));
        ok(MatSetValue(A, row, column, row == column ? PetscReal(3 * size) : weight,
                       INSERT_VALUES));
      }
    }
  }
  assemble(A);
  return A;
}

#endif
