// Makes each OpenCL call of the workload fail in turn.
#include "plugin/petscopencl.h"
#include "tests/faults/host_memory.h"
#include "tests/support/exit_status.h"

#include <petscksp.h>

extern "C" {
#include "kernels/runtime/pool.h"
#include "kernels/runtime/program.h"
#include "kernels/runtime/scratch.h"
#include "plugin/residency/device.h"
#include "tests/faults/layer.h"
#include "tests/faults/messages.h"
#include "tests/faults/workload.h"
}

#include <array>
#include <gtest/gtest.h>
#include <optional>
#include <sys/wait.h>
#include <unistd.h>

// The copies below go on with the device on purpose. So the library's fork handlers, which would
// refuse that, are never registered in this program. The C library's own still run: without them a
// copy could inherit a lock of malloc() from one of the driver's threads.
extern "C" int pthread_atfork(void (*)(), void (*)(), void (*)()) noexcept {
  return 0;
}

namespace {

using Results = std::array<PetscReal, WORKLOAD_RESULTS>;

std::string first_error;

PetscErrorCode remember(MPI_Comm, int, const char *, const char *, PetscErrorCode code,
                        PetscErrorType type, const char *text, void *) {
  if (type == PETSC_ERROR_INITIAL && first_error.empty()) first_error = text;
  return code;
}

bool says(const char *part) {
  return first_error.find(part) != std::string::npos;
}

bool has_intact_inputs(const Workload &work) {
  bool are_intact = false;
  return WorkloadCheckInputs(&work, &are_intact) == PETSC_SUCCESS && are_intact;
}

// At each call, a copy of the process goes on with a device that has failed, while the original
// goes on as if nothing had happened. So one run tries every call, and no rank is ever left
// waiting.
long calls_seen[CALL_KINDS];
PetscInt one_in = 1; // of the calls other than builds

[[noreturn]] void end_copy(const std::string &complaint) {
  if (!complaint.empty()) std::cerr << complaint << "\n";
  _exit(!complaint.empty());
}

bool fail_in_a_copy(call_kind kind) {
  const long number = calls_seen[kind]++;
  if (kind != CALL_BUILD && (number + PetscGlobalRank) % one_in) return false;
  const pid_t copy = fork();
  if (copy == 0) {
    alarm(10);
    before_message = [](const char *call) {
      end_copy(call + std::string(" after: ") + first_error);
    };
    return layer.is_cut_off = true; // the copy has none of the driver's threads
  }
  int status = -1;
  waitpid(copy, &status, 0);
  EXPECT_EQ(status, 0) << call_names[kind] << " " << number;
  return false;
}

using Job = PetscErrorCode(MPI_Comm, Workload *);

PetscErrorCode with_named_types(MPI_Comm comm, Workload *work) {
  return WorkloadRun(comm, MATAIJOPENCL, work);
}

void fail_each_call_in_a_copy(Job *job, bool uses_device) {
  ASSERT_EQ(PluginDeviceStart(), PETSC_SUCCESS);
  if (ocl_is_gpu(&ocl.device)) GTEST_SKIP() << "a GPU's driver does not survive fork()";
  ASSERT_EQ(PetscOptionsGetInt(nullptr, nullptr, "-one_in", &one_in, nullptr), PETSC_SUCCESS);
  Workload work{};
  layer.fails = fail_in_a_copy;

  const PetscErrorCode outcome = job(PETSC_COMM_WORLD, &work);

  if (layer.is_cut_off && !(outcome && says("petsc-opencl: ")))
    end_copy("no cause in: " + first_error);
  if (layer.is_cut_off)
    end_copy(has_intact_inputs(work) ? "" : "inputs lost after: " + first_error);
  layer.fails = nullptr;
  EXPECT_EQ(outcome, PETSC_SUCCESS) << first_error;
  EXPECT_EQ(WorkloadDestroy(&work), PETSC_SUCCESS);
  for (const call_kind kind : {CALL_ALLOCATION, CALL_BUILD, CALL_LAUNCH, CALL_TRANSFER})
    EXPECT_EQ(calls_seen[kind] > 10, uses_device) << call_names[kind];
}

TEST(OnAnyRank, AFailureReturnsAnErrorAndSendsNoMessage) {
  fail_each_call_in_a_copy(with_named_types, true);
}

// The tests whose names start with Gathered need takeover, on ranks that share a device.
TEST(GatheredSolves, ALeadersFailureReturnsAnErrorAndSendsNoMessage) {
  fail_each_call_in_a_copy(WorkloadRunGathered, PetscGlobalRank == 0);
}

struct Fault {
  call_kind kind;
  long first, count; // of the calls of that kind
  long seen = 0;
} fault;

std::optional<size_t> bytes_at_rest; // on the device, between runs

// Leaves the device as new, except for its programs.
void renew_device() {
  free(std::exchange(ocl.recorder, nullptr));
  ocl.settle = nullptr;
  ocl.failure = OCL_OK;
  EXPECT_EQ(clFinish(ocl.queue), CL_SUCCESS);
  (void)ocl_take_late_failure();
  ocl_pool_drain();
}

// The results are zeros after an error. Only the first run may keep memory, on the host or on the
// device, because PETSc's packages and our runtime set themselves up in it.
Results run_with(Fault given, Job *job = with_named_types) {
  renew_device();
  host_memory_begin();
  first_error.clear();
  fault = given;
  layer.fails = [](call_kind kind) {
    return kind == fault.kind && size_t(fault.seen++ - fault.first) < size_t(fault.count);
  };
  Workload work{};
  Results results{};
  if (job(PETSC_COMM_SELF, &work) == PETSC_SUCCESS)
    std::copy(std::begin(work.results), std::end(work.results), results.begin());
  layer.fails = nullptr;
  EXPECT_TRUE(has_intact_inputs(work));
  const std::string cause = std::exchange(first_error, "");
  EXPECT_EQ(WorkloadDestroy(&work), PETSC_SUCCESS) << first_error << ", after " << cause;
  EXPECT_EQ(ocl.counters.bytes_in_use, bytes_at_rest.value_or(ocl.counters.bytes_in_use)) << cause;
  renew_device();
  const std::set<std::string> leaks = host_memory_end();
  EXPECT_TRUE(leaks.empty() || !bytes_at_rest)
      << "host memory leaked from " << testing::PrintToString(leaks) << " after " << cause;
  bytes_at_rest = ocl.counters.bytes_in_use;
  first_error = cause;
  return results;
}

class OnOneRank : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_EQ(PluginDeviceStart(), PETSC_SUCCESS);
    right = run_with({CALL_KINDS, 0, 0}, job);
    ASSERT_GT(right.back(), 0) << first_error;
  }

  // `cause` is NULL if the run must recover. Gives the number of runs that met the fault.
  long sweep(call_kind kind, long count, const char *cause) {
    for (long first = 0;; first++) {
      SCOPED_TRACE(call_names[kind] + (" " + std::to_string(first)));
      const Results found = run_with({kind, first, count}, job);
      if (fault.seen <= first) return first;
      EXPECT_TRUE(found == right || (cause && found == Results{} && says(cause))) << first_error;
    }
  }

  Job *job = with_named_types;
  Results right{};
};

