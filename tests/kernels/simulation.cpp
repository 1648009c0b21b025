// Oclgrind 21.10 keeps a shadow of each buffer that says which bytes have been written. A write by
// the host replaces that shadow with one of its own size, and a new buffer inherits the shadow of a
// released one. So the linker sends these calls here, where a partial write becomes a kernel and no
// buffer is used twice. Its race detector visits every byte of every buffer at each launch, so
// pinned memory, which no kernel sees, is kept from it.
#include "tests/kernels/support.h"
#include "tests/support/files.h"

extern "C" {
#include "kernels/runtime/pinned.h"
}

#include <list>
#include <regex>
#include <set>

bool is_simulated = false;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
extern "C" {
decltype(clEnqueueWriteBuffer) __real_clEnqueueWriteBuffer;
decltype(clEnqueueReadBuffer) __real_clEnqueueReadBuffer;
decltype(clEnqueueFillBuffer) __real_clEnqueueFillBuffer;
decltype(clEnqueueCopyBuffer) __real_clEnqueueCopyBuffer;
decltype(clReleaseMemObject) __real_clReleaseMemObject;
decltype(clEnqueueUnmapMemObject) __real_clEnqueueUnmapMemObject;
decltype(ocl_pinned_create) __real_ocl_pinned_create;
decltype(ocl_buffer_release) __real_ocl_buffer_release;
decltype(ocl_kernel_build) __real_ocl_kernel_build;
}

static std::vector<cl_mem> released;

static bool is_whole(cl_mem buffer, size_t bytes) {
  size_t size = 0;
  return !clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr) && bytes == size;
}

static cl_int copy_by_kernel(cl_mem from, cl_mem to, size_t offset, size_t bytes, cl_event *event) {
  static const ocl_kernel copy = {
      "kernel void copy(global const uint *from, global uint *to, ulong at, ulong count) {"
      "  for (ulong i = 0; i < count; i++) to[at + i] = from[i];"
      "}",
      "copy", nullptr, 1};
  const cl_ulong at = offset / sizeof(cl_uint), count = bytes / sizeof(cl_uint);
  const size_t one = 1;
  const ocl_built_kernel *built = nullptr;
  ok(__real_ocl_kernel_build(&copy, one, &built));
  cl_kernel kernel = built->handle;
  if (clSetKernelArg(kernel, 0, sizeof(cl_mem), &from) ||
      clSetKernelArg(kernel, 1, sizeof(cl_mem), &to) || clSetKernelArg(kernel, 2, sizeof at, &at) ||
      clSetKernelArg(kernel, 3, sizeof count, &count))
    return CL_INVALID_KERNEL_ARGS;
  return clEnqueueNDRangeKernel(ocl.queue, kernel, 1, nullptr, &one, &one, 0, nullptr, event);
}

extern "C" {

cl_int __wrap_clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool waits, size_t offset,
                                   size_t bytes, const void *data, cl_uint count,
                                   const cl_event *earlier, cl_event *event) {
  if (!is_simulated || is_whole(to, bytes))
    return __real_clEnqueueWriteBuffer(queue, to, waits, offset, bytes, data, count, earlier,
                                       event);
  cl_int code = CL_SUCCESS;
  cl_mem given =
      clCreateBuffer(ocl.context, CL_MEM_COPY_HOST_PTR, bytes, const_cast<void *>(data), &code);
  if (!code) released.push_back(given);
  return code ? code : copy_by_kernel(given, to, offset, bytes, event);
}

cl_int __wrap_clEnqueueFillBuffer(cl_command_queue queue, cl_mem to, const void *pattern,
                                  size_t pattern_bytes, size_t offset, size_t bytes, cl_uint count,
                                  const cl_event *earlier, cl_event *event) {
  if (!is_simulated)
    return __real_clEnqueueFillBuffer(queue, to, pattern, pattern_bytes, offset, bytes, count,
                                      earlier, event);
  std::vector<char> all(bytes);
  for (size_t i = 0; i < bytes; i++) all[i] = static_cast<const char *>(pattern)[i % pattern_bytes];
  return __wrap_clEnqueueWriteBuffer(queue, to, CL_TRUE, offset, bytes, all.data(), count, earlier,
                                     event);
}

cl_int __wrap_clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to,
                                  size_t from_offset, size_t offset, size_t bytes, cl_uint count,
                                  const cl_event *earlier, cl_event *event) {
  if (is_simulated && from_offset == 0) return copy_by_kernel(from, to, offset, bytes, event);
  return __real_clEnqueueCopyBuffer(queue, from, to, from_offset, offset, bytes, count, earlier,
                                    event);
}

