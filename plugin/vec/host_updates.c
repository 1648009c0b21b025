// Under takeover and outside solves, an update runs on the host if its operands are there and the
// host is likely to read its result. Explicit time steps and finite-difference colouring do little
// else between the calls of the program's function, and would move each vector there and back.
#include "plugin/residency/scope.h"
#include "plugin/vec/operations.h"
#include "plugin/vec/state.h"

static struct _VecOps on_device;

typedef struct {
  int device, host;
  bool has_choice;
} Transfers;

// Stock's operations read the old values of their result in any case.
static PetscErrorCode Count(Vec v, ocl_access access, Transfers *transfers) {
  PetscBool has_stock_name;
  ocl_vector data;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)v, &has_stock_name, VECSEQ, VECMPI, ""));
  if (!has_stock_name || !VecIsStandardOrOurs(v)) transfers->has_choice = false;
  if (VecIsOpenCL(v)) {
    PetscCall(VecGetData(v, &data));
    transfers->device += ocl_device_needs_upload(data, access);
    transfers->host += ocl_host_needs_download(data, OCL_READ);
  } else {
    transfers->device += (access & OCL_READ) != 0;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The device's first transfer is that of the result, when the host reads it. A tie goes to the
// host, since what it downloads may serve again.
static PetscErrorCode HostIsCheaper(Vec result, ocl_access access, PetscInt count,
                                    const Vec sources[], bool *is_cheaper) {
  Transfers transfers = {.device = 1, .has_choice = true};
  PetscFunctionBegin;
  PetscCall(Count(result, access, &transfers));
  for (PetscInt i = 0; i < count; i++) PetscCall(Count(sources[i], OCL_READ, &transfers));
  *is_cheaper = transfers.has_choice && transfers.host <= transfers.device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Gives the operations to call. ForecastEndUpdate() must follow, unless this fails.
static PetscErrorCode BeginUpdate(Vec result, ocl_access access, PetscInt count,
                                  const Vec sources[], VecHistory **history,
                                  const struct _VecOps **ops) {
  VecState *state = NULL;
  bool on_host = false;
  PetscFunctionBegin;
  if (!IsWithinSolve() && VecIsOpenCL(result)) PetscCall(VecStateGet(result, &state));
  *history = state ? &state->history : NULL;
  if (!IsWithinSolve() && ForecastIsHost(*history))
    PetscCall(HostIsCheaper(result, access, count, sources, &on_host));
  // Stock's updates are the same in both families, but we may not have met the result's yet.
  const Vec ours = VecIsOpenCL(result) || count == 0 ? result : sources[0];
  *ops = on_host && VecIsOpenCL(ours) ? &VecFamilyOf(ours)->stock : &on_device;
  ForecastBeginUpdate();
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The body of an operation that has that access to `result`, and reads a list of Vecs.
#define UPDATE(result, access, count, sources, call)                                               \
  do {                                                                                             \
    const struct _VecOps *ops = &on_device;                                                        \
    VecHistory *history = NULL;                                                                    \
    PetscCall(BeginUpdate(result, access, count, sources, &history, &ops));                        \
    const PetscErrorCode outcome = ops->call;                                                      \
    ForecastEndUpdate(history);                                                                    \
    PetscCall(outcome);                                                                            \
  } while (0)

static PetscErrorCode VecCopy_WhereCheaper(Vec from, Vec to) {
  PetscFunctionBegin;
  UPDATE(to, OCL_WRITE, 1, &from, copy(from, to));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The device needs neither a kernel nor a transfer for this.
static PetscErrorCode VecSet_AsUpdate(Vec v, PetscScalar a) {
  ForecastBeginUpdate();
  const PetscErrorCode outcome = on_device.set(v, a);
  ForecastEndUpdate(NULL);
  return outcome;
}

static PetscErrorCode VecScale_WhereCheaper(Vec v, PetscScalar a) {
  PetscFunctionBegin;
  UPDATE(v, OCL_READ_WRITE, 0, NULL, scale(v, a));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecAXPY_WhereCheaper(Vec y, PetscScalar a, Vec x) {
  PetscFunctionBegin;
  UPDATE(y, OCL_READ_WRITE, 1, &x, axpy(y, a, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecAYPX_WhereCheaper(Vec y, PetscScalar a, Vec x) {
  PetscFunctionBegin;
  UPDATE(y, OCL_READ_WRITE, 1, &x, aypx(y, a, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecWAXPY_WhereCheaper(Vec w, PetscScalar a, Vec x, Vec y) {
  const Vec sources[] = {x, y};
  PetscFunctionBegin;
  UPDATE(w, OCL_WRITE, 2, sources, waxpy(w, a, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecAXPBY_WhereCheaper(Vec y, PetscScalar a, PetscScalar b, Vec x) {
  PetscFunctionBegin;
  UPDATE(y, OCL_READ_WRITE, 1, &x, axpby(y, a, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecAXPBYPCZ_WhereCheaper(Vec z, PetscScalar a, PetscScalar b, PetscScalar c,
                                               Vec x, Vec y) {
  const Vec sources[] = {x, y};
  PetscFunctionBegin;
  UPDATE(z, OCL_READ_WRITE, 2, sources, axpbypcz(z, a, b, c, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMAXPY_WhereCheaper(Vec y, PetscInt count, const PetscScalar factors[],
                                            Vec xs[]) {
  PetscFunctionBegin;
  UPDATE(y, OCL_READ_WRITE, count, xs, maxpy(y, count, factors, xs));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecInstallHostUpdates(VecOps ops) {
  on_device = *ops;
  ops->set = VecSet_AsUpdate;
  ops->copy = VecCopy_WhereCheaper;
  ops->scale = VecScale_WhereCheaper;
  ops->axpy = VecAXPY_WhereCheaper;
  ops->aypx = VecAYPX_WhereCheaper;
  ops->waxpy = VecWAXPY_WhereCheaper;
  ops->axpby = VecAXPBY_WhereCheaper;
  ops->axpbypcz = VecAXPBYPCZ_WhereCheaper;
  ops->maxpy = VecMAXPY_WhereCheaper;
}
