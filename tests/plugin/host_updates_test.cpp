// Updates between the calls of a host function move no vector, and a long run of them is the
// device's.
#include "tests/plugin/support.h"

#include <petscts.h>

namespace {

PetscErrorCode decay_on_host(TS, PetscReal, Vec u, Vec slope, void *) {
  const Scalars values = local_values(u);
  PetscScalar *out = nullptr;
  ok(VecGetArray(slope, &out));
  for (size_t i = 0; i < values.size(); i++) out[i] = -values[i] * values[i];
  return VecRestoreArray(slope, &out);
}

Scalars step_explicitly(const std::string &method) {
  const ScopedOptions options("-ts_adapt_type none -ts_exact_final_time stepover "
                              "-ts_type " +
                              method);
  const OwnedVec u = random_vec(VECSTANDARD, 60, 1);
  Owned<TS, TSDestroy> ts;
  ok(TSCreate(PETSC_COMM_WORLD, ts.out()));
  ok(TSSetRHSFunction(ts, nullptr, decay_on_host, nullptr));
  ok(TSSetFromOptions(ts));
  ok(TSSetMaxSteps(ts, 3));
  ok(TSSolve(ts, u));
  const Meter meter;
  for (int step = 0; step < 3; step++) ok(TSStep(ts));
  EXPECT_EQ(meter.vector_transfers(), 0U);
  return local_values(u);
}

TEST(HostUpdates, SpareExplicitStepsEveryTransfer) {
  for (const char *method : {"euler", "rk -ts_rk_type 4", "rk -ts_rk_type 5dp", "ssp"}) {
    SCOPED_TRACE(method);
    const Scalars stock = step_explicitly(method);
    const Takeover takeover;
    expect_close(step_explicitly(method), stock);
  }
}

TEST(HostUpdates, CopyIntoVectorsThatBypassedTheRegistry) {
  const Takeover takeover;
  const OwnedVec from = random_vec(VECSTANDARD, 60, 1);
  const Scalars expected = local_values(from);
  Scalars array(expected.size());
  OwnedVec to;
  ok(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, PetscInt(array.size()), 60, array.data(),
                           to.out()));
  ok(VecCopy(from, to));
  EXPECT_EQ(array, expected);
}

TEST(HostUpdates, GiveWayToTheDeviceInALongRun) {
  const Takeover takeover;
  const OwnedVec x = random_vec(VECSTANDARD, 60, 1), y = random_vec(VECSTANDARD, 60, 2);
  for (int i = 0; i < 20; i++) ok(VecAXPY(y, 2, x));
  const Meter meter;
  ok(VecAXPY(y, 2, x));
  EXPECT_GT(meter.launches(), 0U);
  EXPECT_EQ(meter.vector_transfers(), 0U);
}

} // namespace
