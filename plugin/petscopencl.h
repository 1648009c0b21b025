/* petsc-opencl: Mat and Vec types for PETSc that compute on an OpenCL device. */
#ifndef PETSCOPENCL_H
#define PETSCOPENCL_H

#include <petscdevicetypes.h>
#include <petscmat.h>

/* As in CL/cl.h, which only a program that calls OpenCL itself needs. */
typedef struct _cl_context *cl_context;             /* NOLINT(bugprone-reserved-identifier) */
typedef struct _cl_device_id *cl_device_id;         /* NOLINT(bugprone-reserved-identifier) */
typedef struct _cl_command_queue *cl_command_queue; /* NOLINT(bugprone-reserved-identifier) */
typedef struct _cl_mem *cl_mem;                     /* NOLINT(bugprone-reserved-identifier) */

#define VECOPENCL "opencl"
#define VECSEQOPENCL "seqopencl"
#define VECMPIOPENCL "mpiopencl"

#define MATAIJOPENCL "aijopencl"
#define MATSEQAIJOPENCL "seqaijopencl"
#define MATMPIAIJOPENCL "mpiaijopencl"

#define MATDENSEOPENCL "denseopencl"
#define MATSEQDENSEOPENCL "seqdenseopencl"
#define MATMPIDENSEOPENCL "mpidenseopencl"

#define MATSOLVEROPENCL "opencl"

/*MC
  PCAMGOPENCL - Algebraic multigrid by smoothed aggregation, set up on the device

  Options Database Keys:
+ -pc_amgopencl_threshold <0.25>        - the strength-of-connection threshold
. -pc_amgopencl_coarse_eq_limit <300>   - the most rows of the coarsest level
. -pc_amgopencl_process_eq_limit <5000> - coarse levels move to fewer ranks until each has this many
. -pc_amgopencl_precision <auto>        - full or single, for the stored hierarchy
- -pc_amgopencl_reuse_aggregates <true> - keep the aggregates when only values change

  Note:
  It is a `PCMG`, and takes that type's options, except `-pc_mg_galerkin`; `-pc_mg_levels` is an
  upper limit. Its levels exist after `PCSetUp()`. It uses the matrix's block size and its near null
  space.

.seealso: `PCGAMG`, `MatSetNearNullSpace()`, `PCSetCoordinates()`
M*/
#define PCAMGOPENCL "amgopencl"

/*@C
  PetscOpenCLInitializePackage - Registers the OpenCL types with PETSc

  Collective on `PETSC_COMM_WORLD`

  Notes:
  Call it after `PetscInitialize()` in a program that is linked with the library. A program that
  loads the library with `-dll_append` need not call it. Further calls do nothing, and
  `PetscFinalize()` undoes it. OpenCL starts only when the first object needs the device.

  Level: beginner

.seealso: `VECOPENCL`, `MATAIJOPENCL`
@*/
PETSC_EXTERN PetscErrorCode PetscOpenCLInitializePackage(void);

/*@C
  PetscOpenCLGetQueue - Gives the OpenCL context, device and queue of this rank

  Not Collective

  Output Parameters:
+ context - the context, or `NULL`
. device  - the device, or `NULL`
- queue   - the queue, or `NULL`

  Notes:
  The queue is in order, so a kernel that is queued on it needs no other synchronization. The
  library may defer its own work until `VecOpenCLGetBuffer()` or another call needs the result. The
  three stay the library's until `PetscFinalize()`.

  Level: advanced

.seealso: `VecOpenCLGetBuffer()`, `MatOpenCLSetValuesCOO()`
@*/
PETSC_EXTERN PetscErrorCode PetscOpenCLGetQueue(cl_context *context, cl_device_id *device,
                                                cl_command_queue *queue);

/*@C
  VecOpenCLGetBuffer - Gives a kernel access to this rank's entries of a vector

  Logically Collective, unless it only reads

  Input Parameters:
+ v    - a vector of any type; one that is not on the device is copied there and back
- mode - `PETSC_MEMORY_ACCESS_READ`, `PETSC_MEMORY_ACCESS_READ_WRITE`, or
         `PETSC_MEMORY_ACCESS_WRITE` for a kernel that overwrites every entry

  Output Parameters:
+ buffer - the buffer, which is `NULL` on a rank with no entries
- offset - where the entries start in it, in scalars; only a subvector's can be other than 0

  Notes:
  Queue the kernels on the queue of `PetscOpenCLGetQueue()`, then call `VecOpenCLRestoreBuffer()`.
  There is no need to wait for them. In between, PETSc may only read a vector that was got to be
  read, and must not use any other.

  Level: advanced

.seealso: `VecOpenCLRestoreBuffer()`, `PetscOpenCLGetQueue()`
@*/
PETSC_EXTERN PetscErrorCode VecOpenCLGetBuffer(Vec v, PetscMemoryAccessMode mode, cl_mem *buffer,
                                               size_t *offset);