// A stub takes the buffer's number.
cl_int __wrap_clReleaseMemObject(cl_mem buffer) {
  cl_int code = is_simulated && ocl_is_open() ? clFinish(ocl.queue) : CL_SUCCESS;
  if (!code) code = __real_clReleaseMemObject(buffer);
  if (!code && is_simulated && ocl_is_open()) clCreateBuffer(ocl.context, 0, 1, nullptr, &code);
  return code;
}

// A deferred operation may still use it, so it is freed at the next read.
void __wrap_ocl_buffer_release(ocl_buffer *buffer) {
  if (!is_simulated) return __real_ocl_buffer_release(buffer);
  ocl.counters.bytes_in_use -= buffer->bytes;
  ocl.counters.bytes_held -= buffer->bytes;
  if (buffer->mem) released.push_back(buffer->mem);
  *buffer = {};
}

cl_int __wrap_clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool waits, size_t offset,
                                  size_t bytes, void *data, cl_uint count, const cl_event *earlier,
                                  cl_event *event) {
  for (cl_mem buffer : std::exchange(released, {}))
    EXPECT_EQ(__wrap_clReleaseMemObject(buffer), CL_SUCCESS);
  return __real_clEnqueueReadBuffer(queue, from, waits, offset, bytes, data, count, earlier, event);
}

ocl_status __wrap_ocl_pinned_create(size_t bytes, ocl_pinned *pinned) {
  static std::list<std::vector<char>> unseen;
  OCL_TRY(__real_ocl_pinned_create(is_simulated ? 1 : bytes, pinned));
  if (is_simulated) pinned->host = unseen.emplace_back(bytes).data();
  return OCL_OK;
}

cl_int __wrap_clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *host,
                                      cl_uint count, const cl_event *earlier, cl_event *event) {
  return is_simulated ? CL_SUCCESS
                      : __real_clEnqueueUnmapMemObject(queue, buffer, host, count, earlier, event);
}

// Leaves a file named FILE.cl:KERNEL for each kernel that is simulated.
ocl_status __wrap_ocl_kernel_build(const ocl_kernel *kernel, size_t group,
                                   const ocl_built_kernel **built) {
  static std::set<std::pair<const char *, const char *>> noted;
  const char *folder = getenv("SIMULATED_KERNELS");
  if (is_simulated && folder && noted.emplace(kernel->source, kernel->name).second) {
    const std::string source = kernel->source, mark = "#line 1 \"";
    const size_t begin = source.rfind(mark) + mark.size();
    const std::string file = source.substr(begin, source.find('"', begin) - begin);
    std::ofstream(folder + ("/" + file + ":") + kernel->name).flush();
  }
  return __real_ocl_kernel_build(kernel, group, built);
}
}
// NOLINTEND(bugprone-reserved-identifier)

// CTest expects Oclgrind to report this, or its silence elsewhere would mean nothing.
TEST(Simulation, ReadsWhatWasNeverWritten) {
  static const ocl_kernel spread = {
      "KERNEL void spread(global uint *words) { words[0] = words[1]; }", "spread", nullptr, 1};
  const cl_uint word = 7;
  {
    const TestBuffer earlier(std::vector<cl_uint>{1, 2});
  } // must not vouch for its place's next user
  TestBuffer words;
  ok(ocl_buffer_acquire(2 * sizeof word, words.out()));
  ok(ocl_upload(OCL_CARGO_OTHER, words, 0, &word, sizeof word));
  const ocl_arg argument = ocl_mem(words);

  ok(ocl_launch(&spread, {1, 0}, &argument, 1));

  EXPECT_EQ(ocl_finish(), OCL_OK);
}

TEST(Simulation, HasReachedEveryKernel) {
  namespace fs = std::filesystem;
  const char *folder = getenv("SIMULATED_KERNELS");
  if (!folder) GTEST_SKIP() << "CTest runs this after the suites under Oclgrind";
  const std::regex declaration(R"(^(?:SUB_GROUP_)?KERNEL void (\w+))");
  int count = 0;
  for (const auto &entry : fs::recursive_directory_iterator(SOURCE_DIR "/kernels")) {
    const fs::path &file = entry.path();
    std::smatch match;
    if (file.extension() != ".cl") continue;
    for (const std::string &line : split(read_file(file), '\n')) {
      if (!std::regex_search(line, match, declaration)) continue;
      const std::string name = file.filename().string() + ":" + match[1].str();
      EXPECT_TRUE(fs::exists(fs::path(folder) / name)) << name;
      count++;
    }
  }
  EXPECT_GT(count, 50);
}
