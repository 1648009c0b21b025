// The matrix or vector that an assembly from coordinates fills, and which entries it accepts.
#ifndef OCL_MPI_ASSEMBLY_TARGET_H
#define OCL_MPI_ASSEMBLY_TARGET_H

#include "kernels/sparse/coo.h"
#include "mpi/error.h"

#include <petscis.h>

// The communicator and the layouts are borrowed. A vector has no layout of columns.
typedef struct {
  MPI_Comm comm; // PETSc's own
  PetscLayout rows, columns;
  bool refuses_negative, refuses_foreign_rows, ignores_foreign_rows;
} AssemblyTarget;

// Returns the target in the form that the kernels take. Not collective.
static inline ocl_coo_frame AssemblyFrame(AssemblyTarget target) {
  PetscLayout rows = target.rows, columns = target.columns;
  return (ocl_coo_frame){.rows = rows->N,
                         .first_row = rows->rstart,
                         .own_rows = rows->n,
                         .columns = columns ? columns->N : 1,
                         .first_column = columns ? columns->rstart : 0,
                         .own_columns = columns ? columns->n : 1,
                         .refuses_negative = target.refuses_negative,
                         .refuses_foreign_rows = target.refuses_foreign_rows};
}

#endif
