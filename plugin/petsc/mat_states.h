// What PETSc's public functions do to a matrix's states after its type's operation has returned.
// None of it changes a value, but it looks just like a change that does.
//
// Checked against src/mat/interface/{matrix,matproduct}.c and src/mat/utils/gcreate.c of PETSc
// 3.18, 3.23 and 3.26.
#ifndef PETSCOPENCL_PETSC_MAT_STATES_H
#define PETSCOPENCL_PETSC_MAT_STATES_H

#include "plugin/petsc/compat.h"

typedef enum {
  EPILOGUE_OF_ASSEMBLY, // MatAssemblyBegin() and MatAssemblyEnd(), as MatSetValuesCOO() calls them
  EPILOGUE_OF_PRODUCT,  // MatProductNumeric()
  EPILOGUE_OF_TRANSPOSE,
  EPILOGUE_OF_COO_PREALLOCATION
} MatEpilogue;

typedef struct {
  int state, nonzero_state; // of the matrix itself
  int block_state;          // of each block of an MPI matrix
} MatStateRises;

// By how much that epilogue raises each state.
static inline MatStateRises MatStateRisesIn(MatEpilogue epilogue) {
  const bool is_preallocation = epilogue == EPILOGUE_OF_COO_PREALLOCATION;
  return (MatStateRises){.state = !is_preallocation,
                         .nonzero_state = is_preallocation,
                         .block_state = epilogue == EPILOGUE_OF_ASSEMBLY};
}

#endif
