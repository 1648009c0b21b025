// Assembly from coordinates that any rank may give. A plan is made once for the indices, and then
// carries each set of values to its owners and adds the repeats: a rank's own first, then each
// other rank's in turn, all in the order given.
#ifndef OCL_MPI_ASSEMBLY_H
#define OCL_MPI_ASSEMBLY_H

#include "mpi/assembly_target.h"
#include "mpi/scatter.h"

// All zeros is no plan.
typedef struct {
  ocl_runs runs;
  size_t given, received; // values
  Scatter *exchange;      // NULL if none cross ranks
} Assembly;

// Collective. An index that the target does not allow is an error on every rank.
PetscErrorCode AssemblyUploadIndices(AssemblyTarget target, PetscCount count, const PetscInt rows[],
                                     const PetscInt columns[], ocl_coo_list *list);

// Collective. Uses the list up. A vector has no pattern.
PetscErrorCode AssemblyCreate(AssemblyTarget target, ocl_coo_list *list, Assembly *assembly,
                              ocl_coo_pattern *pattern);
PetscErrorCode AssemblyDestroy(Assembly *assembly);

// NULL stands for zeros.
PetscErrorCode AssemblyUploadValues(const Assembly *assembly, const PetscScalar values[],
                                    ocl_buffer *given);

// Collective. Acquires `received`, and gives the terms of the runs.
PetscErrorCode AssemblyExchange(const Assembly *assembly, ocl_buffer given, ocl_buffer *received,
                                ocl_terms *terms);

#endif
