// Every argument of these calls is an integer or a pointer, and none has more than ten. So one
// signature forwards them all, and this file must not see mpi.h.
#include "tests/faults/messages.h"

void (*before_message)(const char *call);

#define PARAMETERS                                                                                 \
  void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j
#define WATCH(call)                                                                                \
  int PMPI_##call(PARAMETERS);                                                                     \
  __attribute__((visibility("default"), no_sanitize("address"))) int MPI_##call(PARAMETERS) {      \
    if (before_message) before_message("MPI_" #call);                                              \
    return PMPI_##call(a, b, c, d, e, f, g, h, i, j);                                              \
  }

// clang-format off
WATCH(Allgather) WATCH(Allgatherv) WATCH(Allreduce) WATCH(Alltoall) WATCH(Barrier) WATCH(Bcast)
WATCH(Comm_dup) WATCH(Exscan) WATCH(Gather) WATCH(Iallreduce) WATCH(Ibarrier) WATCH(Iprobe)
WATCH(Irecv) WATCH(Isend) WATCH(Issend) WATCH(Recv) WATCH(Reduce) WATCH(Reduce_scatter_block)
WATCH(Scan) WATCH(Send) WATCH(Start) WATCH(Startall) WATCH(Test) WATCH(Testall) WATCH(Wait)
WATCH(Waitall) WATCH(Waitany) WATCH(Waitsome)
    // clang-format on
