// Runs a VecScatter on the device, by wrapping the basic PetscSF beneath it.
//
// VecScatterBegin() asks each Vec for its array, and names a field of the SF as the place to put
// it. Our Vecs know that address, and wait with their download until we have seen both of them.
#include "mpi/scatter.h"
#include "plugin/petsc/side_table.h"
#include "plugin/takeover/interpose.h"
#include "plugin/vec/vec.h"

#include <petsc/private/sfimpl.h>
#include <petsc/private/vecimpl.h>

enum { FROM, TO, SIDES };

// One call of VecScatterBegin() and VecScatterEnd().
typedef struct {
  PetscSF sf;          // the scatter
  Vec vecs[SIDES];     // NULL where it is not ours
  bool is_open[SIDES]; // on the host, until PETSc restores the array
  Scatter *plan;       // NULL if the stock SF does the work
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

static Wrapper *WrapperAt(const void *place, int side) {
  const size_t offset = side == FROM ? offsetof(struct _p_PetscSF, vscat.xdata)
                                     : offsetof(struct _p_PetscSF, vscat.ydata);
  return SideTableFind(&wrappers, (const char *)place - offset);
}

static bool Announce(Vec v, const void *place, ocl_access access) {
  const int side = access & OCL_WRITE ? TO : FROM;
  Wrapper *wrapper = WrapperAt(place, side);
  if (!wrapper) return false;
  announced = &wrapper->own;
  announced->vecs[side] = v;
  announced->is_open[side] = false;
  return true;
}

static bool Withdraw(const void *place, ocl_access access) {
  const int side = access & OCL_WRITE ? TO : FROM;
  Wrapper *wrapper = WrapperAt(place, side);
  if (wrapper) wrapper->own.vecs[side] = NULL;
  return wrapper && !wrapper->own.is_open[side];
}

static PetscErrorCode OpenOnHost(Call *call, int side, ocl_access access) {
  void *array = NULL;
  PetscFunctionBegin;
  if (!call->vecs[side]) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecOpenHostArray(call->vecs[side], access, &array));
  call->is_open[side] = true;
  if (side == FROM)
    call->sf->vscat.xdata = array;
  else
    call->sf->vscat.ydata = array;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Our plan has other messages than the stock SF, so this must hold on all ranks or on none. A
// sequential Vec may be ours on some ranks only; one that spans the communicator may not.
static PetscErrorCode UsesPlan(PetscSF sf, const Call *call, MPI_Op op, bool *uses) {
  PetscMPIInt size, vec_size;
  PetscFunctionBegin;
  *uses = false;
  // VecScatterRemap() edits the SF's indices in place, and leaves this mark.
  if (call->sf->vscat.from_n < 0 || (op != MPI_REPLACE && op != MPIU_SUM))
    PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)sf), &size));
  for (int side = 0; size > 1 && side < SIDES; side++) {
    if (!call->vecs[side]) continue;
    PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)call->vecs[side]), &vec_size));
    if (vec_size == size) *uses = true;
  }
  if (size == 1) *uses = call->vecs[FROM] && call->vecs[TO];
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
                            PetscMax(call->sf->vscat.bs, 1), plan));
  }
  call->plan = *plan;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The side that needs fewer transfers, if the target's next reader is where its last one was.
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
  if (call->vecs[FROM]) PetscCall(VecGetData(call->vecs[FROM], &from));
  if (call->vecs[TO]) PetscCall(VecGetData(call->vecs[TO], &to));
  const bool overwrites = !adds && from.array != to.array && ScatterIsOnto(call->plan, to.length);
  const ocl_access access = overwrites ? OCL_WRITE : OCL_READ_WRITE;
  *run = (ScatterRun){.on_device = DeviceIsCheaper(from, to, access), .adds = adds};
  if (run->on_device) {
    PetscCallOpenCL(ocl_device_open(from, OCL_READ, &run->from_span));
    PetscCallOpenCL(ocl_device_open(to, access, &run->to_span));
  } else {
    PetscCall(OpenOnHost(call, FROM, OCL_READ));
    PetscCall(OpenOnHost(call, TO, access));
    run->from = call->sf->vscat.xdata;
    run->to = call->sf->vscat.ydata;
  }
  PetscCall(ScatterBegin(call->plan, run));
  if (run->on_device) PetscCallOpenCL(ocl_device_close(to, OCL_WRITE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The target is opened again, as its array may be shared and have been used in between.
static PetscErrorCode EndPlan(Call *call) {
  ocl_vector to = {0};
  PetscFunctionBegin;
  if (call->run.on_device) PetscCall(VecGetData(call->vecs[TO], &to));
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
    if (outcome) call->vecs[FROM] = call->vecs[TO] = NULL; // PETSc will not restore their arrays
    PetscCall(outcome);
    ((Wrapper *)SideTableFind(&wrappers, sf))->running = call;
  } else {
    PetscCall(OpenOnHost(call, FROM, OCL_READ));
    PetscCall(OpenOnHost(call, TO, OCL_READ_WRITE));
    *from = call->sf->vscat.xdata;
    *to = call->sf->vscat.ydata;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The SF may also carry other data at the same time.
static Call *TakeRunning(PetscSF sf, const void *to) {
  Wrapper *wrapper = SideTableFind(&wrappers, sf);
  Call *call = wrapper->running;
  if (!call || to != call->sf->vscat.ydata) return NULL;
  wrapper->running = NULL;
  return call;
}

#define WRAP(operation, is_reverse)                                                                \
  static PetscErrorCode operation##Begin(PetscSF sf, MPI_Datatype unit, PetscMemType from_memory,  \
                                         const void *from, PetscMemType to_memory, void *to,       \
                                         MPI_Op op) {                                              \
    bool is_taken;                                                                                 \
    PetscFunctionBegin;                                                                            \
    const bool on_host = PetscMemTypeHost(from_memory) && PetscMemTypeHost(to_memory);             \
    PetscCall(Begin(sf, is_reverse, on_host ? op : MPI_OP_NULL, &from, &to, &is_taken));           \
    if (!is_taken)                                                                                 \
      PetscCall(stock.operation##Begin(sf, unit, from_memory, from, to_memory, to, op));           \
    PetscFunctionReturn(PETSC_SUCCESS);                                                            \
  }                                                                                                \
  static PetscErrorCode operation##End(PetscSF sf, MPI_Datatype unit, const void *from, void *to,  \
                                       MPI_Op op) {                                                \
    Call *call = TakeRunning(sf, to);                                                              \
    return call ? EndPlan(call) : stock.operation##End(sf, unit, from, to, op);                    \
  }
WRAP(Bcast, false)
WRAP(Reduce, true)

static PetscErrorCode DropPlans(Wrapper *wrapper) {
  PetscFunctionBegin;
  for (int i = 0; i < 2; i++) PetscCall(ScatterDestroy(&wrapper->plans[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reset(PetscSF sf) {
  PetscFunctionBegin;
  PetscCall(DropPlans(SideTableFind(&wrappers, sf)));
  PetscCall(stock.Reset(sf));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(PetscSF sf) {
  Wrapper *wrapper = SideTableFind(&wrappers, sf);
  PetscFunctionBegin;
  PetscCall(stock.Destroy(sf));
  PetscCall(DropPlans(wrapper));
  SideTableRemove(&wrappers, sf);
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
  vec_deferral = (VecDeferral){Announce, Withdraw};
  stock = *sf->ops;
  sf->ops->BcastBegin = BcastBegin;
  sf->ops->BcastEnd = BcastEnd;
  sf->ops->ReduceBegin = ReduceBegin;
  sf->ops->ReduceEnd = ReduceEnd;
  sf->ops->Reset = Reset;
  sf->ops->Destroy = Destroy;
  PetscFunctionReturn(PETSC_SUCCESS);
}
