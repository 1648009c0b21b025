// The forms for sub-groups beside the portable ones, on a device that has both. With the argument
// `sub-groups`, the other tests of the kernels take those forms too.
#include "tests/kernels/support.h"
#include "tests/support/files.h"

extern "C" {
#include "kernels/runtime/sub_groups.h"
#include "kernels/sort/scan.h"
#include "kernels/sort/sort.h"
#include "kernels/vector/extremum.h"
#include "kernels/vector/multi.h"
#include "kernels/vector/reduction.h"
}

#include <cstring>

namespace {

class SubGroups : public testing::Test {
protected:
  void SetUp() override {
    if (!ocl.can.sub_group && !ocl.can.offered_sub_group)
      GTEST_SKIP() << "the device has no sub-groups in this shape";
  }
  void TearDown() override {
    if (!IsSkipped()) reopen(settings);
  }
  void reopen(const ocl_settings &with) {
    ok(ocl_close());
    ok(ocl_open(&device, &with));
  }
  template <typename Function> void expect_portable_results(Function results) {
    ocl_settings with = settings;
    with.portable = with.tries_sub_groups = true;
    reopen(with);
    ASSERT_EQ(ocl.can.sub_group, 0);
    const auto expected = results();
    with.portable = false;
    reopen(with);
    ASSERT_GT(ocl.can.sub_group, 0);
    EXPECT_TRUE(results() == expected);
  }
  const ocl_device device = ocl.device;
  const ocl_settings settings = ocl.settings;
};

TEST_F(SubGroups, ReduceToThePortableFormsBits) {
  expect_portable_results([] {
    Numbers found;
    for (const size_t n : edge_lengths()) {
      const TestVector x(random_numbers(n, 1)), y(random_numbers(n, 2));
      const ocl_vector many[] = {x, y, y, x, y, x, x, y, y, y, x};
      ocl_scalar sums[std::size(many) + 3];
      ocl_extremum smallest;
      ok(ocl_reduce(OCL_DOT_AND_SQUARES, x, y, sums));
      ok(ocl_reduce(OCL_ABS_MAX, x, x, sums + 2));
      ok(ocl_multi_dot(x, std::size(many), many, true, sums + 3));
      ok(ocl_find_extremum(x, false, &smallest));
      for (const ocl_scalar sum : sums) found.push_back(to_number(sum));
      found.emplace_back(smallest.value, smallest.index);
    }
    return pack(found);
  });
}

TEST_F(SubGroups, ScanAndSortAsThePortableFormsDo) {
  expect_portable_results([] {
    std::vector<std::vector<uint32_t>> found;
    // The scan saturates on the widest numbers, and the narrowest make the sort's keys collide.
    for (const int bits : {2, 11, 18}) {
      std::mt19937 random(bits);
      std::vector<uint32_t> numbers(70001);
      for (uint32_t &number : numbers) number = random() % (1U << bits);
      const TestBuffer counts(numbers), keys(numbers);
      TestBuffer order;
      ok(ocl_scan(counts, numbers.size() - 1));
      ok(ocl_sort_for_order(keys, sizeof(uint32_t), numbers.size(), bits, order.out()));
      found.push_back(counts.read<uint32_t>(numbers.size()));
      found.push_back(order.read<uint32_t>(numbers.size()));
    }
    return found;
  });
}

// This needs no device with sub-groups, as it builds nothing.
TEST(SubGroupsOfAMD, AreOffUntilTheyHavePassedAndLeaveRoomForTwoGroups) {
  const ocl_runtime before = ocl;
  const ScratchDirectory cache;
  const std::string &directory = cache.path();
  const auto allowed_size = [](bool portable) {
    ocl.can = ocl_capabilities_of(&ocl.device, ocl.settings.precision, OCL_SHAPE_GPU, portable);
    ocl_sub_groups_allow();
    return ocl.can.sub_group;
  };
  ocl.settings.cache_directory = directory.c_str();
  ocl.settings.tries_sub_groups = false;
  ocl.device.vendor = OCL_VENDOR_AMD;
  ocl.device.largest_group = 256;
  ocl.device.local_memory = 64 << 10;
  strcpy(ocl.device.name, "gfx90a");
  strcpy(ocl.device.platform_name, "AMD Accelerated Parallel Processing");
  EXPECT_EQ(allowed_size(false), 0);
  EXPECT_EQ(ocl.can.local_memory, 32U << 10);
  ocl_sub_groups_record(directory.c_str(), true);
  EXPECT_EQ(allowed_size(false), 32);
  EXPECT_EQ(allowed_size(true), 0);
  ocl_sub_groups_record(directory.c_str(), false);
  EXPECT_EQ(allowed_size(false), 0);
  ocl = before;
}

} // namespace
