// Runs a VecScatter on the device, by wrapping the basic PetscSF beneath it.
//
// VecScatterBegin() asks each Vec for its array, and names a field of the SF as the place to put
// it. Our Vecs know that address, and wait with their download until we have seen both of them.
#include "mpi/scatter.h"
#include "plugin/petsc/scatter_internals.h"
#include "plugin/petsc/side_table.h"
#include "plugin/takeover/interpose.h"
#include "plugin/vec/host_access.h"
#include "plugin/vec/vec.h"

// One call of VecScatterBegin() and VecScatterEnd().
typedef struct {
  PetscSF sf;                  // the scatter
  Vec vecs[SCATTER_SIDES];     // NULL where it is not ours
  bool is_open[SCATTER_SIDES]; // on the host, until PETSc restores the array
  Scatter *plan;               // NULL if the stock SF does the work
  ScatterRun run;
} Call;

typedef struct {
  Scatter *plans[2]; // forward and reverse
  Call own;
  Call *running; // its own, or that of the scatter whose on-rank part this SF is
} Wrapper;

static SideTable wrappers;
static struct _PetscSFOps stock;
static Call *announced; // between the requests for the arrays and the start of the SF's operation

static Wrapper *WrapperAt(const void *place, ScatterSide side) {
  return SideTableFind(&wrappers, ScatterThatAsksAt(place, side));
}

// Returns whether it is a scatter that asks for the array, in which case the Vec withholds it.
static bool Announce(Vec v, const void *place, ocl_access access) {
  const ScatterSide side = access & OCL_WRITE ? SCATTER_TO : SCATTER_FROM;
  Wrapper *wrapper = WrapperAt(place, side);
  if (!wrapper) return false;
  announced = &wrapper->own;
  announced->vecs[side] = v;
  announced->is_open[side] = false;
  return true;
}

// Returns whether the array that is being restored was withheld throughout.
static bool Withdraw(const void *place, ocl_access access) {
  const ScatterSide side = access & OCL_WRITE ? SCATTER_TO : SCATTER_FROM;
  Wrapper *wrapper = WrapperAt(place, side);
  if (wrapper) wrapper->own.vecs[side] = NULL;
  return wrapper && !wrapper->own.is_open[side];
}

static PetscErrorCode OpenOnHost(Call *call, ScatterSide side, ocl_access access) {
  void *array = NULL;
  PetscFunctionBegin;
  if (!call->vecs[side]) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecOpenHostArray(call->vecs[side], access, &array));
  call->is_open[side] = true;
  ScatterSetArray(call->sf, side, array);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Our plan has other messages than the stock SF, so this must hold on all ranks or on none. A
