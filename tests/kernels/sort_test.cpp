// The sort and what is built on it, beside the C library's sort and plain loops.
#include "tests/kernels/support.h"

extern "C" {
#include "kernels/sort/runs.h"
#include "kernels/sort/scan.h"
#include "kernels/sort/sort.h"
}

#include <cstring>
#include <map>
#include <numeric>

namespace {

template <typename Key> struct Placed {
  Key key;
  uint32_t place;
};

// qsort() is not stable, so ties go by place. A NaN is above every number.
template <typename Key> int compare(const void *a, const void *b) {
  const auto &[left, i] = *static_cast<const Placed<Key> *>(a);
  const auto &[right, j] = *static_cast<const Placed<Key> *>(b);
  const bool left_is_nan = std::isnan(double(left)), right_is_nan = std::isnan(double(right));
  if (left_is_nan != right_is_nan) return left_is_nan ? 1 : -1;
  if (left < right || right < left) return left < right ? -1 : 1;
  return i < j ? -1 : 1;
}

template <typename Key> std::vector<uint32_t> reference_order(const std::vector<Key> &keys) {
  std::vector<Placed<Key>> placed;
  std::vector<uint32_t> order;
  placed.reserve(keys.size() + 1);
  for (const Key key : keys) placed.push_back({key, uint32_t(placed.size())});
  qsort(placed.data(), placed.size(), sizeof placed[0], compare<Key>);
  order.reserve(keys.size());
  for (const auto &entry : placed) order.push_back(entry.place);
  return order;
}

template <typename Key> ocl_sort_job job_for(size_t count) {
  ocl_sort_job job{};
  job.count = count;
  job.kind = std::is_floating_point_v<Key> ? OCL_KEY_FLOATING
             : std::is_signed_v<Key>       ? OCL_KEY_SIGNED
                                           : OCL_KEY_UNSIGNED;
  job.key_bytes = sizeof(Key);
  job.end_bit = 8 * sizeof(Key);
  return job;
}

// With `void` for no values.
template <typename Value, typename Key>
void expect_order(const std::vector<Key> &keys, ocl_sort_job job,
                  const std::vector<uint32_t> &order) {
  using Stored = std::conditional_t<std::is_void_v<Value>, uint32_t, Value>;
  std::vector<Stored> values(keys.size());
  for (size_t i = 0; i < values.size(); i++) values[i] = ~Stored(i);
  const TestBuffer device_keys(keys), device_values(values);
  job.keys = device_keys;
  job.values = device_values;
  job.value_bytes = std::is_void_v<Value> ? 0 : sizeof(Stored);
  const uint64_t waits = ocl.counters.downloads[OCL_CARGO_OTHER].count;

  ok(ocl_sort(&job));

  EXPECT_EQ(ocl.counters.downloads[OCL_CARGO_OTHER].count, waits);
  const auto sorted = device_keys.read<Key>(keys.size());
  const auto moved = device_values.read<Stored>(keys.size());
  for (size_t i = 0; i < keys.size(); i++) {
    ASSERT_EQ(memcmp(static_cast<const void *>(&sorted[i]),
                     static_cast<const void *>(&keys[order[i]]), sizeof(Key)),
              0)
        << i << " of " << keys.size();
    ASSERT_EQ(moved[i], values[job.value_bytes ? order[i] : i]) << i << " of " << keys.size();
  }
}

// Any bits at all, with repeats and the special values.
template <typename Key> std::vector<Key> random_keys(size_t count, unsigned seed) {
  using Limits = std::numeric_limits<Key>;
  const Key special[] = {Key(0),
                         Key(-0.0),
                         Limits::max(),
                         Limits::lowest(),
                         Limits::infinity(),
                         Key(-Limits::infinity()),
                         Limits::quiet_NaN(),
                         Key(-Limits::quiet_NaN())};
  std::mt19937_64 random(seed);
  std::vector<Key> keys(count);
  for (size_t i = 0; i < count; i++) {
    const uint64_t bits = random(), kind = random() % 8;
    memcpy(&keys[i], &bits, sizeof(Key));
    if (kind == 0) keys[i] = special[bits % std::size(special)];
    if (kind == 1) keys[i] = keys[bits % (i + 1)];
  }
  return keys;
}

template <typename Key, typename Value> void expect_sorts_random_keys(size_t count) {
  const auto keys = random_keys<Key>(count, unsigned(count));
  expect_order<Value>(keys, job_for<Key>(count), reference_order(keys));
}

// The sort knows nothing of the scalar type, so one precision tests it.
class Sort : public testing::Test {
  void SetUp() override {
    if (!ocl.settings.precision.is_double || ocl.settings.precision.is_complex) GTEST_SKIP();
  }

protected:
  // The most that a tile holds.
  const size_t tile = ocl.can.gpu_shaped ? 24 * size_t(ocl.can.group) : 1 << 15;
  const size_t some = is_simulated ? 70 : 3 * tile + 5;
};

TEST_F(Sort, TakesEveryKindOfKeyAndValue) {
  expect_sorts_random_keys<float, void>(some);
  expect_sorts_random_keys<int64_t, uint64_t>(some);
  if (is_simulated) return;
  expect_sorts_random_keys<int32_t, uint64_t>(some);
  expect_sorts_random_keys<uint64_t, uint32_t>(some);
  expect_sorts_random_keys<double, void>(some);
}

TEST_F(Sort, TakesLengthsRoundEveryEdge) {
  const size_t group = ocl.can.group;
  for (const size_t edge : {size_t(1), size_t(32), group, tile / 2, tile, 8 * tile}) {
    for (const size_t count : {edge - 1, edge, edge + 1})
      if (!is_simulated || count == 0 || count == tile + 1)
        expect_sorts_random_keys<uint32_t, uint32_t>(count);
  }
}

TEST_F(Sort, KeepsEqualKeysInOrderAndTakesSortedAndReversedOnes) {
  std::vector<uint32_t> rising(some);
  std::iota(rising.begin(), rising.end(), 0);
  for (const auto &keys : {std::vector<uint32_t>(some, 7), std::vector<uint32_t>(some, ~0U), rising,
                           std::vector<uint32_t>(rising.rbegin(), rising.rend())})
    expect_order<uint32_t>(keys, job_for<uint32_t>(some), reference_order(keys));
}

TEST_F(Sort, LooksOnlyAtTheChosenBits) {
  const auto keys = random_keys<uint64_t>(some, 1);
  for (const auto &[begin, end] : {std::pair(0, 0), {0, 1}, {5, 22}, {27, 36}, {63, 64}}) {
    std::vector<uint64_t> chosen = keys;
    for (uint64_t &key : chosen) key = key >> begin & ((uint64_t(1) << (end - begin)) - 1);
    ocl_sort_job job = job_for<uint64_t>(some);
    job.begin_bit = begin;
    job.end_bit = end;
    expect_order<uint32_t>(keys, job, reference_order(chosen));
  }
}

// So many that the groups of a GPU come in several waves.
TEST_F(Sort, TakesTwentyMillionKeys) {
  if (is_simulated || !ocl_is_gpu(&ocl.device)) GTEST_SKIP() << "too slow without a GPU";
  expect_sorts_random_keys<uint32_t, uint32_t>(20'000'003);
}

TEST_F(Sort, CompactionListsTheMarkedPlaces) {
  for (const size_t count : {size_t(0), size_t(1), 8 * size_t(ocl.can.group), some}) {
    std::vector<uint32_t> marks = random_keys<uint32_t>(count + 1, 2), expected;
    for (uint32_t &mark : marks) mark %= 2;
    for (uint32_t i = 0; i <= count; i++)
      if (marks[i] || i == count) expected.push_back(i);
    TestBuffer list;
    size_t kept = 0;
    ok(ocl_compact(TestBuffer(marks), count, list.out(), &kept));
    EXPECT_EQ(list.read<uint32_t>(kept + 1), expected);
  }
}

TEST(ReduceByKey, AddsEachKeysValuesInTheirOrder) {
  const size_t count = is_simulated ? 60 : 5000, leading = count / 3;
  std::vector<uint64_t> keys = random_keys<uint64_t>(count, 3);
  const Numbers values = random_numbers(count, 4);
  std::map<uint64_t, Number> by_key;
  for (size_t i = 0; i < count; i++) {
    Number &sum = by_key[keys[i] %= 37];
    sum += values[i];
    if (!ocl.settings.precision.is_double) sum = std::complex<float>(sum);
  }
  const TestBuffer device_keys(keys), head(pack({values.begin(), values.begin() + leading})),
      tail(pack({values.begin() + leading, values.end()}));
  TestBuffer order, starts;
  size_t runs = 0;
  ocl_span span;

  ok(ocl_sort_for_order(device_keys, 8, count, 6, order.out()));
  ok(ocl_find_runs({device_keys, {}, 8, count}, starts.out(), &runs));
  const TestVector sums((Numbers(runs)), 3);
  ok(ocl_device_open(sums, OCL_WRITE, &span));
  ok(ocl_sum_runs({starts, order}, 0, runs, {head, tail, leading}, false, span));
  ok(ocl_device_close(sums, OCL_WRITE));

  Numbers expected;
  for (const auto &[key, sum] : by_key) expected.push_back(sum);
  expect_close(sums.read(), expected, 0);
}

} // namespace
