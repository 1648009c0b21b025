// The forms of the triangular solve: each beside plain substitution, and all with the same bits.
#include "tests/kernels/sparse.h"
#include "tests/support/files.h"

extern "C" {
#include "kernels/factor/atomic_waits.h"
#include "kernels/factor/tile_choice.h"
#include "kernels/factor/triangle.h"
#include "kernels/runtime/alarm.h"
#include "kernels/sparse/transpose.h"
}

#include <numeric>
#include <optional>

namespace {

// Gives a pattern values that are small enough for substitution to stay bounded.
Rows with_values(Rows rows) {
  const Numbers pool = random_numbers(1009, 3);
  size_t next = 0;
  for (size_t i = 0; i < rows.size(); i++) {
    rows[i][i] = 1;
    const double scale = std::exp2(-std::ceil(std::log2(double(rows[i].size()))));
    for (auto &[j, value] : rows[i]) value = scale * pool[next++ % pool.size()];
  }
  return rows;
}

// Five points, on `copies` square grids that are not linked.
Rows five_points(size_t width, size_t copies = 1) {
  Rows rows(width * width * copies);
  for (size_t i = 0; i < rows.size(); i++) {
    if (i % width) rows[i][i - 1] = rows[i - 1][i] = 1;
    if (i / width % width) rows[i][i - width] = rows[i - width][i] = 1;
  }
  return with_values(rows);
}

Rows seven_points(size_t width) {
  Rows rows(width * width * width);
  for (size_t i = 0; i < rows.size(); i++)
    for (const size_t stride : {size_t{1}, width, width * width})
      if (i / stride % width) rows[i][i - stride] = rows[i - stride][i] = 1;
  return with_values(rows);
}

// Not symmetric. A row has up to `links` entries, at most `reach` away from the diagonal.
Rows scattered(size_t n, size_t links, size_t reach) {
  std::mt19937 random(1);
  Rows rows(n);
  for (size_t i = 0; i < n; i++)
    for (size_t left = random() % (links + 1); left > 0; left--)
      if (const size_t j = i + random() % (2 * reach + 1) - reach; j < n) rows[i][j] = 1;
  return with_values(rows);
}

Rows chain(size_t n) {
  Rows rows(n);
  for (size_t i = 1; i < n; i++) rows[i][i - 1] = rows[i - 1][i] = 1;
  return with_values(rows);
}

// The optional parts of a sweep, which are all there or all absent.
struct Extras {
  Numbers old, scale;
  std::vector<cl_uint> b_order, x_order;
  static constexpr double keep = -0.25;

  Extras() = default;
  explicit Extras(size_t n)
      : old(random_numbers(n, 4)), scale(random_numbers(n, 5)), b_order(n), x_order(n) {
    std::iota(b_order.rbegin(), b_order.rend(), 0);
    for (size_t i = 0; i < n; i++) x_order[i] = cl_uint((i + 2) % n);
  }
};

Numbers substitute(const Rows &rows, ocl_part part, const Numbers &b, const Extras &extras) {
  const size_t n = rows.size();
  const bool is_plain = extras.old.empty();
  Numbers solved(n), x(n);
  for (size_t step = 0; step < n; step++) {
    const size_t i = part == OCL_LOWER ? step : n - 1 - step;
    Number sum = b[is_plain ? i : extras.b_order[i]];
    for (const auto &[j, value] : rows[i])
      if (part == OCL_LOWER ? j < i : j > i) sum -= value * solved[j];
    solved[i] = is_plain ? sum : Extras::keep * extras.old[i] + extras.scale[i] * sum;
    x[is_plain ? i : extras.x_order[i]] = solved[i];
  }
  return x;
}

class Triangle {
public:
  // With no shape, it takes the one that the model chooses.
  Triangle(const Rows &rows, ocl_part part, std::optional<ocl_tile_shape> shape) : A(rows) {
    const ocl_blocks points{};
    Csr transpose;
    TestBuffer source;
    ocl_split transposed{};
    ocl_levels levels{};
    ok(ocl_split_create(&A.csr, &points, &split));
    ok(ocl_transpose_pattern(&A.csr, &transpose.csr, source.out()));
    ok(ocl_split_create(&transpose.csr, &points, &transposed));
    ok(ocl_levels_find(&split, &transposed, part, &levels));
    if (!shape) ok(ocl_tile_shape_choose(&split, part, &levels, &shape.emplace()));
    ok(ocl_triangle_create(&split, part, &levels, *shape, &triangle));
    ok(ocl_triangle_set_values(&triangle, A.csr.value));
    ocl_levels_release(&levels);
    ocl_split_release(&transposed);
  }
  Triangle(const Triangle &) = delete;
  Triangle &operator=(const Triangle &) = delete;
  ~Triangle() {
    ocl_triangle_release(&triangle);
    ocl_split_release(&split);
  }

