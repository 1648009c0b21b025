#include "plugin/takeover/gather/vec_operations.h"

#include "plugin/takeover/gather/scope.h"
#include "plugin/takeover/gather/vec.h"

// Where an operation runs.
typedef struct {
  const struct _VecOps *ops; // that this rank calls, or NULL on a follower
  const Group *group;        // or NULL if all ranks run it on the host
} Route;

// Replaces each Vec by the one to work on: its twin, or itself with its values on the host. The
// first has the given access, and the others are read. `self` is the Vec whose operation this is.
static PetscErrorCode FindRoute(Vec self, ocl_access access, PetscInt count, Vec vecs[],
                                Route *route) {
  bool is_gathered = true;
  PetscFunctionBegin;
  for (PetscInt i = 0; i < count; i++)
    if (!VecCanBeGathered(vecs[i])) is_gathered = false;
  if (!is_gathered) {
    for (PetscInt i = 0; i < count; i++) PetscCall(VecBringHome(vecs[i]));
    *route = (Route){.ops = self->ops};
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  // The one that is written comes last, as it may be among those that are read.
  for (PetscInt i = count - 1; i >= 0; i--)
    PetscCall(VecGetTwin(vecs[i], i ? OCL_READ : access, &vecs[i]));
  *route = (Route){.ops = vecs[0] ? vecs[0]->ops : NULL, .group = &ActiveGatheringOf(self)->group};
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Declares `route`, and `v`, which holds the Vecs to work on in the given order.
#define ROUTE(self, access, ...)                                                                   \
  Vec v[] = {__VA_ARGS__};                                                                         \
  Route route = {0};                                                                               \
  PetscFunctionBegin;                                                                              \
  PetscCall(FindRoute(self, access, (PetscInt)PETSC_STATIC_ARRAY_LENGTH(v), v, &route))

// The same for a Vec and a list of others. The caller frees `vecs`.
static PetscErrorCode FindRouteOfList(Vec self, ocl_access access, PetscInt count,
                                      const Vec others[], Vec *vecs[], Route *route) {
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(count + 1, vecs));
  (*vecs)[0] = self;
  PetscCall(PetscArraycpy(*vecs + 1, others, count));
  PetscCall(FindRoute(self, access, count + 1, *vecs, route));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecSet_Gathered(Vec w, PetscScalar a) {
  ROUTE(w, OCL_WRITE, w);
  if (route.ops) PetscCall(route.ops->set(v[0], a));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecCopy_Gathered(Vec from, Vec to) {
  ROUTE(from, OCL_WRITE, to, from);
  if (route.ops) PetscCall(route.ops->copy(v[1], v[0]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecSwap_Gathered(Vec x, Vec y) {
  ROUTE(x, OCL_READ_WRITE, x, y);
  if (route.group) PetscCall(VecGetTwin(y, OCL_READ_WRITE, &v[1]));
  if (route.ops) PetscCall(route.ops->swap(v[0], v[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecScale_Gathered(Vec w, PetscScalar a) {
  ROUTE(w, OCL_READ_WRITE, w);
  if (route.ops) PetscCall(route.ops->scale(v[0], a));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A standard Vec has no operation for this, and leaves it to VecShift().
static PetscErrorCode VecShift_Gathered(Vec w, PetscScalar a) {
  ROUTE(w, OCL_READ_WRITE, w);
  if (route.ops) PetscCall(route.group ? route.ops->shift(v[0], a) : VecShift(w, a));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecConjugate_Gathered(Vec w) {
  ROUTE(w, OCL_READ_WRITE, w);
  if (route.ops) PetscCall(route.ops->conjugate(v[0]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecAXPY_Gathered(Vec y, PetscScalar a, Vec x) {
  ROUTE(y, OCL_READ_WRITE, y, x);
  if (route.ops) PetscCall(route.ops->axpy(v[0], a, v[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecAYPX_Gathered(Vec y, PetscScalar a, Vec x) {
  ROUTE(y, OCL_READ_WRITE, y, x);
  if (route.ops) PetscCall(route.ops->aypx(v[0], a, v[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecWAXPY_Gathered(Vec w, PetscScalar a, Vec x, Vec y) {
  ROUTE(w, OCL_WRITE, w, x, y);
  if (route.ops) PetscCall(route.ops->waxpy(v[0], a, v[1], v[2]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecAXPBY_Gathered(Vec y, PetscScalar a, PetscScalar b, Vec x) {
  ROUTE(y, OCL_READ_WRITE, y, x);
  if (route.ops) PetscCall(route.ops->axpby(v[0], a, b, v[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecAXPBYPCZ_Gathered(Vec z, PetscScalar a, PetscScalar b, PetscScalar c,
                                           Vec x, Vec y) {
  ROUTE(z, OCL_READ_WRITE, z, x, y);
  if (route.ops) PetscCall(route.ops->axpbypcz(v[0], a, b, c, v[1], v[2]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecPointwiseMult_Gathered(Vec w, Vec x, Vec y) {
  ROUTE(w, OCL_WRITE, w, x, y);
  if (route.ops) PetscCall(route.ops->pointwisemult(v[0], v[1], v[2]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecPointwiseDivide_Gathered(Vec w, Vec x, Vec y) {
  ROUTE(w, OCL_WRITE, w, x, y);
  if (route.ops) PetscCall(route.ops->pointwisedivide(v[0], v[1], v[2]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMAXPY_Gathered(Vec y, PetscInt count, const PetscScalar factors[],
                                        Vec xs[]) {
  SCRATCH_ARRAY(Vec, v);
  Route route = {0};
  PetscFunctionBegin;
  PetscCall(FindRouteOfList(y, OCL_READ_WRITE, count, xs, &v, &route));
  if (route.ops) PetscCall(route.ops->maxpy(v[0], count, factors, v + 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The leaders have added up their groups' results among themselves.
static PetscErrorCode Share(Route route, void *results, PetscInt count, MPI_Datatype type) {
  return route.group ? GroupBroadcast(route.group, results, (int)count, type) : PETSC_SUCCESS;
}

static PetscErrorCode VecDot_Gathered(Vec x, Vec y, PetscScalar *dot) {
  ROUTE(x, OCL_READ, x, y);
  if (route.ops) PetscCall(route.ops->dot(v[0], v[1], dot));
  PetscCall(Share(route, dot, 1, MPIU_SCALAR));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecTDot_Gathered(Vec x, Vec y, PetscScalar *dot) {
  ROUTE(x, OCL_READ, x, y);
  if (route.ops) PetscCall(route.ops->tdot(v[0], v[1], dot));
  PetscCall(Share(route, dot, 1, MPIU_SCALAR));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscInt CountNorms(NormType type) {
  return type == NORM_1_AND_2 ? 2 : 1;
}

static PetscErrorCode VecNorm_Gathered(Vec x, NormType type, PetscReal norms[]) {
  ROUTE(x, OCL_READ, x);
  if (route.ops) PetscCall(route.ops->norm(v[0], type, norms));
  PetscCall(Share(route, norms, CountNorms(type), MPIU_REAL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A standard Vec has no operation for this either.
static PetscErrorCode VecDotNorm2_Gathered(Vec x, Vec y, PetscScalar *dot, PetscScalar *squares) {
  PetscScalar results[2] = {0};
  PetscReal on_host = 0;
  ROUTE(x, OCL_READ, x, y);
  if (!route.group) PetscCall(VecDotNorm2(x, y, &results[0], &on_host));
  results[1] = on_host;
  if (route.group && route.ops) PetscCall(route.ops->dotnorm2(v[0], v[1], results, results + 1));
  PetscCall(Share(route, results, 2, MPIU_SCALAR));
  *dot = results[0];
  *squares = results[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMDot_Gathered(Vec x, PetscInt count, const Vec ys[], PetscScalar dots[]) {
  SCRATCH_ARRAY(Vec, v);
  Route route = {0};
  PetscFunctionBegin;
  PetscCall(FindRouteOfList(x, OCL_READ, count, ys, &v, &route));
  if (route.ops) PetscCall(route.ops->mdot(v[0], count, v + 1, dots));
  PetscCall(Share(route, dots, count, MPIU_SCALAR));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc adds up the ranks' results of the following itself, so a follower gives zeros.

static PetscErrorCode VecDotLocal_Gathered(Vec x, Vec y, PetscScalar *dot) {
  ROUTE(x, OCL_READ, x, y);
  *dot = 0;
  if (route.ops) PetscCall(route.ops->dot_local(v[0], v[1], dot));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecTDotLocal_Gathered(Vec x, Vec y, PetscScalar *dot) {
  ROUTE(x, OCL_READ, x, y);
  *dot = 0;
  if (route.ops) PetscCall(route.ops->tdot_local(v[0], v[1], dot));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecNormLocal_Gathered(Vec x, NormType type, PetscReal norms[]) {
  ROUTE(x, OCL_READ, x);
  PetscCall(PetscArrayzero(norms, CountNorms(type)));
  if (route.ops) PetscCall(route.ops->norm_local(v[0], type, norms));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMDotLocal_Gathered(Vec x, PetscInt count, const Vec ys[],
                                            PetscScalar dots[]) {
  SCRATCH_ARRAY(Vec, v);
  Route route = {0};
  PetscFunctionBegin;
  PetscCall(FindRouteOfList(x, OCL_READ, count, ys, &v, &route));
  PetscCall(PetscArrayzero(dots, count));
  if (route.ops) PetscCall(route.ops->mdot_local(v[0], count, v + 1, dots));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecSum_Gathered(Vec x, PetscScalar *sum) {
  ROUTE(x, OCL_READ, x);
  *sum = 0;
  if (route.group && route.ops) PetscCall(route.ops->sum(v[0], sum));
  for (PetscInt i = 0; !route.group && i < x->map->n; i++) *sum += VecStockArray(x)[i];
  PetscFunctionReturn(PETSC_SUCCESS);
}

void VecInstallGatheredArithmetic(VecOps ops) {
  ops->set = VecSet_Gathered;
  ops->copy = VecCopy_Gathered;
  ops->swap = VecSwap_Gathered;
  ops->scale = VecScale_Gathered;
  ops->shift = VecShift_Gathered;
  ops->conjugate = VecConjugate_Gathered;
  ops->axpy = VecAXPY_Gathered;
  ops->aypx = VecAYPX_Gathered;
  ops->waxpy = VecWAXPY_Gathered;
  ops->axpby = VecAXPBY_Gathered;
  ops->axpbypcz = VecAXPBYPCZ_Gathered;
  ops->pointwisemult = VecPointwiseMult_Gathered;
  ops->pointwisedivide = VecPointwiseDivide_Gathered;
  ops->maxpy = VecMAXPY_Gathered;
  ops->dot = VecDot_Gathered;
  ops->tdot = VecTDot_Gathered;
  ops->norm = VecNorm_Gathered;
  ops->dotnorm2 = VecDotNorm2_Gathered;
  ops->mdot = VecMDot_Gathered;
  ops->dot_local = VecDotLocal_Gathered;
  ops->tdot_local = VecTDotLocal_Gathered;
  ops->norm_local = VecNormLocal_Gathered;
  ops->mdot_local = VecMDotLocal_Gathered;
  ops->sum = VecSum_Gathered;
}
