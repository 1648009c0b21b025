// PETSc makes a dense matrix to suit a Vec's type in MatCreateDenseFromVecType(), which refuses
// every type but its own. Its limited-memory quasi-Newton methods keep their history in such a
// matrix.
#ifndef PETSCOPENCL_DENSE_FOR_VEC_TYPE_H
#define PETSCOPENCL_DENSE_FOR_VEC_TYPE_H

// Redirects PETSc's own calls of it, so that they give a stock dense matrix for our types of Vec.
// Where that is not possible, the refusal stays. Not collective.
void DenseAcceptOurVecTypes(void);

#endif
