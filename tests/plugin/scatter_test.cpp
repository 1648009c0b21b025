#include "tests/plugin/support.h"
#include "tests/support/files.h"

extern "C" {
#include "plugin/command/problems/matrices.h"
}

#include <petscdmda.h>

namespace {

using OwnedScatter = Owned<VecScatter, VecScatterDestroy>;

void scatter(VecScatter plan, Vec from, Vec to, InsertMode insert, ScatterMode mode) {
  ok(VecScatterBegin(plan, from, to, insert, mode));
  ok(VecScatterEnd(plan, from, to, insert, mode));
}

// Random blocks from anywhere, some of them twice, to a sequential Vec and back.
Scalars there_and_back(VecType global_type, VecType local_type, PetscInt block,
                       bool host_on_rank_0) {
  const PetscInt blocks = 6 * ranks(), wanted = PetscGlobalRank == 1 ? 0 : 9;
  std::vector<PetscInt> chosen(wanted);
  for (PetscInt k = 0; k < wanted; k++)
    chosen[k] = PetscInt(RandomAt(PetscGlobalRank, k) * double(blocks));
  const OwnedVec global = random_vec(global_type, blocks * block, 1);
  OwnedVec local;
  OwnedIS from, to;
  OwnedScatter plan;
  std::vector<PetscInt> places(wanted);
  for (PetscInt k = 0; k < wanted; k++) places[k] = wanted - k;
  ok(VecCreate(PETSC_COMM_SELF, local.out()));
  ok(VecSetSizes(local, PETSC_DECIDE, (wanted + 1) * block));
  ok(VecSetType(local, local_type));
  ok(ISCreateBlock(PETSC_COMM_SELF, block, wanted, chosen.data(), PETSC_COPY_VALUES, from.out()));
  ok(ISCreateBlock(PETSC_COMM_SELF, block, wanted, places.data(), PETSC_COPY_VALUES, to.out()));
  ok(VecScatterCreate(global, from, local, to, plan.out()));

  const std::pair<InsertMode, ScatterMode> steps[] = {
      {INSERT_VALUES, SCATTER_FORWARD},       {ADD_VALUES, SCATTER_REVERSE},
      {ADD_VALUES, SCATTER_FORWARD},          {ADD_VALUES, SCATTER_REVERSE_LOCAL},
      {INSERT_VALUES, SCATTER_FORWARD_LOCAL}, {INSERT_VALUES, SCATTER_FORWARD},
      {INSERT_VALUES, SCATTER_REVERSE}};
  for (const auto &[insert, mode] : steps) {
    const bool is_reverse = mode & SCATTER_REVERSE;
    ok(VecScale(global, 0.5));
    ok(VecScale(local, 0.5));
    if (host_on_rank_0 && PetscGlobalRank == 0) local_values(global), local_values(local);
    scatter(plan, is_reverse ? local : global, is_reverse ? global : local, insert, mode);
  }
  Scalars seen = local_values(global);
  for (const PetscScalar value : local_values(local)) seen.push_back(value);
  return seen;
}

TEST(Scatter, MatchesStockWhereverEachRankRunsItsPart) {
  for (const PetscInt block : {1, 3}) {
    const Scalars stock = there_and_back(VECSTANDARD, VECSEQ, block, false);
    const Scalars ours = there_and_back(VECOPENCL, VECSEQOPENCL, block, false);
    expect_close(ours, stock);
    EXPECT_TRUE(there_and_back(VECOPENCL, VECSEQOPENCL, block, true) == ours);
    VecType uneven = PetscGlobalRank ? VECSEQ : VECSEQOPENCL;
    expect_close(there_and_back(VECOPENCL, uneven, block, false), stock);
    expect_close(there_and_back(VECSTANDARD, uneven, block, false), stock);
  }
}

class Grid : public testing::Test {
protected:
  void SetUp() override {
    ok(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_BOX, side,
                    side, 1, PETSC_DECIDE, 2, 1, nullptr, nullptr, grid.out()));
    ok(DMSetVecType(grid, VECOPENCL));
    ok(DMSetUp(grid));
    ok(DMCreateGlobalVector(grid, global.out()));
    ok(DMCreateLocalVector(grid, local.out()));
    ok(VecShift(global, 1));
  }

  static constexpr PetscInt side = 18;
  Owned<DM, DMDestroy> grid;
  OwnedVec global, local;
};

TEST_F(Grid, GhostUpdatesMoveOnlyWhatCrossesRanks) {
  const int neighbours = (PetscGlobalRank > 0) + (PetscGlobalRank < ranks() - 1);
  const Meter meter;
  ok(DMGlobalToLocal(grid, global, INSERT_VALUES, local));
  ok(DMLocalToGlobal(grid, local, ADD_VALUES, global));
  EXPECT_EQ(norm_of(global, NORM_INFINITY), ranks() > 1 ? 3 : 2);
  EXPECT_EQ(meter.vector_transfers(), 0U);
  EXPECT_EQ(meter.halo_bytes(), 4 * sizeof(PetscScalar) * side * neighbours);
}

TEST_F(Grid, GhostUpdatesForTheHostCostOneDownload) {
  const auto step = [&] {
    ok(VecShift(global, 1));
    ok(DMGlobalToLocal(grid, global, INSERT_VALUES, local));
    return local_values(local).back();
  };
  step();
  const Meter meter;
  EXPECT_EQ(step(), PetscScalar(3));
  EXPECT_EQ(meter.vector_transfers(), 1U);
}

TEST_F(Grid, AWriteThroughAReadOnlyLocalArrayIsKept) {
  const PetscScalar *array = nullptr;
  ok(DMGlobalToLocal(grid, global, INSERT_VALUES, local));
  ok(VecGetArrayRead(local, &array));
  *const_cast<PetscScalar *>(array) = 7;
  ok(VecRestoreArrayRead(local, &array));
  ok(VecScale(local, 2));
  EXPECT_EQ(local_values(local).front(), PetscScalar(14));
}

#if defined(PETSC_HAVE_MPIIO)
TEST_F(Grid, ARestartFileLoadsThroughMpiIo) {
  const ScopedOptions options("-viewer_binary_mpiio -viewer_binary_skip_info");
  const ScratchDirectory scratch;
  char file[PETSC_MAX_PATH_LEN];
  ok(PetscStrncpy(file, (scratch.path() + "/restart").c_str(), sizeof file));
  MPI_Bcast(file, sizeof file, MPI_CHAR, 0, PETSC_COMM_WORLD);
  for (const PetscFileMode mode : {FILE_MODE_WRITE, FILE_MODE_READ}) {
    Owned<PetscViewer, PetscViewerDestroy> viewer;
    ok(PetscViewerBinaryOpen(PETSC_COMM_WORLD, file, mode, viewer.out()));
    ok((mode == FILE_MODE_WRITE ? VecView : VecLoad)(global, viewer));
    ok(VecShift(global, 1));
  }
  EXPECT_EQ(norm_of(global, NORM_INFINITY), 2);
}
#endif

} // namespace
