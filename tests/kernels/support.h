// The kernels' tests run once for each precision and shape, which main() takes as arguments.
#ifndef TESTS_KERNELS_SUPPORT_H
#define TESTS_KERNELS_SUPPORT_H

extern "C" {
#include "kernels/runtime/launch.h"
#include "kernels/runtime/runtime.h"
#include "kernels/runtime/transfer.h"
}

#include <complex>
#include <gtest/gtest.h>
#include <random>
#include <vector>

using Number = std::complex<double>;
using Numbers = std::vector<Number>;
using Wide = std::vector<cl_long>;

// Under Oclgrind, large cases are left out. See also simulation.cpp.
extern bool is_simulated;

// What the driver allows a work-group of each kernel that is built from now on, or 0 for its own
// limits. See group_limit.cpp.
extern size_t faked_group_limit;
constexpr size_t MIXED_GROUP_LIMITS = SIZE_MAX;

inline void ok(ocl_status status) {
  if (status != OCL_OK) throw std::runtime_error(ocl_message());
}

inline double epsilon() {
  return ocl.settings.precision.is_double ? 0x1p-52 : 0x1p-23;
}

inline ocl_scalar to_scalar(Number x) {
  return {x.real(), x.imag()};
}

inline Number to_number(ocl_scalar x) {
  return {x.re, x.im};
}

// Values that the device's precision holds exactly.
Numbers random_numbers(size_t count, unsigned seed);

// On either side of every edge of a tile, of a group's run, and of the most groups.
std::vector<size_t> edge_lengths();

// A NaN must be met by a NaN.
void expect_close(const Numbers &found, const Numbers &expected, double tolerance);

std::vector<char> pack(const Numbers &values);

template <typename T> std::vector<T> read_buffer(ocl_buffer buffer, size_t count) {
  std::vector<T> items(count);
  ok(ocl_download(OCL_CARGO_OTHER, items.data(), buffer, 0, count * sizeof(T)));
  return items;
}

inline Numbers read_numbers(ocl_buffer buffer, size_t count) {
  const auto bytes = read_buffer<char>(buffer, count * ocl.scalar_bytes);
  Numbers numbers(count);
  for (size_t i = 0; i < count; i++)
    numbers[i] = to_number(ocl_scalar_load(ocl.settings.precision, bytes.data(), i));
  return numbers;
}

// For as long as this lives, kernels may wait between groups, or may not. A CPU runs the groups of
// such a kernel one after the other, which only the sparse solves allow.
class Patience {
public:
  explicit Patience(unsigned looks) {
    ocl.can.patience = looks;
  }
  Patience(const Patience &) = delete;
  Patience &operator=(const Patience &) = delete;
  ~Patience() {
    ocl.can.patience = before_;
  }

private:
  unsigned before_ = ocl.can.patience;
};

class TestBuffer {
public:
  TestBuffer() = default;
  template <typename T> explicit TestBuffer(const std::vector<T> &items) {
    ok(ocl_upload_new(OCL_CARGO_OTHER, &buffer_, items.data(), items.size() * sizeof(T)));
  }
  TestBuffer(const TestBuffer &) = delete;
  TestBuffer &operator=(const TestBuffer &) = delete;
  ~TestBuffer() {
    ocl_buffer_release(&buffer_);
  }
  operator ocl_buffer() const {
    return buffer_;
  }
  ocl_buffer *out() {
    return &buffer_;
  }
  template <typename T> std::vector<T> read(size_t count) const {
    return read_buffer<T>(buffer_, count);
  }

private:
  ocl_buffer buffer_{};
};

// A vector with host memory of its own, at an offset into its array.
class TestVector {
public:
  explicit TestVector(const Numbers &values, size_t offset = 0);
  TestVector(const TestVector &) = delete;
  TestVector &operator=(const TestVector &) = delete;
  ~TestVector();
  operator ocl_vector() const {
    return vector_;
  }
  Numbers read() const;
  // What the host memory holds, valid or not.
  Number peek(size_t i) const;

private:
  std::vector<char> host_;
  ocl_vector vector_{};
};

#endif
