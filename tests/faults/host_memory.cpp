#include "tests/faults/host_memory.h"

#include <petscsys.h>

extern "C" {
#include "kernels/runtime/program.h"
}

#include <dlfcn.h>
#include <map>
#include <sstream>
#include <utility>

namespace {

// PETSc names the place of an allocation. Of a call to the C library, only the address is known.
struct Origin {
  const char *function = nullptr, *file = nullptr;
  int line = 0;
  const void *address = nullptr;
};

bool is_counting = false;
std::map<void *, Origin> live_blocks;

void *note(void *block, const Origin &origin) {
  if (is_counting && block) live_blocks[block] = origin;
  return block;
}

void *note_call(void *block, const void *address) {
  return note(block, {nullptr, nullptr, 0, address});
}

void forget(void *block) {
  if (is_counting) live_blocks.erase(block);
}

std::string describe(const Origin &origin) {
  std::ostringstream text;
  Dl_info program{};
  if (origin.function)
    text << origin.function << "() at " << origin.file << ":" << origin.line;
  else if (dladdr(origin.address, &program))
    text << std::hex << std::showbase << uintptr_t(origin.address) - uintptr_t(program.dli_fbase);
  return text.str();
}

decltype(PetscTrMalloc) petscs_malloc;
decltype(PetscTrRealloc) petscs_realloc;
decltype(PetscTrFree) petscs_free;

PetscErrorCode counted_malloc(size_t bytes, PetscBool clears, int line, const char *function,
                              const char *file, void **block) {
  const PetscErrorCode failure = petscs_malloc(bytes, clears, line, function, file, block);
  if (!failure) note(*block, {function, file, line});
  return failure;
}

PetscErrorCode counted_realloc(size_t bytes, int line, const char *function, const char *file,
                               void **block) {
  forget(*block);
  const PetscErrorCode failure = petscs_realloc(bytes, line, function, file, block);
  if (!failure) note(*block, {function, file, line});
  return failure;
}

PetscErrorCode counted_free(void *block, int line, const char *function, const char *file) {
  forget(block);
  return petscs_free(block, line, function, file);
}

} // namespace

// The linker sends our code's calls to these. See tests/CMakeLists.txt.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *old, size_t bytes);
void __real_free(void *block);
ocl_status __real_ocl_kernel_build(const ocl_kernel *kernel, size_t group,
                                   const ocl_built_kernel **built);

void *__wrap_malloc(size_t bytes) {
  return note_call(__real_malloc(bytes), __builtin_return_address(0));
}

void *__wrap_calloc(size_t count, size_t bytes) {
  return note_call(__real_calloc(count, bytes), __builtin_return_address(0));
}

void *__wrap_realloc(void *old, size_t bytes) {
  forget(old);
  return note_call(__real_realloc(old, bytes), __builtin_return_address(0));
}

void __wrap_free(void *block) {
  forget(block);
  __real_free(block);
}

// A kernel that has been built is kept until the device closes, so its record is no leak.
ocl_status __wrap_ocl_kernel_build(const ocl_kernel *kernel, size_t group,
                                   const ocl_built_kernel **built) {
  const bool was_counting = std::exchange(is_counting, false);
  const ocl_status status = __real_ocl_kernel_build(kernel, group, built);
  is_counting = was_counting;
  return status;
}
}
// NOLINTEND(bugprone-reserved-identifier)

void host_memory_begin() {
  petscs_malloc = std::exchange(PetscTrMalloc, counted_malloc);
  petscs_realloc = std::exchange(PetscTrRealloc, counted_realloc);
  petscs_free = std::exchange(PetscTrFree, counted_free);
  is_counting = true;
}

std::set<std::string> host_memory_end() {
  is_counting = false;
  PetscTrMalloc = petscs_malloc;
  PetscTrRealloc = petscs_realloc;
  PetscTrFree = petscs_free;
  std::set<std::string> places;
  for (const auto &[block, origin] : live_blocks) places.insert(describe(origin));
  live_blocks.clear();
  return places;
}
