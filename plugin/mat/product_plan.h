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
// with zeros, and leaves it unassembled. The second assembles it.
PetscErrorCode MatProductPlanCreate(Mat C, ProductOperands operands, MatProductPlan *plan);
PetscErrorCode MatProductPlanFill(Mat C, ProductOperands operands, MatProductPlan *plan);
PetscErrorCode MatProductPlanDestroy(MatProductPlan *plan);

#endif
