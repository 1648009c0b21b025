#include "plugin/api/user.h"

#include "plugin/residency/device.h"

PetscErrorCode UserStartDevice(void) {
  PetscErrorCode (*create)(Vec) = NULL;
  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(VecList, VECOPENCL, &create));
  PetscCheck(create, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "Call PetscOpenCLInitializePackage() after PetscInitialize(), and before this");
  PetscCall(PluginDeviceStart());
  PetscFunctionReturn(PETSC_SUCCESS);
}

static ocl_status describe(cl_mem mem, cl_context *context, size_t *bytes) {
  OCL_CALL(clGetMemObjectInfo, mem, CL_MEM_CONTEXT, sizeof(cl_context), context, NULL);
  OCL_CALL(clGetMemObjectInfo, mem, CL_MEM_SIZE, sizeof *bytes, bytes, NULL);
  return OCL_OK;
}

PetscErrorCode UserBufferCheck(cl_mem mem, const char what[], size_t bytes, ocl_buffer *buffer) {
  cl_context context = NULL;
  PetscFunctionBegin;
  *buffer = (ocl_buffer){mem, 0};
  if (!mem && !bytes) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(mem, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "The buffer of the %s is null", what);
  PetscCallOpenCL(describe(mem, &context, &buffer->bytes));
  PetscCheck(context == ocl.context, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "The buffer of the %s is of another context. Use that of PetscOpenCLGetQueue()", what);
  PetscCheck(buffer->bytes >= bytes, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "The buffer of the %s has %zu bytes, where %zu are needed", what, buffer->bytes,
             bytes);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PetscOpenCLGetQueue(cl_context *context, cl_device_id *device,
                                   cl_command_queue *queue) {
  PetscFunctionBegin;
  PetscCall(UserStartDevice());
  if (context) *context = ocl.context;
  if (device) *device = ocl.device.id;
  if (queue) *queue = ocl.queue;
  PetscFunctionReturn(PETSC_SUCCESS);
}
