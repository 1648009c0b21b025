// The public calls for programs with their own kernels, and the sort.
#include "tests/plugin/support.h"

#include <algorithm>

namespace {

cl_command_queue the_queue() {
  cl_command_queue queue = nullptr;
  ok(PetscOpenCLGetQueue(nullptr, nullptr, &queue));
  return queue;
}

using OwnedBuffer = std::unique_ptr<std::remove_pointer_t<cl_mem>, decltype(&clReleaseMemObject)>;

template <typename T> OwnedBuffer buffer_of(std::vector<T> items, cl_context context = nullptr) {
  if (!context) ok(PetscOpenCLGetQueue(&context, nullptr, nullptr));
  return {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, items.size() * sizeof(T), items.data(),
                         nullptr),
          clReleaseMemObject};
}

template <typename T> std::vector<T> read(cl_mem buffer, size_t offset, size_t count) {
  std::vector<T> items(count);
  EXPECT_EQ(clEnqueueReadBuffer(the_queue(), buffer, CL_TRUE, offset * sizeof(T), count * sizeof(T),
                                items.data(), 0, nullptr, nullptr),
            CL_SUCCESS);
  return items;
}

void expect_lends_its_entries(Vec v) {
  const Scalars before = local_values(v);
  const PetscScalar two = 2;
  cl_mem buffer = nullptr;
  size_t offset = 0;
  norm_of(v, NORM_INFINITY);
  ok(VecOpenCLGetBuffer(v, PETSC_MEMORY_ACCESS_READ_WRITE, &buffer, &offset));
  EXPECT_TRUE(read<PetscScalar>(buffer, offset, before.size()) == before);
  EXPECT_EQ(clEnqueueFillBuffer(the_queue(), buffer, &two, sizeof two, offset * sizeof two,
                                before.size() * sizeof two, 0, nullptr, nullptr),
            CL_SUCCESS);
  ok(VecOpenCLRestoreBuffer(v, &buffer));
  EXPECT_EQ(buffer, nullptr);
  EXPECT_EQ(norm_of(v, NORM_INFINITY), 2);
  EXPECT_TRUE(local_values(v) == Scalars(before.size(), two));
}

TEST(UserKernels, ReachTheEntriesOfAnyVector) {
  for (VecType type : {VECOPENCL, VECSTANDARD}) expect_lends_its_entries(random_vec(type, 50, 1));
  const OwnedVec whole = random_vec(VECOPENCL, 50, 1);
  OwnedIS middle;
  Vec part = nullptr;
  PetscInt first = 0;
  ok(VecGetOwnershipRange(whole, &first, nullptr));
  ok(ISCreateStride(PETSC_COMM_WORLD, 4, first + 3, 1, middle.out()));
  ok(VecGetSubVector(whole, middle, &part));
  expect_lends_its_entries(part);
  ok(VecRestoreSubVector(whole, middle, &part));
  EXPECT_EQ(local_values(whole)[3], PetscScalar(2));
  EXPECT_EQ(local_values(whole)[2], random_scalar(1, first + 2));
}

TEST(UserKernels, MayReadAVectorTwiceButNotWriteItMeanwhile) {
  const OwnedVec v = random_vec(VECOPENCL, 20, 1);
  cl_mem buffer = nullptr;
  size_t offset = 0;
  const auto get = [&](PetscMemoryAccessMode mode) {
    return error_of([&] { return VecOpenCLGetBuffer(v, mode, &buffer, &offset); });
  };
  const auto restore = [&] { return error_of([&] { return VecOpenCLRestoreBuffer(v, &buffer); }); };
  EXPECT_EQ(get(PETSC_MEMORY_ACCESS_READ) + get(PETSC_MEMORY_ACCESS_READ), "");
  EXPECT_NE(get(PETSC_MEMORY_ACCESS_WRITE).find("in use"), std::string::npos);
  EXPECT_EQ(restore() + restore(), "");
  EXPECT_NE(restore().find("has been restored"), std::string::npos);
}

TEST(UserKernels, GiveCooValuesToOurTypesAndToStockOnes) {
  for (MatType type : {MATAIJOPENCL, MATAIJ}) {
    std::vector<PetscInt> rows = {0, 7, 0}, columns = {1, 2, 1};
    const OwnedBuffer values = buffer_of(Scalars{1, 2, 4});
    const OwnedMat A = random_mat(type, 8, 8, 1);
    const OwnedVec v = product_of(A);
    PetscReal norm = 0;
    ok(VecSetPreallocationCOO(v, 3, rows.data()));
    ok(MatSetPreallocationCOO(A, 3, rows.data(), columns.data()));
    for (const InsertMode mode : {INSERT_VALUES, ADD_VALUES}) {
      ok(MatOpenCLSetValuesCOO(A, values.get(), mode));
      ok(VecOpenCLSetValuesCOO(v, values.get(), mode));
    }
    ok(MatNorm(A, NORM_INFINITY, &norm));
    EXPECT_EQ(norm, 10 * ranks());
    EXPECT_EQ(norm_of(v, NORM_1), 14 * ranks());
  }
}

TEST(PublicSort, SortsHostArraysAndBuffers) {
  const std::vector<int32_t> keys = {5, -3, 5, 0, -3};
  std::vector<int32_t> sorted = keys;
  std::vector<double> values = {0, 1, 2, 3, 4};
  const OwnedBuffer device_keys = buffer_of(keys), device_values = buffer_of(values);

  ok(PetscOpenCLSort(5, PETSC_OPENCL_KEY_INT32, sorted.data(), 8, values.data(), 0, PETSC_DEFAULT));
  ok(PetscOpenCLSortBuffers(5, PETSC_OPENCL_KEY_INT32, device_keys.get(), 8, device_values.get(), 0,
                            32));
  ok(PetscOpenCLSort(0, PETSC_OPENCL_KEY_DOUBLE, nullptr, 0, nullptr, 0, PETSC_DEFAULT));

  EXPECT_EQ(sorted, (std::vector<int32_t>{-3, -3, 0, 5, 5}));
  EXPECT_EQ(values, (std::vector<double>{1, 4, 3, 0, 2}));
  EXPECT_EQ(read<int32_t>(device_keys.get(), 0, 5), sorted);
  EXPECT_EQ(read<double>(device_values.get(), 0, 5), values);
}

TEST(PublicSort, NamesWhatIsWrongWithItsArguments) {
  const OwnedBuffer keys = buffer_of(std::vector<uint32_t>(4));
  cl_context other = clCreateContext(nullptr, 1, &ocl.device.id, nullptr, nullptr, nullptr);
  const OwnedBuffer foreign = buffer_of(std::vector<uint32_t>(4), other);
  const auto expect_error = [](const char *cause, PetscCount count, cl_mem buffer,
                               size_t value_bytes, int end_bit) {
    const std::string error = error_of([&] {
      return PetscOpenCLSortBuffers(count, PETSC_OPENCL_KEY_UINT32, buffer, value_bytes, nullptr, 0,
                                    end_bit);
    });
    EXPECT_NE(error.find(cause), std::string::npos) << error;
  };
  expect_error("not -1", -1, keys.get(), 0, 32);
  expect_error("has 16 bytes, where 20", 5, keys.get(), 0, 32);
  expect_error("another context", 4, foreign.get(), 0, 32);
  expect_error("not 3", 4, keys.get(), 3, 32);
  expect_error("values is null", 4, keys.get(), 4, 32);
  expect_error("up to 33", 4, keys.get(), 0, 33);
  EXPECT_EQ(clReleaseContext(other), CL_SUCCESS);
}

} // namespace
