// The transfers between a group's members and their leader's device.
#include "tests/plugin/support.h"

extern "C" {
#include "kernels/runtime/transfer.h"
#include "mpi/group_transfer.h"
#include "plugin/residency/device.h"
}

#include <numeric>

namespace {

// The second rank has nothing, and the others' parts take different numbers of rounds.
TEST(GroupTransfers, KeepTheMembersOrderInAnyNumberOfRounds) {
  const auto count_of_rank = [](int rank) { return size_t(rank == 1 ? 0 : 70 + 45 * rank); };
  size_t first = 0, total = 0;
  for (int rank = 0; rank < ranks(); rank++) {
    if (rank == PetscGlobalRank) first = total;
    total += count_of_rank(rank);
  }
  MPI_Comm members = MPI_COMM_NULL;
  Group group{};
  ocl_buffer buffer{};
  MPI_Comm_dup(PETSC_COMM_WORLD, &members);
  ok(GroupCreate(PETSC_COMM_WORLD, members, &group));
  ok(PluginDeviceStart());
  ASSERT_EQ(ocl_buffer_acquire((total + 1) * sizeof(int32_t), &buffer), OCL_OK);
  for (const size_t stage_bytes : {100, 700, 10000}) {
    const auto start = int32_t(stage_bytes);
    std::vector<int64_t> sent(count_of_rank(PetscGlobalRank));
    std::vector<int32_t> returned(sent.size()), on_device(total), expected(total);
    GroupStage stage{};
    std::iota(sent.begin(), sent.end(), start + int64_t(first));
    std::iota(expected.begin(), expected.end(), start);
    ok(GroupStageCreate(&group, stage_bytes, &stage));

    ok(GroupUpload(&group, &stage, {OCL_CARGO_OTHER, sent.data(), sent.size(), 8, 4}, {buffer, 1}));
    ok(GroupDownload(&group, &stage, {OCL_CARGO_OTHER, returned.data(), sent.size(), 4, 4},
                     {buffer, 1}));

    EXPECT_TRUE(std::equal(sent.begin(), sent.end(), returned.begin())) << stage_bytes;
    if (group.is_leader) {
      EXPECT_EQ(ocl_download(OCL_CARGO_OTHER, on_device.data(), buffer, 4, 4 * total), OCL_OK);
      EXPECT_EQ(on_device, expected);
    }
    GroupStageRelease(&stage);
  }
  ocl_buffer_release(&buffer);
  ok(GroupDestroy(&group));
}

} // namespace
