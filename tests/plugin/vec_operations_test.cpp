// Every Vec operation with a kernel, beside stock PETSc.
#include "tests/plugin/support.h"

namespace {

struct Operands {
  Vec w, x, y;
  Scalars results; // what the operation returned

  template <typename... Numbers> void keep(Numbers... numbers) {
    (results.push_back(PetscScalar(PetscReal(1)) * numbers), ...);
  }
};

using Operation = std::pair<const char *, void (*)(Operands &)>;

void many_dots(Operands &v, PetscErrorCode (*dots)(Vec, PetscInt, const Vec[], PetscScalar[])) {
  // Stock's GEMV form can fail if one vector comes twice in a row.
  std::vector<Vec> many(35, v.x);
  for (size_t j = 1; j < many.size(); j += 2) many[j] = j % 3 ? v.y : v.w;
  v.results.resize(many.size());
  ok(dots(v.w, PetscInt(many.size()), many.data(), v.results.data()));
}

void many_axpys(Operands &v) {
  std::vector<Vec> many(35, v.x);
  Scalars factors;
  many[1] = many[33] = v.y;
  for (size_t j = 0; j < many.size(); j++) factors.push_back(random_scalar(9, PetscInt(j)));
  ok(VecMAXPY(v.w, PetscInt(many.size()), factors.data(), many.data()));
}

void all_norms(Operands &v) {
  PetscReal both[2];
  ok(VecNorm(v.w, NORM_1_AND_2, both));
  v.keep(both[0], both[1]);
  for (const NormType type : {NORM_1, NORM_2, NORM_FROBENIUS, NORM_INFINITY})
    v.keep(norm_of(v.w, type));
}

void extrema(Operands &v) {
  PetscInt where = 0;
  PetscReal value = 0;
  ok(VecMax(v.w, &where, &value));
  v.keep(PetscReal(where), value);
  ok(VecMin(v.w, &where, &value));
  v.keep(PetscReal(where), value);
  ok(VecMin(v.w, nullptr, &value));
  v.keep(value);
}

void split_phase(Operands &v) {
  const Vec many[] = {v.x, v.y};
  PetscScalar dots[6];
  PetscReal norms[2];
  ok(VecDotBegin(v.w, v.x, dots));
  ok(VecTDotBegin(v.w, v.x, dots + 1));
  ok(VecMDotBegin(v.w, 2, many, dots + 2));
  ok(VecMTDotBegin(v.w, 2, many, dots + 4));
  ok(VecNormBegin(v.w, NORM_2, norms));
  ok(VecNormBegin(v.w, NORM_INFINITY, norms + 1));
  ok(VecDotEnd(v.w, v.x, dots));
  ok(VecTDotEnd(v.w, v.x, dots + 1));
  ok(VecMDotEnd(v.w, 2, many, dots + 2));
  ok(VecMTDotEnd(v.w, 2, many, dots + 4));
  ok(VecNormEnd(v.w, NORM_2, norms));
  ok(VecNormEnd(v.w, NORM_INFINITY, norms + 1));
  v.results.assign(dots, dots + 6);
  v.keep(norms[0], norms[1]);
}

void dots_and_sums(Operands &v) {
  PetscReal squares = 0;
  v.results.resize(4);
  ok(VecDot(v.w, v.x, v.results.data()));
  ok(VecTDot(v.w, v.x, &v.results[1]));
  ok(VecSum(v.w, &v.results[2]));
  ok(VecDotNorm2(v.w, v.x, &v.results[3], &squares));
  v.keep(squares);
}

void largest_quotient(Operands &v) {
  PetscReal largest = 0;
  ok(VecMaxPointwiseDivide(v.w, v.x, &largest));
  // Some versions of stock PETSc leave out the other ranks.
  MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPIU_REAL, MPIU_MAX, PETSC_COMM_WORLD);
  v.keep(largest);
}

void by_zero(Operands &v) {
  ok(VecScale(v.y, 0));
  ok(VecPointwiseDivide(v.w, v.x, v.y));
  ok(VecPointwiseDivide(v.y, v.y, v.y));
  ok(VecReciprocal(v.w));
}

// A zero factor must hide a NaN, as it does in stock PETSc.
void zero_factors(Operands &v) {
  ok(VecShift(v.w, PetscReal(NAN)));
  ok(VecAXPBY(v.y, 0, 2, v.w));
  ok(VecWAXPY(v.x, 0, v.w, v.y));
  ok(VecAXPBYPCZ(v.w, 2, 3, 0, v.x, v.y));
  ok(VecShift(v.x, PetscReal(NAN)));
  ok(VecAYPX(v.x, 0, v.w));
  ok(VecShift(v.y, PetscReal(NAN)));
  ok(VecAXPBY(v.y, 2, 0, v.w));
}

