#ifndef TESTS_SUPPORT_FUSION_H
#define TESTS_SUPPORT_FUSION_H

extern "C" {
#include "kernels/runtime/runtime.h"
}

#include <gtest/gtest.h>

// Gives an open device this mode of fusion, for as long as the object lives.
class ScopedFusion {
public:
  explicit ScopedFusion(ocl_fusion mode) {
    change_to(mode);
  }
  ScopedFusion(const ScopedFusion &) = delete;
  ScopedFusion &operator=(const ScopedFusion &) = delete;
  ~ScopedFusion() {
    change_to(before_);
  }

private:
  static void change_to(ocl_fusion mode) {
    EXPECT_EQ(ocl_settle(), OCL_OK);
    ocl.settings.fusion = mode;
  }

  ocl_fusion before_ = ocl.settings.fusion;
};

#endif
