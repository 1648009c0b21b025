// What the tests of gathered solves share. They run on ranks that share one device, or two.
#ifndef TESTS_PLUGIN_GATHER_SUPPORT_H
#define TESTS_PLUGIN_GATHER_SUPPORT_H

#include "tests/plugin/support.h"

extern "C" {
#include "plugin/report/gathered_work.h"
#include "plugin/residency/device.h"
}

#include <petscdmda.h>

class Gather : public testing::Test {
protected:
  void SetUp() override {
    if (ranks() == 1) GTEST_SKIP() << "needs ranks that share a device";
  }
};

// Takeover with gathering, for as long as this lives.
class GatheredTakeover {
public:
  explicit GatheredTakeover(PetscInt min_size = 0) : takeover_(true, min_size) {
    options_->gather = PETSC_TRUE;
  }

private:
  Takeover takeover_;
  PushedOptions options_;
};

// Counts the gathered solves since it was made, and their steps that ran on the host.
class GatherMeter {
public:
  GatherMeter() {
    GatheredWorkClear();
  }

  static size_t solves() {
    return GatheredWorkGet()->solves;
  }

  // The classes and types of those steps, each followed by a semicolon.
  static std::string host_steps() {
    std::string names;
    for (size_t i = 0; i < GatheredWorkGet()->step_kinds; i++)
      names.append(GatheredWorkGet()->steps[i].name).append(";");
    return names;
  }
};

// Under takeover, ranks are dealt over the devices in turn.
inline int leaders() {
  return PluginCountDevices();
}

// With several leaders, PCREDUNDANT stays on the ranks.
inline std::string coarse_host_steps() {
  const GatheredTakeover takeover;
  return leaders() > 1 ? "PC redundant;" : "";
}

// Convection and diffusion on a DMDA, with unknowns that are coupled at each node.
class GridSystem {
public:
  explicit GridSystem(MatType type = MATAIJ, PetscInt unknowns = 1, PetscReal convection = 0,
                      PetscInt side = 17);

  // Sets the values, with that much more on the diagonal.
  void fill(PetscReal shift);

  // A solver for it, as solver() makes one, that may coarsen the grid.
  OwnedKSP solver_with(const std::string &options) const;

  // Solves, and gives x followed by the iterations and the reason.
  Scalars solve(KSP ksp, decltype(KSPSolve) *method = KSPSolve) const;

  Owned<DM, DMDestroy> grid;
  OwnedMat A;
  OwnedVec x, b;

private:
  PetscInt unknowns_, side_;
  PetscReal convection_;
};

// Runs the program on stock PETSc and then with gathering, and compares what it saw. Only the
// leaders may launch kernels, and the steps on the host must be those that are named. Collective.
void expect_gathered_run(const std::function<Scalars()> &program,
                         const std::string &host_steps = "");

inline void append(Scalars &seen, const Scalars &more) {
  seen.insert(seen.end(), more.begin(), more.end());
}

#endif
