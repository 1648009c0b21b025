#include "plugin/residency/vec_loans.h"

#include "plugin/petsc/object_watch.h"
#include "plugin/report/host_work.h"
#include "plugin/residency/aliases.h"

#include <petsc/private/petscimpl.h>

static RangeUse UseOf(bool is_read_only) {
  return is_read_only ? RANGE_LENT_TO_READ : RANGE_LENT_TO_WRITE;
}

PetscErrorCode VecLoanBegin(Vec v, ocl_vector data, bool is_read_only, ocl_access access,
                            void **array) {
  PetscFunctionBegin;
  if (ocl_host_open_costs(data, access)) HostWorkBegin(v, HOST_NO_KERNEL, data.length);
  // Without the watch, nothing would tell us of a vector that is made on this array.
  if (!ObjectWatchIsActive()) PetscCallOpenCL(ocl_host_open_for_good(data));
  PetscCallOpenCL(ocl_host_open(data, access, array));
  const HostRange loan = {.holder = ((PetscObject)v)->id,
                          .use = UseOf(is_read_only),
                          .begin = *array,
                          .length = data.length,
                          .vector = ocl_vector_share(data, 0, data.length),
                          .access = access};
  PetscCall(HostRangeAdd(&loan));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Callers do not always restore in the way that they got, nor only what they got.
PetscErrorCode VecLoanEnd(Vec v, ocl_vector data, bool is_read_only, const void *array) {
  const PetscObjectId id = ((PetscObject)v)->id;
  bool has_ended = false;
  PetscFunctionBegin;
  PetscCall(AliasesFindNew());
  PetscCall(HostRangeEnd(id, UseOf(is_read_only), array, &has_ended));
  if (!has_ended) PetscCall(HostRangeEnd(id, UseOf(!is_read_only), array, NULL));
  if (!has_ended && !is_read_only) ocl_host_note_written(data);
  HostWorkEnd(v);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VecLoansEndAll(Vec v) {
  return HostRangesEndAll(((PetscObject)v)->id);
}