// sequential Vec may be ours on some ranks only; one that spans the communicator may not.
static PetscErrorCode UsesPlan(PetscSF sf, const Call *call, MPI_Op op, bool *uses) {
  PetscMPIInt size, vec_size;
  PetscFunctionBegin;
  *uses = false;
  if (ScatterWasRemapped(call->sf) || (op != MPI_REPLACE && op != MPIU_SUM))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)sf), &size));
  for (ScatterSide side = 0; size > 1 && side < SCATTER_SIDES; side++) {
    if (!call->vecs[side]) continue;
    PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)call->vecs[side]), &vec_size));
    if (vec_size == size) *uses = true;
  }
  if (size == 1) *uses = call->vecs[SCATTER_FROM] && call->vecs[SCATTER_TO];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetPlan(PetscSF sf, Call *call, bool is_reverse) {
  Scatter **plan = &((Wrapper *)SideTableFind(&wrappers, sf))->plans[is_reverse];
  ScatterEnds roots, leaves;
  PetscFunctionBegin;
  if (!*plan) {
    PetscCall(ScatterEndsOfSF(sf, &roots, &leaves));
    PetscCall(ScatterCreate(PetscObjectComm((PetscObject)sf), ((PetscObject)sf)->tag,
                            is_reverse ? leaves : roots, is_reverse ? roots : leaves,
                            ScatterUnit(call->sf), plan));
  }
  call->plan = *plan;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Whether the device needs no more transfers than the host would. The target's next reader is taken
// to be where its last one was.
static bool DeviceIsCheaper(ocl_vector from, ocl_vector to, ocl_access access) {
  if (!from.array || !to.array || from.array == to.array) return false;
  const bool host_reads_it = ocl_host_read_last(to);
  return ocl_device_needs_upload(from, OCL_READ) + ocl_device_needs_upload(to, access) +
             host_reads_it <=
         ocl_host_needs_download(from, OCL_READ) + ocl_host_needs_download(to, access) +
             !host_reads_it;
}

static PetscErrorCode BeginPlan(Call *call, bool adds) {
  ocl_vector from = {0}, to = {0};
  ScatterRun *run = &call->run;
  PetscFunctionBegin;
  if (call->vecs[SCATTER_FROM]) PetscCall(VecGetData(call->vecs[SCATTER_FROM], &from));
  if (call->vecs[SCATTER_TO]) PetscCall(VecGetData(call->vecs[SCATTER_TO], &to));
  const bool overwrites = !adds && from.array != to.array && ScatterIsOnto(call->plan, to.length);
  const ocl_access access = overwrites ? OCL_WRITE : OCL_READ_WRITE;
  *run = (ScatterRun){.on_device = DeviceIsCheaper(from, to, access), .adds = adds};
  if (run->on_device) {
    PetscCallOpenCL(ocl_device_open(from, OCL_READ, &run->from_span));
    PetscCallOpenCL(ocl_device_open(to, access, &run->to_span));
  } else {
    PetscCall(OpenOnHost(call, SCATTER_FROM, OCL_READ));
    PetscCall(OpenOnHost(call, SCATTER_TO, access));
    run->from = ScatterArray(call->sf, SCATTER_FROM);
    run->to = ScatterArray(call->sf, SCATTER_TO);
  }
  PetscCall(ScatterBegin(call->plan, run));
  if (run->on_device) PetscCallOpenCL(ocl_device_close(to, OCL_WRITE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The target is opened again, as its array may be shared and have been used in between.
static PetscErrorCode EndPlan(Call *call) {
  ocl_vector to = {0};
  PetscFunctionBegin;
  if (call->run.on_device) PetscCall(VecGetData(call->vecs[SCATTER_TO], &to));
  PetscCallOpenCL(ocl_device_open(to, OCL_READ_WRITE, &call->run.to_span));
  PetscCall(ScatterEnd(call->plan, &call->run));
  PetscCallOpenCL(ocl_device_close(to, OCL_WRITE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Leaves `from` and `to` valid for the stock operation, unless the plan has taken the call.
static PetscErrorCode Begin(PetscSF sf, bool is_reverse, MPI_Op op, const void **from, void **to,
                            bool *is_taken) {
  Call *call = announced;
  PetscFunctionBegin;
  *is_taken = false;
  announced = NULL;
  if (!call) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(UsesPlan(sf, call, op, is_taken));
  if (*is_taken) {
    PetscErrorCode outcome = GetPlan(sf, call, is_reverse);
    if (!outcome) outcome = BeginPlan(call, op != MPI_REPLACE);
    // After an error PETSc does not restore the arrays, so Withdraw() would never be called.
    if (outcome) call->vecs[SCATTER_FROM] = call->vecs[SCATTER_TO] = NULL;
    PetscCall(outcome);
    ((Wrapper *)SideTableFind(&wrappers, sf))->running = call;
  } else {
    PetscCall(OpenOnHost(call, SCATTER_FROM, OCL_READ));
    PetscCall(OpenOnHost(call, SCATTER_TO, OCL_READ_WRITE));
    *from = ScatterArray(call->sf, SCATTER_FROM);
    *to = ScatterArray(call->sf, SCATTER_TO);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The SF may also carry other data at the same time.
static Call *TakeRunning(PetscSF sf, const void *to) {
  Wrapper *wrapper = SideTableFind(&wrappers, sf);
  Call *call = wrapper->running;
  if (!call || to != ScatterArray(call->sf, SCATTER_TO)) return NULL;
  wrapper->running = NULL;
  return call;
}

static PetscErrorCode PetscSFBcastBegin_OpenCL(PetscSF sf, MPI_Datatype unit,
                                               PetscMemType from_memory, const void *from,
                                               PetscMemType to_memory, void *to, MPI_Op op) {
  const bool on_host = PetscMemTypeHost(from_memory) && PetscMemTypeHost(to_memory);
  bool is_taken;
  PetscFunctionBegin;
  PetscCall(Begin(sf, false, on_host ? op : MPI_OP_NULL, &from, &to, &is_taken));
  if (!is_taken) PetscCall(stock.BcastBegin(sf, unit, from_memory, from, to_memory, to, op));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PetscSFBcastEnd_OpenCL(PetscSF sf, MPI_Datatype unit, const void *from,
                                             void *to, MPI_Op op) {
  Call *call = TakeRunning(sf, to);
  return call ? EndPlan(call) : stock.BcastEnd(sf, unit, from, to, op);
}

static PetscErrorCode PetscSFReduceBegin_OpenCL(PetscSF sf, MPI_Datatype unit,
                                                PetscMemType from_memory, const void *from,
                                                PetscMemType to_memory, void *to, MPI_Op op) {
  const bool on_host = PetscMemTypeHost(from_memory) && PetscMemTypeHost(to_memory);
  bool is_taken;
  PetscFunctionBegin;
  PetscCall(Begin(sf, true, on_host ? op : MPI_OP_NULL, &from, &to, &is_taken));
  if (!is_taken) PetscCall(stock.ReduceBegin(sf, unit, from_memory, from, to_memory, to, op));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PetscSFReduceEnd_OpenCL(PetscSF sf, MPI_Datatype unit, const void *from,
                                              void *to, MPI_Op op) {
  Call *call = TakeRunning(sf, to);
  return call ? EndPlan(call) : stock.ReduceEnd(sf, unit, from, to, op);
}

static PetscErrorCode DropPlans(Wrapper *wrapper) {
  PetscFunctionBegin;
  for (int i = 0; i < 2; i++) PetscCall(ScatterDestroy(&wrapper->plans[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PetscSFReset_OpenCL(PetscSF sf) {
  PetscFunctionBegin;
  PetscCall(DropPlans(SideTableFind(&wrappers, sf)));
  PetscCall(stock.Reset(sf));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PetscSFDestroy_OpenCL(PetscSF sf) {
  Wrapper *wrapper = SideTableFind(&wrappers, sf);
  PetscFunctionBegin;
  PetscCall(stock.Destroy(sf));
  PetscCall(DropPlans(wrapper));
  PetscCall(SideTableRemove(&wrappers, sf));
  PetscCall(PetscFree(wrapper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InterposeScatter(PetscObject object) {
  PetscSF sf = (PetscSF)object;
  Wrapper *wrapper;
  PetscFunctionBegin;
  PetscCall(PetscNew(&wrapper));
  wrapper->own.sf = sf;
  PetscCall(SideTableAdd(&wrappers, sf, wrapper));
  VecRegisterDeferral((VecDeferral){.begins = Announce, .ends = Withdraw});
  stock = *sf->ops;
  sf->ops->BcastBegin = PetscSFBcastBegin_OpenCL;
  sf->ops->BcastEnd = PetscSFBcastEnd_OpenCL;
  sf->ops->ReduceBegin = PetscSFReduceBegin_OpenCL;
  sf->ops->ReduceEnd = PetscSFReduceEnd_OpenCL;
  sf->ops->Reset = PetscSFReset_OpenCL;
  sf->ops->Destroy = PetscSFDestroy_OpenCL;
  PetscFunctionReturn(PETSC_SUCCESS);
}
