#ifndef OCL_MPI_FOREIGN_ENTRIES_H
#define OCL_MPI_FOREIGN_ENTRIES_H

#include "mpi/assembly_target.h"
#include "mpi/scatter.h"

// Collective. Sends the indices of the entries in other ranks' rows to those ranks, and lists what
// arrives by its sender. `exchange` then carries values the same way.
PetscErrorCode ForeignEntriesSend(AssemblyTarget target, const ocl_coo_list *list,
                                  ocl_coo_list *received, Scatter **exchange);

#endif