// Each rank is a group by itself, so one that has failed can go on to the next run.
class GatheredAlone : public OnOneRank {
protected:
  GatheredAlone() {
    job = WorkloadRunGathered;
  }
};

TEST_F(GatheredAlone, NoFailureGoesUnnoticedOrLeaks) {
  if (PetscGlobalRank == 0) {
    EXPECT_GT(sweep(CALL_ALLOCATION, LONG_MAX, "out of device memory"), 50);
    EXPECT_GT(sweep(CALL_TRANSFER, 1, "CL_OUT_OF_RESOURCES"), 20);
  } else {
    EXPECT_GT(sweep(CALL_LAUNCH, 1, "CL_OUT_OF_RESOURCES"), 100);
  }
}

TEST_F(OnOneRank, TheCountOfHostMemorySeesALeakOfEitherAllocator) {
  char *petscs = nullptr;
  OCL_SCRATCH_ARRAY(char, ours);
  host_memory_begin();
  EXPECT_EQ(PetscMalloc1(8, &petscs), PETSC_SUCCESS);
  EXPECT_EQ(ocl_host_allocate(8, 1, &ours), OCL_OK);
  EXPECT_EQ(host_memory_end().size(), 2U);
  EXPECT_EQ(PetscFree(petscs), PETSC_SUCCESS);
}

