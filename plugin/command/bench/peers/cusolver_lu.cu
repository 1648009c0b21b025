// Times NVIDIA's cuSOLVER on the LU of `petsc-opencl bench -cases dense`. Usage: cusolver_lu
// ORDER...
#include "check.cuh"

#include <cusolverDn.h>
#include <random>

static void time_lu(cusolverDnHandle_t handle, int n) {
  const size_t count = size_t(n) * n;
  std::mt19937_64 random(1);
  std::vector<double> values(count);
  for (double &value : values) value = double(random() >> 11) * 0x1p-53 - 0.5;
  double *given = on_device<double>(count), *factors = on_device<double>(count);
  int *pivots = on_device<int>(n + 1), room = 0;
  CHECK(cudaMemcpy(given, values.data(), count * sizeof(double), cudaMemcpyHostToDevice));
  CHECK(cusolverDnDgetrf_bufferSize(handle, n, n, factors, n, &room));
  double *scratch = on_device<double>(room);
  const double seconds = median_seconds(
      [&] { CHECK(cudaMemcpy(factors, given, count * sizeof(double), cudaMemcpyDeviceToDevice)); },
      [&] { CHECK(cusolverDnDgetrf(handle, n, n, factors, n, scratch, pivots, pivots + n)); });
  printf("dense LU, order %d | cuSOLVER %.1f us\n", n, 1e6 * seconds);
}

int main(int argc, char **argv) {
  cusolverDnHandle_t handle = nullptr;
  print_device();
  CHECK(cusolverDnCreate(&handle));
  for (int i = 1; i < argc; i++) time_lu(handle, atoi(argv[i]));
}
