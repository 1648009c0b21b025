#include "kernels/runtime/compile.h"

#include "kernels/runtime/build_lock.h"
#include "kernels/runtime/disk_cache.h"
#include "kernels/runtime/hash.h"

#include <stdlib.h>
#include <string.h>

enum { BUILD_ATTEMPTS = 4 };

// Some compilers print a count of their warnings on the program's own stderr.
#define COMMON_OPTIONS "-cl-std=CL1.2 -w"

// Unless it is told otherwise, a compiler may let a quotient in single precision be 2.5 ulp off. It
// refuses the option on a device that cannot do better.
static const char *options(void) {
  return ocl.can.rounds_division ? COMMON_OPTIONS " -cl-fp32-correctly-rounded-divide-sqrt"
                                 : COMMON_OPTIONS;
}

static uint64_t hash_texts(uint64_t hash, const char **texts, size_t count) {
  for (size_t i = 0; i < count; i++) hash = ocl_hash(hash, texts[i], strlen(texts[i]) + 1);
  return hash;
}

static uint64_t cache_key(const char **parts, cl_uint count) {
  const char *compiler[] = {ocl.device.platform_name, ocl.device.name, ocl.device.driver,
                            options()};
  return hash_texts(hash_texts(OCL_HASH_SEED, compiler, sizeof compiler / sizeof *compiler), parts,
                    count);
}

static cl_int build(cl_program program) {
  return clBuildProgram(program, 1, &ocl.device.id, options(), NULL, NULL);
}

// Processes that share no build lock, such as those of two nodes with one home folder, can still
// race in PoCL's cache. PoCL may then hand out a binary that it aborts on when it is given it back.
static bool lacks_pocls_bitcode(const unsigned char *binary, size_t bytes) {
  static const char start[] = "poclbin", bitcode[] = "/program.bc";
  return bytes >= strlen(start) && !memcmp(binary, start, strlen(start)) &&
         !memmem(binary, bytes, bitcode, strlen(bitcode));
}

static cl_program load(uint64_t key) {
  size_t bytes = 0;
  cl_int code = CL_SUCCESS;
  unsigned char *binary = ocl_disk_cache_load(ocl.settings.cache_directory, key, &bytes);
  if (!binary || lacks_pocls_bitcode(binary, bytes)) {
    free(binary);
    return NULL;
  }
  cl_program program = clCreateProgramWithBinary(ocl.context, 1, &ocl.device.id, &bytes,
                                                 (const unsigned char **)&binary, NULL, &code);
  free(binary);
  if (code != CL_SUCCESS) return NULL;
  if (build(program) == CL_SUCCESS) return program;
  OCL_CLEAN_UP(clReleaseProgram, program);
  return NULL;
}

static void store(uint64_t key, cl_program program) {
  size_t bytes = 0;
  if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL) || !bytes)
    return;
  unsigned char *binary = malloc(bytes);
  if (binary && !clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
    ocl_disk_cache_store(ocl.settings.cache_directory, key, binary, bytes);
  free(binary);
}

// Returns memory to free(), or NULL.
static char *build_log(cl_program program) {
  size_t bytes = 0;
  if (clGetProgramBuildInfo(program, ocl.device.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes))
    return NULL;
  char *log = calloc(bytes + 1, 1);
  if (log && !clGetProgramBuildInfo(program, ocl.device.id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL))
    return log;
  free(log);
  return NULL;
}

static ocl_status build_failure(const char *name, cl_program program, cl_int code) {
  char *log = build_log(program);
  ocl_set_message("the OpenCL kernel %s failed to build on %s (driver %s, error %d). Try "
                  "-opencl_portable, a newer driver, or another device with -opencl_device. The "
                  "compiler said:\n%.1200s",
                  name, ocl.device.name, ocl.device.driver, code, log ? log : "nothing");
  free(log);
  OCL_CLEAN_UP(clReleaseProgram, program);
  return OCL_ERROR_BUILD;
}

static ocl_status build_source(const char *name, const char **parts, cl_uint count,
                               cl_program *program) {
  cl_int code = CL_SUCCESS;
  cl_program fresh = clCreateProgramWithSource(ocl.context, count, parts, NULL, &code);
  OCL_TRY(ocl_check(code, "clCreateProgramWithSource"));
  code = build(fresh);
  if (code != CL_SUCCESS) return build_failure(name, fresh, code);
  *program = fresh;
  return OCL_OK;
}

static ocl_status load_or_build(uint64_t key, const char *name, const char **parts, cl_uint count,
                                cl_program *program) {
  *program = ocl.settings.cache_directory ? load(key) : NULL;
  if (*program) {
    ocl.counters.programs_cached++;
    return OCL_OK;
  }
  // A build can fail when processes that share no build lock race in the driver's own cache.
  ocl_status status = OCL_ERROR_BUILD;
  for (int attempt = 0; attempt < BUILD_ATTEMPTS && status == OCL_ERROR_BUILD; attempt++)
    status = build_source(name, parts, count, program);
  OCL_TRY(status);
  ocl.counters.programs_compiled++;
  if (ocl.settings.cache_directory) store(key, *program);
  return OCL_OK;
}

ocl_status ocl_compile(const char *name, const char **parts, cl_uint count, cl_program *program) {
  OCL_TRY(ocl_refuse_forked_child());
  const uint64_t key = cache_key(parts, count);
  // Loading a binary writes to PoCL's cache too, so it also happens under the lock.
  const ocl_build_lock lock =
      ocl.can.needs_build_lock ? ocl_build_lock_acquire(key) : OCL_NO_BUILD_LOCK;
  const ocl_status status = load_or_build(key, name, parts, count, program);
  ocl_build_lock_release(lock);
  return status;
}