TEST_F(OnOneRank, AnyAllocationThatFailsIsTriedAgainToTheSameBits) {
  EXPECT_GT(sweep(CALL_ALLOCATION, 2, nullptr), 50);
}

TEST_F(OnOneRank, AnyAllocationThatGoesOnFailingIsNamedWithItsBytes) {
  EXPECT_GT(sweep(CALL_ALLOCATION, LONG_MAX, "out of device memory"), 50);
  run_with({CALL_ALLOCATION, 9, LONG_MAX});
  EXPECT_TRUE(says(" bytes asked for, ") && says(" held ") && says(" available")) << first_error;
}

TEST_F(OnOneRank, NoLaunchOrTransferFailsUnnoticed) {
  EXPECT_GT(sweep(CALL_LAUNCH, 1, "CL_OUT_OF_RESOURCES"), 100);
  EXPECT_GT(sweep(CALL_TRANSFER, 1, "CL_OUT_OF_RESOURCES"), 20);
}

// The CPU shape transfers by blocking calls, so it has no waits until it waits for each kernel.
TEST_F(OnOneRank, NoWaitFailsUnnoticed) {
  ocl.settings.synchronous = !ocl.can.gpu_shaped;
  EXPECT_GT(sweep(CALL_WAIT, 1, " failed with CL_"), 20);
  ocl.settings.synchronous = false;
}

TEST_F(OnOneRank, ABuildThatFailsOnceIsRepeated) {
  ocl_programs_close();
  EXPECT_EQ(run_with({CALL_BUILD, 3, 2}), right);
}

TEST_F(OnOneRank, WhatCanBeRebuiltGivesWayWhenMemoryRunsOut) {
  Workload work{};
  PetscReal again = 0;
  ASSERT_EQ(WorkloadRun(PETSC_COMM_WORLD, MATAIJOPENCL, &work), PETSC_SUCCESS);
  ocl_pool_drain();
  layer.memory_limit = layer.memory_held;
  ocl_buffer wanted{};

  EXPECT_EQ(ocl_buffer_acquire(2000, &wanted), OCL_OK) << "the transposes should have made room";
  EXPECT_EQ(ocl_buffer_acquire(1 << 20, &wanted), OCL_ERROR_MEMORY);

  layer.memory_limit = 0;
  ASSERT_EQ(KSPSolve(work.ksp, work.b, work.x), PETSC_SUCCESS);
  ASSERT_EQ(VecNorm(work.x, NORM_2, &again), PETSC_SUCCESS);
  EXPECT_EQ(again, right.back());
  EXPECT_EQ(WorkloadDestroy(&work), PETSC_SUCCESS);
}

} // namespace

int main(int argc, char **argv) {
  testing::InitGoogleTest(&argc, argv);
  // What the tests count must not depend on the pace of builds in the background.
  if (PetscOptionsSetValue(nullptr, "-opencl_builders", "0")) return 1;
  if (PetscInitialize(&argc, &argv, nullptr, nullptr) || PetscOpenCLInitializePackage() ||
      PetscPushErrorHandler(remember, nullptr))
    return 1;
  const int status = exit_status_of_tests();
  return PetscFinalize() == PETSC_SUCCESS ? status : 1;
}
