// The part of an assembly from coordinates that crosses ranks.
#ifndef OCL_MPI_FOREIGN_ENTRIES_H
#define OCL_MPI_FOREIGN_ENTRIES_H

#include "mpi/assembly_target.h"
#include "mpi/scatter.h"

// Sends the indices of the entries in other ranks' rows to those ranks, and acquires `received` for
// those that arrive, ordered by sender. If this rank sends or receives any, it creates `exchange`,
// which carries values the same way and which the caller must destroy. Collective.
PetscErrorCode ForeignEntriesSend(AssemblyTarget target, const ocl_coo_list *list,
                                  ocl_coo_list *received, Scatter **exchange);

#endif
