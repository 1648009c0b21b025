// The exit status of a test program, by which CTest tells a skipped suite from a failed one.
#ifndef TESTS_SUPPORT_EXIT_STATUS_H
#define TESTS_SUPPORT_EXIT_STATUS_H

#include <gtest/gtest.h>

// tests/CMakeLists.txt has this number too.
constexpr int all_tests_skipped = 77;

// Runs the tests. One that is skipped never hides another that failed.
inline int exit_status_of_tests() {
  if (RUN_ALL_TESTS() != 0) return 1;
  const testing::UnitTest &tests = *testing::UnitTest::GetInstance();
  return tests.skipped_test_count() > 0 && tests.successful_test_count() == 0 ? all_tests_skipped
                                                                              : 0;
}

#endif
