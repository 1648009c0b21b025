// The sort, for host arrays and for a program's own buffers.
#include "kernels/sort/sort.h"

#include "kernels/runtime/transfer.h"
#include "plugin/api/user.h"

static const struct {
  ocl_key_kind kind;
  int bits;
} key_types[] = {[PETSC_OPENCL_KEY_UINT32] = {OCL_KEY_UNSIGNED, 32},
                 [PETSC_OPENCL_KEY_INT32] = {OCL_KEY_SIGNED, 32},
                 [PETSC_OPENCL_KEY_FLOAT] = {OCL_KEY_FLOATING, 32},
                 [PETSC_OPENCL_KEY_UINT64] = {OCL_KEY_UNSIGNED, 64},
                 [PETSC_OPENCL_KEY_INT64] = {OCL_KEY_SIGNED, 64},
                 [PETSC_OPENCL_KEY_DOUBLE] = {OCL_KEY_FLOATING, 64}};

static PetscErrorCode Describe(PetscCount count, PetscOpenCLKeyType type, size_t value_bytes,
                               int begin_bit, int end_bit, ocl_sort_job *job) {
  PetscFunctionBegin;
  PetscCheck(count >= 0 && count <= INT32_MAX, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "A sort takes from 0 to 2^31 - 1 keys, not %lld", (long long)count);
  PetscCheck((size_t)type < PETSC_STATIC_ARRAY_LENGTH(key_types), PETSC_COMM_SELF,
             PETSC_ERR_ARG_OUTOFRANGE, "%d is no PetscOpenCLKeyType", (int)type);
  PetscCheck(value_bytes == 0 || value_bytes == 4 || value_bytes == 8, PETSC_COMM_SELF,
             PETSC_ERR_ARG_OUTOFRANGE,
             "A value has 0, 4 or 8 bytes, not %zu. Sort the indices of larger ones", value_bytes);
  const int bits = key_types[type].bits;
  if (end_bit == PETSC_DEFAULT) end_bit = bits;
  PetscCheck(0 <= begin_bit && begin_bit <= end_bit && end_bit <= bits, PETSC_COMM_SELF,
             PETSC_ERR_ARG_OUTOFRANGE, "Bits %d up to %d are no range within a key of %d bits",
             begin_bit, end_bit, bits);
  *job = (ocl_sort_job){.count = (size_t)count,
                        .kind = key_types[type].kind,
                        .key_bytes = (size_t)bits / CHAR_BIT,
                        .value_bytes = value_bytes,
                        .begin_bit = begin_bit,
                        .end_bit = end_bit};
  PetscCall(UserStartDevice());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PetscOpenCLSortBuffers(PetscCount count, PetscOpenCLKeyType type, cl_mem keys,
                                      size_t value_bytes, cl_mem values, int begin_bit,
                                      int end_bit) {
  ocl_sort_job job = {0};
  PetscFunctionBegin;
  PetscCall(Describe(count, type, value_bytes, begin_bit, end_bit, &job));
  PetscCall(UserBufferCheck(keys, "keys", job.count * job.key_bytes, &job.keys));
  if (value_bytes)
    PetscCall(UserBufferCheck(values, "values", job.count * value_bytes, &job.values));
  PetscCheck(!job.count || keys != job.values.mem, PETSC_COMM_SELF, PETSC_ERR_ARG_IDN,
             "The keys and the values must be in different buffers");
  PetscCallOpenCL(ocl_sort(&job));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_status sort_host_arrays(ocl_sort_job job, void *keys, void *values) {
  const size_t of_keys = job.count * job.key_bytes, of_values = job.count * job.value_bytes;
  OCL_SCRATCH(device_keys);
  OCL_SCRATCH(device_values);
  OCL_TRY(ocl_upload_new(OCL_CARGO_OTHER, &device_keys, keys, of_keys));
  OCL_TRY(ocl_upload_new(OCL_CARGO_OTHER, &device_values, values, of_values));
  job.keys = device_keys;
  job.values = device_values;
  OCL_TRY(ocl_sort(&job));
  OCL_TRY(ocl_download(OCL_CARGO_OTHER, keys, device_keys, 0, of_keys));
  return ocl_download(OCL_CARGO_OTHER, values, device_values, 0, of_values);
}

PetscErrorCode PetscOpenCLSort(PetscCount count, PetscOpenCLKeyType type, void *keys,
                               size_t value_bytes, void *values, int begin_bit, int end_bit) {
  ocl_sort_job job = {0};
  PetscFunctionBegin;
  PetscCall(Describe(count, type, value_bytes, begin_bit, end_bit, &job));
  PetscCheck(!count || (keys && (values || !value_bytes)), PETSC_COMM_SELF, PETSC_ERR_ARG_NULL,
             "The array of the %s is null", keys ? "values" : "keys");
  PetscCallOpenCL(sort_host_arrays(job, keys, values));
  PetscFunctionReturn(PETSC_SUCCESS);
}
