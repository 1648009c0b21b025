// Assembly from coordinates that any rank may give. An Assembly is made once for the indices. It
// then carries each set of values to its owners and adds the repeats: a rank's own first, then each
// other rank's in turn, all in the order given.
#ifndef OCL_MPI_ASSEMBLY_H
#define OCL_MPI_ASSEMBLY_H

#include "mpi/assembly_target.h"
#include "mpi/scatter.h"

// All zeros is none.
typedef struct {
  ocl_runs runs;
  size_t given, received; // values
  Scatter *exchange;      // NULL if none cross ranks
} Assembly;

// Acquires `list`, which must hold nothing, for a copy of the indices, and checks them. An index
// that the target does not allow is an error on every rank. Collective.
PetscErrorCode AssemblyUploadIndices(AssemblyTarget target, PetscCount count, const PetscInt rows[],
                                     const PetscInt columns[], ocl_coo_list *list);

// Sends the indices in other ranks' rows to their owners, and merges those that this rank owns. It
// releases the buffers of `list`, and acquires `pattern`, which is NULL for a vector. The caller
// must destroy `assembly` after a failure too. Collective.
PetscErrorCode AssemblyCreate(AssemblyTarget target, ocl_coo_list *list, Assembly *assembly,
                              ocl_coo_pattern *pattern);

// Releases the assembly. It accepts all zeros. Not collective.
PetscErrorCode AssemblyDestroy(Assembly *assembly);

// Acquires `given` for a copy of this rank's values, in the order of its indices. NULL stands for
// zeros. Not collective.
PetscErrorCode AssemblyUploadValues(const Assembly *assembly, const PetscScalar values[],
                                    ocl_buffer *given);

// Sends the values in other ranks' rows to their owners, and acquires `received` for those that
// arrive. `terms` borrows both buffers, for ocl_sum_runs() with the assembly's runs. Collective.
PetscErrorCode AssemblyExchange(const Assembly *assembly, ocl_buffer given, ocl_buffer *received,
                                ocl_terms *terms);

#endif
