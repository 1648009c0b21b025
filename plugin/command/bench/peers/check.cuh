// What the programs that time NVIDIA's libraries share.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <vector>

#define CHECK(call)                                                                                \
  do {                                                                                             \
    if (const int code = int(call)) {                                                              \
      fprintf(stderr, "%s failed with code %d\n", #call, code);                                    \
      exit(1);                                                                                     \
    }                                                                                              \
  } while (0)

template <typename T> T *on_device(size_t count) {
  T *array = nullptr;
  CHECK(cudaMalloc(&array, count * sizeof(T)));
  return array;
}

inline void print_device() {
  cudaDeviceProp properties;
  CHECK(cudaGetDeviceProperties(&properties, 0));
  printf("CUDA device: %s\n", properties.name);
}

// Returns the median of 7 samples after a warm-up. Each lasts from an idle device until it is idle
// again.
template <typename Prepare, typename Work> double median_seconds(Prepare prepare, Work work) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> samples;
  for (int i = 0; i < 8; i++) {
    prepare();
    CHECK(cudaDeviceSynchronize());
    const auto start = Clock::now();
    work();
    CHECK(cudaDeviceSynchronize());
    if (i > 0) samples.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}
