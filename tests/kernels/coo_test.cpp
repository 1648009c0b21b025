// One rank's part of COO assembly, beside a std::map.
#include "tests/kernels/support.h"

extern "C" {
#include "kernels/sparse/coo.h"
}

#include <map>

namespace {

// Rows 10 to 29 of 40, and columns 20 to 49 of so many that they need 64 bits.
constexpr int64_t far = int64_t(1) << 40;
constexpr ocl_coo_frame frame = {40, 10, 20, far, 20, 30, false, false};

class Coo : public testing::Test {
protected:
  void SetUp() override {
    if (!ocl.settings.precision.is_double || ocl.settings.precision.is_complex) GTEST_SKIP();
    std::mt19937 random(1);
    for (size_t k = 0; k < list.count; k++) {
      rows.push_back(int64_t(random() % 41) - 1);
      columns.push_back(k % 9 == 0 ? far - 1 : int64_t(random() % 60) - 1);
    }
    ok(ocl_coo_upload(rows.data(), columns.data(), true, &list));
  }
  void TearDown() override {
    for (ocl_coo_list *each : {&list, &other}) ocl_coo_list_release(each);
  }
  bool is_own(size_t k) const {
    return rows[k] >= 10 && rows[k] < 30;
  }

  Wide rows, columns;
  ocl_coo_list list = {is_simulated ? 150U : 9000U, 8, {}, {}}, other{};
};

TEST_F(Coo, FindsTheFirstFault) {
  ocl_coo_frame narrower = frame;
  size_t place = 0, expected = 0;
  ok(ocl_coo_find_fault(&frame, &list, &place));
  EXPECT_EQ(place, list.count);
  narrower.rows = 35;
  while (rows[expected] < 35 || columns[expected] < 0) expected++;
  ok(ocl_coo_find_fault(&narrower, &list, &place));
  EXPECT_EQ(place, expected);
}

TEST_F(Coo, PicksOtherRanksEntriesByRow) {
  std::vector<uint32_t> expected;
  Wide expected_columns;
  for (int64_t row = 0; row < frame.rows; row++) {
    for (uint32_t k = 0; k < list.count; k++) {
      if (rows[k] != row || is_own(k) || columns[k] < 0) continue;
      expected.push_back(k);
      expected_columns.push_back(columns[k]);
    }
  }
  TestBuffer places;
  ok(ocl_coo_pick_foreign(&frame, &list, &other, places.out()));
  EXPECT_EQ(places.read<uint32_t>(other.count), expected);
  EXPECT_EQ(read_buffer<int64_t>(other.columns, other.count), expected_columns);
}

TEST_F(Coo, MergesAndSplitsIntoBlocks) {
  std::map<std::pair<int64_t, int64_t>, std::vector<uint32_t>> by_line;
  for (uint32_t k = 0; k < list.count; k++) {
    const bool is_near = columns[k] >= 20 && columns[k] < 50;
    if (is_own(k) && columns[k] >= 0)
      by_line[{rows[k] + (is_near ? -10 : 10), columns[k]}].push_back(k);
  }
  std::vector<uint32_t> line_start(41), near, order;
  Wide distant;
  for (const auto &[key, places] : by_line) {
    for (int64_t line = key.first + 1; line <= 40; line++) line_start[line]++;
    key.first < 20 ? near.push_back(key.second - 20) : distant.push_back(key.second);
    order.insert(order.end(), places.begin(), places.end());
  }
  ocl_coo_list *const lists[] = {&list, &other};
  ocl_coo_pattern pattern{};
  ocl_runs runs{};

  ok(ocl_coo_merge_matrix(&frame, 8, lists, &runs, &pattern));

  EXPECT_EQ(read_buffer<uint32_t>(pattern.own.row_start, 41), line_start);
  EXPECT_EQ(read_buffer<uint32_t>(pattern.own.column, pattern.own.entries), near);
  EXPECT_EQ(read_buffer<int64_t>(pattern.other_column, pattern.other_entries), distant);
  EXPECT_EQ(read_buffer<uint32_t>(runs.order, order.size()), order);
  ocl_coo_pattern_release(&pattern);
  ocl_runs_release(&runs);
}

} // namespace