#if COMPAT_HAS_ERROR_NORM_OP
void error_norms(Operands &v) {
  for (const NormType type : {NORM_2, NORM_INFINITY}) {
    PetscReal norms[3];
    PetscInt counts[3];
    ok(VecErrorWeightedNorms(v.w, v.x, nullptr, type, 0.5, v.y, 0.25, nullptr, 0.01, norms, counts,
                             norms + 1, counts + 1, norms + 2, counts + 2));
    for (int j = 0; j < 3; j++) v.keep(norms[j], PetscReal(counts[j]));
  }
}
#endif

PetscScalar factor(int i) {
  return random_scalar(5, i);
}

#define CALLS(...)                                                                                 \
  {                                                                                                \
#__VA_ARGS__, [](Operands & v) { ok(__VA_ARGS__); }                                            \
  }
#define NAMED(function)                                                                            \
  { #function, function }

std::vector<Operation> operations() {
  return {
    CALLS((ok(VecSet(v.x, factor(0))), VecAXPY(v.w, factor(1), v.x))), CALLS(VecCopy(v.w, v.x)),
        CALLS(VecSwap(v.w, v.x)), CALLS(VecScale(v.w, factor(0))), CALLS(VecShift(v.w, factor(0))),
        CALLS(VecAYPX(v.w, factor(0), v.x)), CALLS(VecWAXPY(v.w, factor(0), v.x, v.y)),
        CALLS(VecAXPBY(v.w, factor(0), factor(1), v.x)),
        CALLS(VecAXPBYPCZ(v.w, factor(0), factor(1), factor(2), v.x, v.y)),
        CALLS(VecPointwiseMult(v.w, v.x, v.y)), CALLS(VecPointwiseMult(v.w, v.w, v.w)),
        CALLS(VecPointwiseDivide(v.w, v.x, v.w)), CALLS(VecPointwiseMax(v.w, v.x, v.y)),
        CALLS(VecPointwiseMin(v.w, v.x, v.y)), CALLS(VecPointwiseMaxAbs(v.w, v.x, v.y)),
        CALLS(VecReciprocal(v.w)), CALLS((ok(VecConjugate(v.w)), VecExp(v.w))),
        CALLS((ok(VecAbs(v.w)), VecLog(v.w))), CALLS(VecSqrtAbs(v.w)),
        CALLS(VecNormalize(v.w, nullptr)), {"VecMDot", [](Operands &v) { many_dots(v, VecMDot); }},
        {"VecMTDot", [](Operands &v) { many_dots(v, VecMTDot); }},
#if COMPAT_HAS_ERROR_NORM_OP
        NAMED(error_norms),
#endif
        NAMED(many_axpys), NAMED(all_norms), NAMED(extrema), NAMED(split_phase),
        NAMED(dots_and_sums), NAMED(largest_quotient), NAMED(by_zero), NAMED(zero_factors)
  };
}

// Everything that can be seen afterwards. The norms were cached before, and must not be stale.
Scalars outcome(const Operation &operation, PetscInt size, VecType w_type, VecType other_type) {
  const OwnedVec w = random_vec(w_type, size, 1), x = random_vec(other_type, size, 2),
                 y = random_vec(other_type, size, 3);
  Operands operands{w, x, y, {}};
  for (Vec v : {operands.w, operands.x, operands.y}) norm_of(v, NORM_1);
  const Meter meter;

  operation.second(operands);

  if (std::string(other_type) == VECOPENCL && std::string(w_type) == VECOPENCL) {
    EXPECT_EQ(meter.vector_transfers(), 0U);
    EXPECT_TRUE(meter.launches() > 0 || size < ranks());
  }
  Scalars seen = operands.results;
  for (Vec v : {operands.w, operands.x, operands.y}) {
    const Scalars values = local_values(v);
    seen.insert(seen.end(), values.begin(), values.end());
    seen.push_back(norm_of(v, NORM_1));
  }
  return seen;
}

void compare_with_stock(PetscInt size, VecType w_type, VecType other_type) {
  for (const Operation &operation : operations()) {
    SCOPED_TRACE(operation.first);
    expect_close(outcome(operation, size, w_type, other_type),
                 outcome(operation, size, VECSTANDARD, VECSTANDARD));
  }
}

TEST(VecOperations, RunOnTheDeviceAndMatchStock) {
  compare_with_stock(1000, VECOPENCL, VECOPENCL);
}

TEST(VecOperations, AcceptStockOperandsInAnyPlace) {
  compare_with_stock(100, VECOPENCL, VECSTANDARD);
  compare_with_stock(100, VECSTANDARD, VECOPENCL);
}

TEST(VecOperations, MatchStockOnTinyVectors) {
  compare_with_stock(2, VECOPENCL, VECOPENCL);
  compare_with_stock(0, VECOPENCL, VECOPENCL);
}

} // namespace
