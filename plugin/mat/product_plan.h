// Fills an AIJ matrix with a product that the device computes.
#ifndef PETSCOPENCL_MAT_PRODUCT_PLAN_H
#define PETSCOPENCL_MAT_PRODUCT_PLAN_H

#include "mpi/product.h"
#include "plugin/mat/plan.h"

// All zeros is none.
typedef struct {
  DistributedProduct product;
  ocl_csr share; // a pattern, unless the result's own mirror has taken it
  MatPlan plan;
} MatProductPlan;

// All are collective. The first gives a matrix that has its type and layouts the product's pattern,
// and perhaps leaves it unassembled. One that is assembled may keep its entries as well. The second
// gives it values, and assembles it.
PetscErrorCode MatProductPlanCreate(Mat C, ProductOperands operands, bool keeps_entries,
                                    MatProductPlan *plan);
PetscErrorCode MatProductPlanFill(Mat C, ProductOperands operands, MatProductPlan *plan);
PetscErrorCode MatProductPlanDestroy(MatProductPlan *plan);

#endif
