// A plan fills a matrix from coordinates on the device, and writes the result through to PETSc's
// host CSR. COO assembly and MatTranspose() each keep one with the matrix.
#ifndef PETSCOPENCL_MAT_PLAN_H
#define PETSCOPENCL_MAT_PLAN_H

#include "mpi/assembly.h"
#include "plugin/mat/state.h"

typedef enum { PLAN_OF_COO, PLAN_OF_TRANSPOSE, PLAN_KINDS } MatPlanKind;

typedef struct {
  Assembly assembly;         // none if the values are given in the matrix's own order
  size_t entries[2];         // of the diagonal and the off-diagonal block
  PatternKey source, result; // of a transpose
} MatPlan;

AssemblyTarget MatAssemblyTarget(Mat A);

// All are collective. The first uses the list up. The second gives the matrix a new pattern, with
// zeros, unassembled; its mirror may take the own block. The third does both, and keeps the plan.
PetscErrorCode MatPlanAnalyse(AssemblyTarget target, ocl_coo_list *list, MatPlan *plan,
                              ocl_coo_pattern *pattern);
PetscErrorCode MatTakePattern(Mat A, ocl_coo_pattern *pattern);
PetscErrorCode MatPlanCreate(Mat A, MatPlanKind kind, AssemblyTarget target, ocl_coo_list *list);
// NULL if there is none.
PetscErrorCode MatPlanGet(Mat A, MatPlanKind kind, MatPlan **plan);
PetscErrorCode MatShareCOOPlan(Mat A, Mat copy);
PetscErrorCode MatPlansDrop(Mat A);

// Collective. Whether the plan has more than the matrix's local `entries`, on any rank.
PetscErrorCode MatPlanOutgrows(Mat A, const MatPlan *plan, size_t entries, bool *outgrows);

// Collective. The matrix must be assembled next, and its mirrors are current once it has been.
PetscErrorCode MatPlanSetValues(Mat A, const MatPlan *plan, ocl_buffer given, InsertMode mode);
// Inserts the values, and assembles.
PetscErrorCode MatPlanAssemble(Mat A, const MatPlan *plan, ocl_buffer given);

// A becomes the given matrix, which is used up, and keeps what the program has given it. Not every
// PETSc exports MatHeaderMerge().
PetscErrorCode MatReplaceInsides(Mat A, Mat *given);

// Keeps the mirrors current through one rise of the matrix's own state that changes no value.
PetscErrorCode MatExpectStateRise(Mat A);

#endif
