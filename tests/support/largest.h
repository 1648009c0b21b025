#ifndef TESTS_SUPPORT_LARGEST_H
#define TESTS_SUPPORT_LARGEST_H

#include <cmath>

// Unlike std::max(), this never loses a NaN, which is what a stale copy holds.
template <typename Real> void keep_largest(Real &largest, Real candidate) {
  if (std::isnan(candidate) || candidate > largest) largest = candidate;
}

#endif
