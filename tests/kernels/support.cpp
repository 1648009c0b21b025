#include "tests/kernels/support.h"

extern "C" {
#include "kernels/runtime/choice.h"
}

#include <algorithm>

Numbers random_numbers(size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  Numbers values(count);
  for (Number &value : values)
    value = Number(uniform(random), ocl.settings.precision.is_complex ? uniform(random) : 0);
  return values;
}

std::vector<size_t> edge_lengths() {
  const size_t tile = size_t(ocl.can.tile_group) * ocl.can.tile_items;
  const size_t run = tile * ocl.can.tiles_per_group;
  std::vector<size_t> lengths = {0, 1, size_t(ocl.can.tile_group) + 1, tile - 1, tile, run + 1};
  if (!is_simulated) lengths.push_back(3 * run - 1);
  if (!is_simulated && ocl.can.gpu_shaped) lengths.push_back(run * ocl.can.reduction_groups + 1);
  return lengths;
}

void expect_close(const Numbers &found, const Numbers &expected, double tolerance) {
  const auto is_nan = [](Number x) { return std::isnan(x.real()) || std::isnan(x.imag()); };
  ASSERT_EQ(found.size(), expected.size());
  for (size_t i = 0; i < found.size(); i++) {
    if (found[i] == expected[i] || (is_nan(found[i]) && is_nan(expected[i]))) continue;
    ASSERT_LE(std::abs(found[i] - expected[i]), tolerance * (1 + std::abs(expected[i])))
        << "entry " << i << " of " << found.size() << ": " << found[i] << ", not " << expected[i];
  }
}

std::vector<char> pack(const Numbers &values) {
  std::vector<char> bytes(values.size() * ocl.scalar_bytes);
  for (size_t i = 0; i < values.size(); i++)
    ocl_scalar_store(ocl.settings.precision, bytes.data(), i, to_scalar(values[i]));
  return bytes;
}

TestVector::TestVector(const Numbers &values, size_t offset) : host_(pack(values)) {
  ocl_vector whole;
  host_.insert(host_.begin(), offset * ocl.scalar_bytes, char(0xff));
  ok(ocl_vector_wrap(host_.data(), offset + values.size(), OCL_HOLDS_VALUES, &whole));
  vector_ = ocl_vector_share(whole, offset, values.size());
  ocl_vector_release(&whole);
}

TestVector::~TestVector() {
  ocl_vector_release(&vector_);
}

Number TestVector::peek(size_t i) const {
  return to_number(ocl_scalar_load(ocl.settings.precision, host_.data(), vector_.offset + i));
}

Numbers TestVector::read() const {
  Numbers values(vector_.length);
  ok(ocl_host_update(vector_));
  for (size_t i = 0; i < values.size(); i++) values[i] = peek(i);
  return values;
}

// usage: kernel_tests [complex-]single|double gpu|cpu [portable|sub-groups] [simulated] [limited]
int main(int argc, char **argv) {
  testing::InitGoogleTest(&argc, argv);
  const auto given = [&](const std::string &word) {
    return std::any_of(argv + 1, argv + argc, [&](const std::string &argument) {
      return argument.find(word) != std::string::npos;
    });
  };
  ocl_settings settings{};
  settings.precision = {!given("single"), given("complex")};
  settings.shape = given("cpu") ? OCL_SHAPE_CPU : OCL_SHAPE_GPU;
  settings.portable = given("portable");
  settings.tries_sub_groups = given("sub-groups");
  is_simulated = given("simulated");
  if (given("limited")) faked_group_limit = MIXED_GROUP_LIMITS;
  settings.check = !is_simulated; // to Oclgrind, poison is an initial value

  static ocl_device_list list;
  ocl_choice choice;
  if (ocl_list_devices(&list) ||
      ocl_choose_device(&list, "", settings.precision.is_double, 0, &choice) ||
      ocl_open(&list.devices[choice.index], &settings)) {
    std::cerr << ocl_message() << "\n";
    return 1;
  }
  std::cout << "device: " << ocl.device.name << "\n";
  const int failed = RUN_ALL_TESTS();
  return ocl_close() != OCL_OK || failed;
}