/*@C
  VecOpenCLRestoreBuffer - Ends the access that `VecOpenCLGetBuffer()` gave

  Logically Collective, unless it only read

  Input Parameters:
+ v      - the vector
- buffer - its buffer, which is set to `NULL`

  Level: advanced

.seealso: `VecOpenCLGetBuffer()`
@*/
PETSC_EXTERN PetscErrorCode VecOpenCLRestoreBuffer(Vec v, cl_mem *buffer);

/*@C
  MatOpenCLSetValuesCOO - `MatSetValuesCOO()` with the values on the device

  Collective

  Input Parameters:
+ A      - a matrix on which `MatSetPreallocationCOO()` or its local form was called
. values - a buffer of the library's context, with a `PetscScalar` for each coordinate
- mode   - `INSERT_VALUES` or `ADD_VALUES`

  Note:
  For a matrix that is not on the device, the values are downloaded first.

  Level: advanced

.seealso: `VecOpenCLSetValuesCOO()`, `PetscOpenCLGetQueue()`
@*/
PETSC_EXTERN PetscErrorCode MatOpenCLSetValuesCOO(Mat A, cl_mem values, InsertMode mode);

/*@C
  VecOpenCLSetValuesCOO - `VecSetValuesCOO()` with the values on the device

  Collective

  Input Parameters:
+ v      - a vector on which `VecSetPreallocationCOO()` or its local form was called
. values - as for `MatOpenCLSetValuesCOO()`
- mode   - `INSERT_VALUES` or `ADD_VALUES`

  Level: advanced

.seealso: `MatOpenCLSetValuesCOO()`
@*/
PETSC_EXTERN PetscErrorCode VecOpenCLSetValuesCOO(Vec v, cl_mem values, InsertMode mode);

/*@C
  MatOpenCLCreateRowOrder - Gives the P of P A = L U, for the factor of a `MATSEQDENSEOPENCL`

  Not Collective

  Input Parameter:
. F - the factor, after `MatLUFactorNumeric()`

  Output Parameter:
. order - the row of A that each row of P A is; the caller destroys it

  Note:
  `MatDenseGetArrayRead()` on the factor gives L, without its unit diagonal, and U.

  Level: advanced

.seealso: `MatGetFactor()`, `MATSOLVEROPENCL`
@*/
PETSC_EXTERN PetscErrorCode MatOpenCLCreateRowOrder(Mat F, IS *order);

/*E
  PetscOpenCLKeyType - What the keys of a sort are

  Level: intermediate

.seealso: `PetscOpenCLSort()`
E*/
typedef enum {
  PETSC_OPENCL_KEY_UINT32,
  PETSC_OPENCL_KEY_INT32,
  PETSC_OPENCL_KEY_FLOAT,
  PETSC_OPENCL_KEY_UINT64,
  PETSC_OPENCL_KEY_INT64,
  PETSC_OPENCL_KEY_DOUBLE
} PetscOpenCLKeyType;

/*@C
  PetscOpenCLSort - Sorts keys in host memory, alone or with values, on this rank's device

  Not Collective

  Input Parameters:
+ count       - the number of keys, below 2^31
. type        - their type
. keys        - the keys, which are sorted in place, in ascending order
. value_bytes - the size of a value: 4 or 8, or 0 for none
. values      - a value for each key, which moves with it
. begin_bit   - the lowest bit that counts, usually 0
- end_bit     - one above the highest bit that counts, or `PETSC_DEFAULT` for all

  Notes:
  Equal keys keep their order. The two floating-point zeros are equal, and NaNs come last. The bits
  of a signed or floating-point key are those of the unsigned integer that sorts as it does. Every
  eight bits take one pass.

  Level: intermediate

.seealso: `PetscOpenCLSortBuffers()`
@*/
PETSC_EXTERN PetscErrorCode PetscOpenCLSort(PetscCount count, PetscOpenCLKeyType type, void *keys,
                                            size_t value_bytes, void *values, int begin_bit,
                                            int end_bit);

/*@C
  PetscOpenCLSortBuffers - `PetscOpenCLSort()` for buffers of the library's context

  Not Collective

  Note:
  The sort is put on the queue of `PetscOpenCLGetQueue()`, and the call does not wait for it.

  Level: advanced

.seealso: `PetscOpenCLSort()`, `PetscOpenCLGetQueue()`
@*/
PETSC_EXTERN PetscErrorCode PetscOpenCLSortBuffers(PetscCount count, PetscOpenCLKeyType type,
                                                   cl_mem keys, size_t value_bytes, cl_mem values,
                                                   int begin_bit, int end_bit);

#endif
