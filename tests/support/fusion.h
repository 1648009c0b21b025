#ifndef TESTS_SUPPORT_FUSION_H
#define TESTS_SUPPORT_FUSION_H

extern "C" {
#include "kernels/runtime/runtime.h"
}

#include <gtest/gtest.h>

// The mode of an open device, for as long as this lives.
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
