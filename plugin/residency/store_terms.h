// The types that the store's interface, mat_store.h, shares with its insides, store_record.h.
#ifndef PETSCOPENCL_RESIDENCY_STORE_TERMS_H
#define PETSCOPENCL_RESIDENCY_STORE_TERMS_H

#include "plugin/petsc/compat.h"

#include <petscmat.h>

// The one key of every cache that is derived from a matrix. No number is given out twice in a
// process, nor is any 0, so a key of zeros or another matrix's never matches. A new pattern always
// comes with new values.
typedef struct {
  uint64_t ghosts;          // changes on all of the matrix's ranks together
  uint64_t pattern, values; // of this rank's rows, which may change when no other rank's do
} MatVersions;

typedef enum {
  MAT_STORE_WRITTEN_THROUGH, // the host's arrays are valid whenever a Mat call returns
  MAT_STORE_BORROWED,        // the same, but they are the program's, which may edit them unseen
  MAT_STORE_DEVICE_ONLY      // the host gets a copy when something asks for one
} MatStorePolicy;

typedef enum { MAT_CHANGED_VALUES, MAT_CHANGED_PATTERN } MatChange;

// Computes or downloads the host copy of a matrix that lives on the device alone.
typedef PetscErrorCode MatHostFetcher(Mat A);

#endif
