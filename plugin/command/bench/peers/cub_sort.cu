// Times NVIDIA's CUB on the sorts of `petsc-opencl bench -cases sort`. Usage: cub_sort [KEYS]
#include "check.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <random>

// The double buffer is CUB's fastest form.
template <typename Key> static void time_sort(const char *name, int count, bool has_values) {
  std::mt19937_64 random(1);
  std::vector<Key> given(count);
  for (Key &key : given) key = Key(random());
  cub::DoubleBuffer<Key> keys(on_device<Key>(count), on_device<Key>(count));
  cub::DoubleBuffer<unsigned> values(on_device<unsigned>(count), on_device<unsigned>(count));
  size_t bytes = 0;
  const auto sort = [&](void *scratch) {
    CHECK(has_values ? cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count)
                     : cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, count));
  };
  sort(nullptr);
  void *scratch = on_device<char>(bytes);
  const auto refill = [&] {
    CHECK(cudaMemcpy(keys.Current(), given.data(), count * sizeof(Key), cudaMemcpyHostToDevice));
  };
  printf("%-24s %d keys | CUB %.1f us\n", name, count,
         1e6 * median_seconds(refill, [&] { sort(scratch); }));
}

int main(int argc, char **argv) {
  const int count = argc > 1 ? atoi(argv[1]) : 1 << 26;
  print_device();
  time_sort<uint32_t>("sort, 32-bit keys", count, false);
  time_sort<uint32_t>("sort, 32 + 32 bits", count, true);
  time_sort<uint64_t>("sort, 64 + 32 bits", count, true);
}
