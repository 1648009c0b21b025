#include "kernels/factor/atomic_waits.h"

#include "kernels/runtime/passes.h"

extern const char sweep_cl[];

void ocl_atomic_waits_record(const char *directory, bool has_passed) {
  ocl_record_pass(directory, sweep_cl, has_passed);
}

void ocl_atomic_waits_allow(void) {
  ocl.can.atomic_waits = ocl.can.offers_atomic_waits && ocl_has_passed(sweep_cl);
}