  // A plain sweep works in place. The vectors begin at an offset.
  Numbers solve(Numbers b, const Extras &extras = {}) {
    const size_t n = b.size();
    b.insert(b.begin(), 0);
    const TestBuffer given(pack(b)), other(pack(b)), old(pack(extras.old)),
        scale(pack(extras.scale)), b_order(extras.b_order), x_order(extras.x_order);
    ocl_sweep sweep = {{given, 1}, {}, {given, 1}, 0, {}, {}, {}};
    if (!extras.old.empty())
      sweep = {{given, 1}, {old, 0}, {other, 1}, Extras::keep, scale, b_order, x_order};
    const uint64_t before = ocl.counters.launches;
    ok(ocl_triangle_solve(&triangle, &sweep));
    launches = ocl.counters.launches - before;
    Numbers x = read_numbers(sweep.x.buffer, n + 1);
    x.erase(x.begin());
    return x;
  }

  ocl_triangle triangle{};
  uint64_t launches = 0; // of the latest solve

private:
  Csr A;
  ocl_split split{};
};

constexpr ocl_tile_shape no_tiles{};

class TiledSolve : public testing::Test {
  void SetUp() override {
    if (!ocl.can.gpu_shaped) GTEST_SKIP();
  }
  Patience portable{0};
};

void expect_same_in_tiles(const Rows &rows, ocl_part part,
                          const std::vector<ocl_tile_shape> &shapes) {
  const Numbers b = random_numbers(rows.size(), 2);
  const Extras extras = part == OCL_UPPER ? Extras(rows.size()) : Extras();
  const Numbers by_levels = Triangle(rows, part, no_tiles).solve(b, extras);
  expect_close(by_levels, substitute(rows, part, b, extras), 100 * epsilon());
  for (const ocl_tile_shape shape : shapes)
    EXPECT_TRUE(pack(Triangle(rows, part, shape).solve(b, extras)) == pack(by_levels))
        << "chunks of " << shape.chunk_rows << ", bands of " << shape.band_levels;
}

// One tile is many batches, which end where a grid's rows or a scattered matrix's entries fill
// them.
TEST_F(TiledSolve, GivesTheBitsOfLevelSchedulingInAnyShape) {
  if (is_simulated) {
    expect_same_in_tiles(five_points(9), OCL_UPPER, {{45, 11, 0}});
    expect_same_in_tiles(scattered(40, 30, 20), OCL_LOWER, {{30, 100, 6}});
    return;
  }
  for (const Rows &rows :
       {five_points(70), seven_points(17), scattered(6000, 40, 900), scattered(3000, 3, 3000),
        scattered(700, 500, 700), chain(300), scattered(5, 0, 1)})
    for (const ocl_part part : {OCL_LOWER, OCL_UPPER})
      expect_same_in_tiles(rows, part, {{rows.size(), 1000, 0}, {1500, 16, 5}, {97, 3, 0}});
}

TEST_F(TiledSolve, PassesOnInfinitiesAndNaNsAsLevelSchedulingDoes) {
  if (is_simulated) GTEST_SKIP();
  const Rows rows = scattered(2000, 6, 200);
  Triangle by_levels(rows, OCL_LOWER, no_tiles), by_tiles(rows, OCL_LOWER, {{500, 4, 0}});
  for (const double odd : {double(INFINITY), -std::nan("0xfffffffffffff")}) {
    Numbers b = random_numbers(rows.size(), 2);
    for (size_t i = 0; i < b.size(); i += 101) b[i] = odd;
    expect_close(by_tiles.solve(b), by_levels.solve(b), 0);
  }
}

// A chunk is 8 of the 32 lines, so the last one starts in the fourth band and in the seventh stage.
TEST_F(TiledSolve, TakesALaunchAStageAndSolvesUnlinkedPartsSideBySide) {
  if (is_simulated) GTEST_SKIP();
  for (const size_t copies : {1, 5}) {
    const Rows rows = five_points(32, copies);
    Triangle tiled(rows, OCL_LOWER, {{256, 8, 0}});
    tiled.solve(Numbers(rows.size(), 1));
    EXPECT_EQ(tiled.launches, 2 + 8 + 3); // two for the vectors, 8 bands, and 3 chunks that lag
  }
}

// A chunk is 4 of the 12 planes, and a ribbon must be 4 of each plane's lines.
TEST_F(TiledSolve, FindsTheLinesOfAGridFromItsMatrix) {
  if (is_simulated) GTEST_SKIP();
  const Rows rows = seven_points(12);
  for (const ocl_part part : {OCL_LOWER, OCL_UPPER})
    EXPECT_EQ(Triangle(rows, part, {{rows.size() / 3, 1000, 4}}).triangle.tiles.count, 3 * 3);
}

TEST_F(TiledSolve, IsChosenForManyLevelsAndNotForFew) {
  if (is_simulated) GTEST_SKIP();
  const Rows deep = five_points(200), shallow = five_points(2, 2000);
  Triangle tiled(deep, OCL_LOWER, std::nullopt);
  const Numbers b = random_numbers(deep.size(), 2);
  expect_close(tiled.solve(b), substitute(deep, OCL_LOWER, b, {}), 100 * epsilon());
  EXPECT_GT(tiled.triangle.tiles.count, 0);
  EXPECT_LT(tiled.launches, tiled.triangle.level_count / 8);
  EXPECT_EQ(Triangle(shallow, OCL_LOWER, std::nullopt).triangle.tiles.count, 0);
}

class WaitingSolve : public testing::Test {
  void SetUp() override {
    const bool can_wait = ocl.can.patience || !ocl_is_gpu(&ocl.device) || is_simulated;
    if (!ocl.can.gpu_shaped || !can_wait) GTEST_SKIP();
  }
};

TEST_F(WaitingSolve, GivesThePortableFormsBitsInOneLaunchAndTakesAnyNaN) {
  for (const Rows &rows : {is_simulated ? scattered(12, 24, 12) : scattered(9000, 24, 9000),
                           chain(2), chain(is_simulated ? 3 : 900)}) {
    for (const ocl_part part : {OCL_LOWER, OCL_UPPER}) {
      Triangle triangle(rows, part, no_tiles);
      const Extras extras = part == OCL_UPPER ? Extras(rows.size()) : Extras();
      for (const double first : {1.0, double(INFINITY), -std::nan("0xfffffffffffff")}) {
        Numbers b = random_numbers(rows.size(), 2), found[2];
        b[0] = first;
        for (const unsigned looks : {0U, 1U << 23}) {
          const Patience patience(looks);
          found[looks > 0] = triangle.solve(b, extras);
          EXPECT_TRUE(!looks || triangle.launches <= 2); // with the fill
        }
        expect_close(found[1], found[0], 0);
      }
    }
  }
}

TEST_F(WaitingSolve, GivesThoseBitsForAllStagesOfTilesInOneLaunch) {
  const ocl_tile_shape shapes[] = {{100000, 1000, 0}, {1500, 16, 5}, {97, 3, 0}};
  for (const Rows &rows :
       {five_points(is_simulated ? 11 : 150), scattered(is_simulated ? 9 : 6000, 40, 900)}) {
    const Extras extras(rows.size());
    Numbers b = random_numbers(rows.size(), 2);
    b[1] = -std::nan("0xfffffffffffff"); // whose bits mark a result that is not yet written
    for (const ocl_tile_shape shape : shapes) {
      Numbers found[2];
      for (const unsigned looks : {0U, 1U << 23}) {
        const Patience patience(looks);
        Triangle tiled(rows, OCL_UPPER, shape);
        found[looks > 0] = tiled.solve(b, extras);
        EXPECT_TRUE(!looks || tiled.launches == 3); // with two for the vectors
      }
      expect_close(found[1], found[0], 0);
    }
  }
}

TEST_F(WaitingSolve, AWaitThatExpiresIsAnErrorThatNamesTheOption) {
  const Patience patience(1000);
  Triangle lower(chain(4), OCL_LOWER, no_tiles);
  const cl_uint last_place = 3 * 32; // which the second row then waits for
  ok(ocl_upload(OCL_CARGO_OTHER, lower.triangle.entries.input, 0, &last_place, sizeof last_place));
  EXPECT_THROW(lower.solve(Numbers(4, 1)), std::runtime_error);
  EXPECT_NE(std::string(ocl_message()).find("-opencl_portable"), std::string::npos);
  ocl_alarm_close();
}

// AMD's form. A CPU's driver, whose compiler is Clang too, can show its arithmetic and its alarm,
// but not its waiting.
class AtomicWaits : public testing::Test {
  void SetUp() override {
    const bool is_cpu = !ocl_is_gpu(&ocl.device);
    if (!ocl.can.gpu_shaped || is_simulated || !(is_cpu || ocl.can.offers_atomic_waits))
      GTEST_SKIP();
  }
  void TearDown() override {
    ocl.can = can;
    ocl.device = device;
    ocl.settings = settings;
  }
  ocl_capabilities can = ocl.can;
  ocl_device device = ocl.device;
  ocl_settings settings = ocl.settings;
};

TEST_F(AtomicWaits, GiveThePortableFormsBitsInOneLaunch) {
  const Rows rows = scattered(5000, 24, 5000);
  const Numbers b = random_numbers(rows.size(), 2);
  const Extras extras(rows.size());
  const Numbers by_levels = Triangle(rows, OCL_UPPER, no_tiles).solve(b, extras);
  ocl.can.atomic_waits = true;
  Triangle waiting(rows, OCL_UPPER, no_tiles);
  EXPECT_TRUE(pack(waiting.solve(b, extras)) == pack(by_levels));
  EXPECT_LE(waiting.launches, 2); // with the fill
}

TEST_F(AtomicWaits, RaiseAnAlarmThatAnotherSolveCannotLower) {
  ocl.can.atomic_waits = true;
  {
    Triangle stuck(chain(4), OCL_LOWER, no_tiles), sound(chain(4), OCL_LOWER, no_tiles);
    const cl_uint last_place = 3 * 64; // which the second row then waits for
    ok(ocl_upload(OCL_CARGO_OTHER, stuck.triangle.entries.input, 0, &last_place,
                  sizeof last_place));
    const TestBuffer x(pack(Numbers(4, 1)));
    const ocl_sweep in_place = {{x, 0}, {}, {x, 0}, 0, {}, {}, {}};
    ok(ocl_triangle_solve(&stuck.triangle, &in_place));
    ok(ocl_triangle_solve(&sound.triangle, &in_place));
    EXPECT_EQ(ocl_finish(), OCL_ERROR_DRIVER);
    EXPECT_NE(std::string(ocl_message()).find("-opencl_portable"), std::string::npos);
  }
  ocl_alarm_close();
}

TEST_F(AtomicWaits, AreOffUntilTheyHavePassedOnTheSameDriver) {
  const ScratchDirectory cache;
  const std::string &directory = cache.path();
  const auto are_allowed = [](bool portable) {
    ocl.can = ocl_capabilities_of(&ocl.device, ocl.settings.precision, OCL_SHAPE_GPU, portable);
    ocl_atomic_waits_allow();
    return ocl.can.atomic_waits;
  };
  ocl.settings.cache_directory = directory.c_str();
  ocl.device.vendor = OCL_VENDOR_AMD;
  strcpy(ocl.device.name, "gfx90a");
  EXPECT_FALSE(are_allowed(false));
  ocl_atomic_waits_record(directory.c_str(), true);
  EXPECT_TRUE(are_allowed(false));
  EXPECT_FALSE(are_allowed(true));
  ocl.device.driver[0]++;
  EXPECT_FALSE(are_allowed(false));
  ocl.device.driver[0]--;
  ocl_atomic_waits_record(directory.c_str(), false);
  EXPECT_FALSE(are_allowed(false));
}

} // namespace
