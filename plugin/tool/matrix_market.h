#ifndef PETSCOPENCL_TOOL_MATRIX_MARKET_H
#define PETSCOPENCL_TOOL_MATRIX_MARKET_H

#include "plugin/compat.h"

#include <petscmat.h>

// Reads a Matrix Market file, plain or gzip, into a new stock AIJ matrix. Every rank reads the
// file and keeps its own rows.
PetscErrorCode MatrixMarketRead(MPI_Comm comm, const char path[], Mat *A);

#endif
