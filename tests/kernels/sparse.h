// Sparse matrices on the host and on the device.
#ifndef TESTS_KERNELS_SPARSE_H
#define TESTS_KERNELS_SPARSE_H

#include "tests/kernels/support.h"

extern "C" {
#include "kernels/sparse/csr.h"
}

#include <map>

using Rows = std::vector<std::map<size_t, Number>>;

class Csr {
public:
  Csr() = default;
  explicit Csr(const Rows &rows) : Csr(rows, rows.size()) {}
  Csr(const Rows &rows, size_t columns, bool is_reversed = false) {
    std::vector<cl_int> start = {0}, column;
    Numbers values;
    for (const auto &row : rows) {
      for (const auto &[j, value] : row) column.push_back(cl_int(j)), values.push_back(value);
      if (is_reversed) std::reverse(column.begin() + start.back(), column.end());
      if (is_reversed) std::reverse(values.begin() + start.back(), values.end());
      start.push_back(cl_int(column.size()));
    }
    const ocl_host_pattern pattern = {rows.size(), columns,      column.size(),
                                      4,           start.data(), column.data()};
    ok(ocl_csr_upload_pattern(&csr, &pattern));
    ok(ocl_csr_upload_values(&csr, pack(values).data()));
  }
  Csr(const Csr &) = delete;
  Csr &operator=(const Csr &) = delete;
  ~Csr() {
    ocl_csr_release(&csr);
  }

  // The rows must be sorted.
  Rows read() const {
    const auto start = read_buffer<cl_uint>(csr.row_start, csr.rows + 1);
    const auto column = read_buffer<cl_uint>(csr.column, csr.entries);
    const Numbers values = read_numbers(csr.value, csr.entries);
    Rows rows(csr.rows);
    EXPECT_EQ(start.back(), csr.entries);
    for (size_t i = 0; i < csr.rows; i++)
      for (size_t k = start[i]; k < start[i + 1]; k++) {
        EXPECT_TRUE(k == start[i] || column[k] > column[k - 1]);
        rows[i][column[k]] = values[k];
      }
    return rows;
  }

  ocl_csr csr{};
};

inline Rows operator*(const Rows &a, const Rows &b) {
  Rows c(a.size());
  for (size_t i = 0; i < a.size(); i++)
    for (const auto &[k, left] : a[i])
      for (const auto &[j, right] : b[k]) c[i][j] += left * right;
  return c;
}

// In pattern, and in values within an absolute tolerance.
inline void expect_same_rows(const Rows &found, const Rows &expected, double tolerance) {
  ASSERT_EQ(found.size(), expected.size());
  for (size_t i = 0; i < found.size(); i++) {
    ASSERT_EQ(found[i].size(), expected[i].size()) << "row " << i;
    for (const auto &[j, value] : expected[i])
      ASSERT_LE(std::abs(found[i].at(j) - value), tolerance) << i << ", " << j;
  }
}

#endif
